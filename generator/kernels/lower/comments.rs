//! Turns the user's comments into documentation.

use crate::doxygen;

/// The user's comment as Markdown, in which nothing can become a doctest.
pub fn markdown(comment: Option<&String>) -> Option<String> {
    comment.map(|text| doxygen::markdown(text, &|_| None)).filter(|text| !text.is_empty())
}
