//! Writes a comment as one paragraph of plain text.

use super::clean::push_words;
use super::document::{Block, BlockKind, Section};
use super::spans::{self, InlineSpan};

pub fn write(blocks: &[Block]) -> String {
    let mut out = String::new();
    for block in blocks {
        let text = match &block.kind {
            BlockKind::Code { lines, .. } => (*lines).to_owned(),
            BlockKind::Table(rows) => {
                let row =
                    |row: &Vec<String>| row.iter().map(|cell| inline(cell)).collect::<Vec<_>>();
                rows.iter().map(|cells| row(cells).join(", ")).collect::<Vec<_>>().join("; ")
            }
            BlockKind::Parameter { name, .. } => format!("{name}: {}", inline(&block.text)),
            _ => inline(&block.text),
        };
        let text = match (block.label(), text.trim_ascii()) {
            (None, "") => continue,
            (None, text) if block.section == Section::See => format!("See {text}"),
            (None, text) => text.to_owned(),
            (Some(label), "") => format!("{label}."),
            (Some(label), text) => format!("{label}: {text}"),
        };
        separate(&mut out, if matches!(block.kind, BlockKind::Item(_)) { ';' } else { '.' });
        push_words(&mut out, &text);
    }
    // Any remaining `::` joins a type and its member, or is a typo in the header.
    let out = out.replace(":::", "::").replace("::", ".");
    out.trim_ascii_end().to_owned()
}

/// One block's text without its markup.
pub fn inline(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_inline(&mut out, text);
    out.truncate(out.trim_ascii_end().len());
    out
}

fn push_inline(out: &mut String, text: &str) {
    let mut after_break = false;
    spans::for_each(text, |span| {
        let is_blank = matches!(&span, InlineSpan::Text(text) if text.trim_ascii().is_empty());
        if !is_blank && std::mem::take(&mut after_break) {
            separate(out, '.');
        }
        match span {
            InlineSpan::Text(text) | InlineSpan::Code(text) => push_words(out, &text),
            InlineSpan::CodeTag(inner) => push_words(out, &inline(inner)),
            InlineSpan::Superscript(inner) => push_words(out, &format!("^{}", inline(inner))),
            InlineSpan::Name(name) | InlineSpan::Candidate(name) => out.push_str(name),
            InlineSpan::Reference { label, .. }
            | InlineSpan::Hyperlink { label, .. }
            | InlineSpan::Styled(_, label) => {
                push_inline(out, label);
            }
            InlineSpan::Break => after_break = true,
        }
    });
}

/// Writes the plain-text form of a line break: a space, after `mark` if the text ends without
/// punctuation.
fn separate(out: &mut String, mark: char) {
    out.truncate(out.trim_ascii_end().len());
    if out.ends_with(char::is_alphanumeric) {
        out.push(mark);
    }
    push_words(out, " ");
}
