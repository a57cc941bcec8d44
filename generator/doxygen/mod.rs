//! Turns a header's comment into Markdown, plain prose, or the names that it mentions.
//!
//! A comment loses its delimiters (`clean`), is cut into blocks (`blocks`), and each block's text
//! into spans (`spans`). No markup is passed through: the writers build their own from those
//! parts and escape the rest, so whatever a header holds stays text.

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

pub use self::mentions::{Mentions, mentions};

/// Gives the Rust path of a C name that has one. It is also asked about `parent::member`.
type Link<'a> = &'a dyn Fn(&str) -> Option<String>;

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

/// Plain text as one line of Markdown that shows just that text, in rustdoc or in a table cell.
pub fn escape(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 8);
    clean::push_words(&mut line, clean::printable(text).trim());
    let mut out = String::with_capacity(line.len() + 8);
    let mut writer = inline::Writer::new(&mut out, inline::Place::Cell, &|_| None);
    writer.text(&line);
    writer.finish();
    out
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The letters, digits and underscores that `text` starts with.
fn word(text: &str) -> &str {
    &text[..text.bytes().position(|byte| !is_word(byte)).unwrap_or(text.len())]
}

/// Whether a word is spelt as code is and English is not.
fn looks_like_code(word: &str) -> bool {
    let bytes = word.as_bytes();
    bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().any(u8::is_ascii_alphabetic)
        && (bytes.contains(&b'_')
            || (bytes[1..].iter().any(u8::is_ascii_uppercase)
                && bytes.iter().any(u8::is_ascii_lowercase)))
}

/// Splits `text` around a closing mark that is near. A far one closes something else, and looking
/// for it again and again would take quadratic time.
fn until<'a>(text: &'a str, close: &str) -> Option<(&'a str, &'a str)> {
    const NEAR: usize = 600;
    let window = &text.as_bytes()[..text.len().min(NEAR)];
    let at = memchr::memchr_iter(close.as_bytes()[0], window)
        .find(|&at| text[at..].starts_with(close))?;
    Some((&text[..at], &text[at + close.len()..]))
}

/// A table for the loops that look at every byte.
const fn byte_set(members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    let mut index = 0;
    while index < members.len() {
        set[members[index] as usize] = true;
        index += 1;
    }
    set
}
