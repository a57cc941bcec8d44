//! Tests which comment each declaration gets, in the layouts that real headers use.

use ctk_codegen::clang::comments::SourceText;
use ctk_codegen::doxygen::prose;

/// Each declaration is given by its text, with the prose of the comment that it should get.
#[track_caller]
fn attaches(header: &str, expected: &[(&str, &str)]) {
    for header in [header.to_owned(), header.replace('\n', "\r\n")] {
        let source = SourceText::new(header.clone().into_bytes());
        for (declaration, text) in expected {
            let start = header.find(declaration).unwrap();
            let comment = source.comment(start..start + declaration.len());
            assert_eq!(prose(&comment.unwrap_or_default()), *text, "{declaration} in {header:?}");
        }
    }
}

#[test]
fn a_value_without_a_comment_gets_no_neighbours() {
    attaches(
        "/** Teas */\nenum { FIRST,\n /** Black */\n A, B,\n C, /**< Green */\n D\n};",
        &[("FIRST", ""), ("A", "Black"), ("B,", ""), ("C", "Green"), ("D", "")],
    );
}

#[test]
fn comments_may_share_a_line_with_several_values() {
    attaches("enum { /** one */ A, /** two */ B, C };", &[("A", "one"), ("B", "two"), ("C", "")]);
}

#[test]
fn a_comma_may_open_the_line() {
    attaches("A\n/** Last */\n, B\n", &[("A", ""), ("B", "Last")]);
}

#[test]
fn a_trailing_comment_goes_on_below_itself() {
    attaches(
        "  int a;   //!< Cups\n           //! poured\n  int b;   // Pots\n           // filled\n  \
         //! Lids\n  int c;\n",
        &[("int a", "Cups poured"), ("int b", "Pots filled"), ("int c", "Lids")],
    );
}

#[test]
fn a_marker_on_its_own_line_points_back_unless_it_opens_a_run() {
    attaches("A,\n/**< one */\nB,\n/**< two */\n", &[("A", "one"), ("B", "two")]);
    attaches(
        "A, /**< one */\n\n/**< two */\nB,\nX,\n/**< three */\nC,\nD, /**< four */\n",
        &[("A", "one"), ("B", "two"), ("X", ""), ("C", "three"), ("D", "four")],
    );
}

#[test]
fn a_comment_reaches_past_a_condition_or_the_end_of_a_group() {
    attaches(
        "/** Pours */\n#if X\nint f(int);\n#else\nint f(long);\n#endif\nint g();\n",
        &[("int f(int)", "Pours"), ("int f(long)", "Pours"), ("int g()", "")],
    );
    attaches("/** Pours \\param a */\n\n/** @} */\nint f();", &[("int f()", "Pours. a:")]);
    attaches("/** Stray */\n/** @} */\nint f();", &[("int f()", "")]);
}

#[test]
fn touching_comments_are_one_text() {
    attaches(
        "/** Stray */\n\n//! One\n//!\n/** Two */\n/** Three */\nint f();\n\
         /** Heading */\n/** \\brief Own */\nint g();",
        &[("int f()", "One. Two Three"), ("int g()", "Own")],
    );
}

#[test]
fn the_heading_of_several_macros_is_not_the_first_ones() {
    attaches(
        "/** Sizes */\n#define A 1\n#define B 2\n\n\
         /** Shapes of pots */\n#define C 1 // Round\n\n#define D 2 // Tall\n\n\
         /** The base */\n#define E 1\n#define F 2 //!< Next\n\n\
         /** A longer account */\n#define G 1 //!< Short\n",
        &[("A 1", ""), ("C 1", "Round"), ("E 1", "The base"), ("G 1", "A longer account")],
    );
}

#[test]
fn banners_groups_and_files_document_no_declaration() {
    for comment in [
        "/*******/",
        "/** \\defgroup g G */",
        "/** @file a.h */",
        "/** @cond X */",
        "/* Licence */",
    ] {
        attaches(&format!("{comment}\nint f();"), &[("int f()", "")]);
    }
}

#[test]
fn a_comment_in_latin_1_is_read() {
    let source = SourceText::new(b"int a; /**< caf\xe9 */".to_vec());
    assert_eq!(source.comment(0..5).unwrap(), "/**< caf\u{e9} */");
}

#[test]
fn a_group_resumes_when_the_one_inside_it_closes() {
    let header = "int a;\n/** @defgroup Outer O\n @{ */\nint b;\n/** \\addtogroup Inner\n @{ */\nint c;\n\
                  /** @} // @defgroup Inner */\nint d;\n/** @} */\nint e;";
    let source = SourceText::new(header.into());
    let group = |name| source.group(header.find(&format!("int {name};")).unwrap(), None);
    let groups = ["a", "b", "c", "d", "e"].map(|name| group(name).unwrap_or_default());
    assert_eq!(groups, ["", "Outer", "Inner", "Outer", "Outer"]);
}
