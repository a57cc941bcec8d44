//! Collects the names under `\return` and `\sa` in a function's comment.

use std::collections::HashSet;

use super::command::{self, BlockCommand};
use super::text::{is_word, looks_like_code, word};

/// The identifiers in a function comment's sections, in order and without repeats.
///
/// A word counts if it follows `::`, `#` or `\ref`, or if it looks like an identifier. The caller
/// decides whether it names a status code or a function.
#[derive(Debug, Default, PartialEq)]
pub struct Mentions<'a> {
    /// The names under `\return`, `\retval` and their synonyms.
    pub returns: Vec<&'a str>,
    /// The names under `\sa` or `\see`.
    pub related: Vec<&'a str>,
}

pub fn mentions(comment: &str) -> Mentions<'_> {
    let mut found = Mentions::default();
    let mut rest = comment;
    while let Some(at) = memchr::memchr2(b'\\', b'@', rest.as_bytes()) {
        let name = command::name_at(rest, at).unwrap_or("");
        let after = &rest[at + 1 + name.len()..];
        rest = match BlockCommand::named(name) {
            Some(BlockCommand::Return | BlockCommand::ReturnValue) => {
                section(after, &mut found.returns)
            }
            Some(BlockCommand::See) => section(after, &mut found.related),
            Some(BlockCommand::Code(_)) => {
                command::until_end(after, name).map_or("", |(_, rest)| rest)
            }
            _ => after,
        };
    }
    for names in [&mut found.returns, &mut found.related] {
        let mut seen = HashSet::with_capacity(names.len());
        names.retain(|name| seen.insert(*name));
    }
    found
}

/// Collects names up to the end of the section, and returns the text from there on.
fn section<'a>(text: &'a str, names: &mut Vec<&'a str>) -> &'a str {
    let bytes = text.as_bytes();
    let (mut at, mut newlines, mut has_text) = (0, 0, false);
    // The inline command, such as `ref`, whose argument is the next word.
    let mut pending = "";
    while let Some(&byte) = bytes.get(at) {
        if matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b'*' | b'/' | b'!') {
            newlines += usize::from(byte == b'\n');
            at += 1;
            continue;
        }
        // A blank line ends the section, unless a list continues after it.
        if std::mem::take(&mut newlines) > 1 && has_text && !matches!(byte, b'-' | b':') {
            break;
        }
        has_text = true;
        if is_word(byte) {
            let name = word(&text[at..]);
            let marked =
                pending == "ref" || text[..at].ends_with("::") || text[..at].ends_with('#');
            let wanted = (marked && !byte.is_ascii_digit()) || looks_like_code(name);
            if wanted && !matches!(pending, "p" | "a" | "link") {
                names.push(name);
            }
            pending = "";
            at += name.len();
        } else if matches!(byte, b'\\' | b'@')
            && let Some(name) = command::name_at(text, at)
        {
            if BlockCommand::named(name).is_some() || name.starts_with("note") {
                break;
            }
            pending = name;
            at += 1 + name.len();
        } else {
            at += text[at..].chars().next().map_or(1, char::len_utf8);
        }
    }
    &text[at..]
}
