//! A header's comment in, Markdown, prose or the names that it mentions out.

/// The comment as one paragraph of plain text, without markup.
pub fn prose(comment: &str) -> String {
    comment.to_owned()
}

/// The comment as Markdown for rustdoc. `link` gives the Rust path of a C name that has one.
pub fn markdown(comment: &str, _link: &dyn Fn(&str) -> Option<String>) -> String {
    comment.to_owned()
}

/// The identifiers in a function comment's sections, in order and without repeats.
#[derive(Debug, Default, PartialEq)]
pub struct Mentions<'a> {
    /// Under `\return` and its kin.
    pub returns: Vec<&'a str>,
    /// Under `\sa` or `\see`.
    pub related: Vec<&'a str>,
}

pub fn mentions(_comment: &str) -> Mentions<'_> {
    Mentions::default()
}
