//! Tests plain prose, the names that a comment mentions, and escaping.

use super::doxygen::{Mentions, escape, mentions, prose};

#[test]
fn prose_is_one_clean_paragraph() {
    for (comment, expected) in [
        ("/**\n * The pot is dry:\n * call ::libPour().\n */", "The pot is dry: call libPour()."),
        ("/** Dry.\n * \\deprecated\n * It is deprecated.\n */", "Dry. It is deprecated."),
        ("/** \\deprecated Use \\p b */", "Deprecated: Use b"),
        ("See \\ref POT \"Pots and\nlids\" or \\ref ::A::b \"b\".", "See Pots and lids or b."),
        ("Set ::Pot::lid", "Set Pot.lid"),
        ("Either:\n- dry\n- cold\n\nFill it\\n\nSoon", "Either: dry; cold. Fill it. Soon"),
        ("//!< <b>Hot</b> &amp; <wet>", "Hot & <wet>"),
        ("/** */", ""),
    ] {
        assert_eq!(prose(comment), expected);
    }
}

#[test]
fn mentions_come_from_their_sections_only() {
    let comment = r"/**
 * Like ::libBody.
 * \code \return libCode \endcode
 * \param a ::libParam
 * \return
 *
 * ::libOk, ::plain,
 * - \ref LIB_DRY if \a somePot is EMPTY
 *
 * - \link #libStatus LIB_HOT \endlink, ::libOk
 * \notehot ::libNote
 * @retval LIB_COLD
 *
 * Unlike ::libLater.
 * \sa ::libPour, libBoil()
 * @see libPour
 */";
    assert_eq!(
        mentions(comment),
        Mentions {
            returns: vec!["libOk", "plain", "LIB_DRY", "LIB_HOT", "LIB_COLD"],
            related: vec!["libPour", "libBoil"],
        }
    );
}

#[test]
fn escaping_leaves_ordinary_text_readable() {
    for (text, expected) in [
        ("Call lib_pour(a, b) & wait: 2 > 1.", "Call lib_pour(a, b) & wait: 2 > 1."),
        (" a[i] |\n<b> *p `c` \\n ", "a\\[i\\] \\| &lt;b> \\*p \\`c\\` \\\\n"),
        ("1. Pass --hot", "1\\. Pass -\\-hot"),
        ("# See https://example.org.", "\\# See <https://example.org>."),
    ] {
        assert_eq!(escape(text), expected);
    }
}
