//! Checks the Markdown that each Doxygen construct becomes.

use super::{doxygen, judge};

/// Links the names that start with `lib`, and shows each destination as `@`.
#[track_caller]
fn converts(comment: &str, expected: &str) {
    let link =
        |name: &str| (name.starts_with("lib") && !name.contains(':')).then(|| "@".to_owned());
    assert_eq!(doxygen::markdown(comment, &link), expected);
    judge::everything(comment);
}

#[test]
fn every_style_of_comment_loses_its_delimiters() {
    for comment in [
        "/** Pours the tea. */",
        "/**< Pours\n        the tea. */",
        "/*!\n * Pours the\n * tea.\n **/",
        "//!< Pours\n//!< the tea.",
        "/// Pours the\n/// tea.",
        "/* Pours */\n// the tea.",
        "/******\r\n *\tPours the tea.\r\n ******/",
        "/**\n *  * Pours the tea.\n */",
        "Pours the tea.",
    ] {
        converts(comment, "Pours the tea.");
    }
    converts("/** @} */", "");
}

#[test]
fn a_whole_function() {
    converts(
        r"/**
 * \ingroup kitchen
 * \brief Fills a kettle
 *
 * Adds \p litres to \p *kettle's load, as ::libPour() would.
 *
 * \param[out] kettle - The kettle
 * \param [in] litres   How much, which is
 *                      one of:
 *                      - 1
 *                      - 2
 * @param flags
 *
 * \return
 * ::libOk,
 * ::libDry
 * ::otherStatus,
 * \notehot
 * \note_lid_open
 *
 * \note Mind the steam.
 *
 * \sa ::libPour,
 * \see libBoil
 */",
        "Fills a kettle

Adds `litres` to `*kettle`'s load, as [`libPour()`](@) would.

**Note**: Mind the steam.

# Parameters

- `kettle` (out): The kettle
- `litres` (in): How much, which is one of:
  - 1
  - 2
- `flags`

# Returns

[`libOk`](@), [`libDry`](@), `otherStatus`

# See also

[`libPour`](@), [`libBoil`](@)",
    );
}

#[test]
fn outcomes_become_a_list() {
    let list = "# Returns\n\n- [`lib_OK`](@) if full\n- [`lib_DRY`](@)";
    converts("@return\n  - \\ref lib_OK     if full\n  - \\ref lib_DRY", list);
    converts("@return lib_OK if full\n@return lib_DRY", list);
    converts("\\retval lib_OK if full\n\\retval lib_DRY", list);
    converts(
        "\\return\n - \\link #libT lib_OK \\endlink if full\n - \\link #libT lib_DRY\\endlink",
        list,
    );
    converts("\\return Zero.\n\nPours.", "Pours.\n\n# Returns\n\nZero.");
}

#[test]
fn the_summary_comes_first_and_is_short() {
    converts("Details.\n\\brief Summary.", "Summary.\n\nDetails.");
    converts("\\deprecated Use a pot.\n\nPours.", "Pours.\n\n**Deprecated**: Use a pot.");
    converts("Pours.\n\\deprecated\nIt is deprecated.", "Pours.\n\nIt is deprecated.");
    let rest = "Then it waits".to_owned() + &" and waits".repeat(20);
    converts(&format!("Pours, e.g. Assam. {rest}"), &format!("Pours, e.g. Assam.\n\n{rest}"));
}

#[test]
fn names_link_only_where_they_resolve() {
    converts(
        "::libA, #libB, libC and \\c libD",
        "[`libA`](@), [`libB`](@), [`libC`](@) and [`libD`](@)",
    );
    converts("::potA, potB, pot_c and potD()", "`potA`, potB, pot_c and `potD()`");
    converts(
        "::libPot::lid::size and ::Colour::libRed",
        "[`libPot.lid.size`](@) and [`libRed`](@)",
    );
    converts("\\ref ::libPour(T*, int) \"libPour (C API)\"", "[`libPour`](@) (C API)");
    converts("\\ref libA \"the pot\" or \\ref PAGE \"a\npage\"", "[the pot](@) or a page");
    converts("See \\ref\n libA.", "See [`libA`](@).");
}

#[test]
fn lists_nest_and_hold_paragraphs() {
    converts(
        "Kinds:\n- black,\nor red\n\n      Strong.\n   -# first\n   -# second\n- green\n\nDone.",
        "Kinds:\n\n- black, or red\n\n  Strong.\n\n  1. first\n  1. second\n- green\n\nDone.",
    );
    converts(
        "<ol>\n<li>a\n<ul><li>b</li></ul>\n<li>\nc</ol>\nDone.",
        "1. a\n   - b\n2. c\n\nDone.",
    );
    converts("It holds\n12. Then it spills.", "It holds 12. Then it spills.");
}

#[test]
fn code_is_fenced_and_never_rust() {
    converts(
        "/**\n * So:\n * \\code{.cpp}\n     int *p;\n       *p = a[i]; // \\brief\n * \\endcode\n * Done.\n */",
        "So:\n\n```c\nint *p;\n  *p = a[i]; // \\brief\n```\n\nDone.",
    );
    converts("@verbatim\n```\n@endverbatim", "````text\n```\n````");
    converts("```rust\npanic!()\n```", "```text\npanic!()\n```");
    converts("So:\n\n        indented();", "So:\n\nindented();");
}

#[test]
fn tables_in_three_notations() {
    let table = "| Tea | Minutes |\n| --- | --- |\n| black | 4 |\n|  | 5 |";
    converts(
        "\\htmlonly\n<table>\n<tr><th>Tea</th><th>Minutes</th></tr>\n\
         <tr><td rowspan=\"2\">black</td><td><small>4</small></td></tr>\n<tr><td>5</td></tr>\n\
         </table>\n\\endhtmlonly\n\\latexonly\n\\hline\n\\endlatexonly",
        table,
    );
    converts(
        "\\xmlonly<table a=\"b\"><row><entry>Tea</entry><entry>Minutes</entry></row>\
         <row><entry>black</entry><entry>4</entry></row><row><entry></entry><entry>5</entry></row>\
         </table>\\endxmlonly",
        table,
    );
    converts("Tea | Minutes\n----+---\nblack | 4\n| | 5 |", table);
    converts("<table><tr><td>a|b<br>\\c c|d</table>", "| a\\|b<br>`c\\|d` |\n| --- |");
}

#[test]
fn inline_markup() {
    converts("\\b hot, \\e very <b>hot tea</b> **now**", "**hot**, *very* **hot tea** **now**");
    converts("Pot &tm; 2 &times; <tt>a_b</tt> `c`", "Pot\u{2122} 2 \u{d7} `a_b` `c`");
    converts("\\c --size=\\<n\\> (\\p a[i], \\a b->c)", "`--size=<n>` (`a[i]`, `b->c`)");
    converts("- one\\n\n  two<br>\n- three", "- one\\\n  two\n- three");
    converts("(see https://example.org/a_b).", "(see <https://example.org/a_b>).");
    converts("<a href=\"https://example.org\">it</a>", "[it](<https://example.org>)");
    converts("\\par Brewing:\nSlowly.", "# Brewing\n\nSlowly.");
}

#[test]
fn a_headers_own_commands_leave_no_trace() {
    converts("Pours.\n\\hotwarning\nSee the \\link_tea_rules", "Pours.\n\nSee the tea rules");
    converts("@Then it pours. %BIG_OR_NEWER%", "Then it pours. Big or newer.");
    converts("Ends in '\\n'; ask a@b.org", "Ends in '\\\\n'; ask a@b.org");
}
