//! Turns a header's Doxygen comment into Markdown, plain text, or a list of the names it mentions.
//!
//! `clean` removes the comment's delimiters, `blocks` splits it into paragraphs, lists and tables,
//! and `spans` splits each block's text into words, code and links. No markup is passed through:
//! the writers produce their own from those parts and escape everything else, so nothing in a
//! header can inject Markdown or HTML.

mod blocks;
mod clean;
mod command;
mod document;
mod inline;
mod markdown;
mod mentions;
mod prose;
mod spans;
mod table;
mod text;

pub use self::mentions::{Mentions, mentions};

/// The comment as one paragraph of plain text, without markup.
pub fn prose(comment: &str) -> String {
    prose::write(&blocks::parse(&clean::comment(comment)))
}

/// The comment as Markdown for rustdoc. `link` gives the Rust path of a C name that has one.
///
/// The first paragraph is the summary. There is no newline at the end.
pub fn markdown(comment: &str, link: &dyn Fn(&str) -> Option<String>) -> String {
    markdown::write(blocks::parse(&clean::comment(comment)), link)
}

/// Escapes plain text as one line of Markdown, so that rustdoc or a table cell shows it literally.
pub fn escape(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 8);
    clean::push_words(&mut line, clean::printable(text).trim());
    let mut out = String::with_capacity(line.len() + 8);
    let mut writer = inline::InlineWriter::new(&mut out, inline::InlineContext::Cell, &|_| None);
    writer.text(&line);
    writer.finish();
    out
}
