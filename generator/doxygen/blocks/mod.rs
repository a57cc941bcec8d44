//! Splits a comment's text into paragraphs, list items, code and tables.

mod builder;
mod events;

use self::builder::{BlockBuilder, OpenList};
use self::events::Event;
use super::clean::push_words;
use super::document::{Block, BlockKind, Section};
use super::table;
use super::text::{split_line, word};

pub fn parse(text: &str) -> Vec<Block<'_>> {
    let mut builder = BlockBuilder::default();
    let mut rest = text;
    while !rest.is_empty() {
        rest = builder.line(rest);
    }
    builder.blocks
}

impl<'a> BlockBuilder<'a> {
    /// Reads one line, plus any code block or table that starts on it, and returns the remaining
    /// text.
    fn line(&mut self, text: &'a str) -> &'a str {
        let (whole, below) = split_line(text);
        let line = whole.trim_ascii_start();
        if line.is_empty() || (line.len() > 2 && line.bytes().all(|b| b == b'-' || b == b'=')) {
            (self.open, self.after_blank) = (false, true);
            return below;
        }
        self.indent = whole.len() - line.len();
        let mut rest = &text[self.indent..];
        let marker = self.marker(line);
        self.leave_by_indent(line, marker.is_some());
        if let Some((number, width)) = marker {
            self.item(number);
            rest = &rest[width..];
        } else if let Some((rows, after)) = table::markdown(line, below) {
            self.push_complete(BlockKind::Table(rows));
            return after;
        } else if line.strip_prefix("```").is_some_and(|info| word(info) == info) {
            let (lines, after) = below.split_once("```").unwrap_or((below, ""));
            self.push_complete(BlockKind::Code { language: "text", lines });
            return after;
        } else {
            self.join_line(line);
        }
        self.segments(rest)
    }

    /// If the line starts with a list marker, returns the item's number, if any, and the marker's
    /// width.
    fn marker(&self, line: &str) -> Option<(Option<u32>, usize)> {
        match line.as_bytes() {
            [b'-' | b'*', b' ', ..] => Some((None, 2)),
            [b'-', b'#', b' ', ..] => Some((Some(1), 3)),
            [b'0'..=b'9', ..] => {
                let digits = word(line);
                let number = digits.parse().ok().filter(|&number| number < 100)?;
                // A wrapped line can start with a number and a full stop without being a list item.
                let expected = number == 1 || !self.open || !self.lists.is_empty();
                (expected && matches!(line.get(digits.len()..digits.len() + 2)?, ". " | ") "))
                    .then_some((Some(number), digits.len() + 2))
            }
            _ => None,
        }
    }

    /// Ends the lists and the section that this line is no longer part of.
    fn leave_by_indent(&mut self, line: &str, is_item: bool) {
        let after_blank = std::mem::take(&mut self.after_blank);
        let new_sentence = line.starts_with(|c: char| c.is_ascii_uppercase());
        let continues_list = is_item && !self.lists.is_empty();
        while let (false, Some(&OpenList::Marked(column))) = (is_item, self.lists.last()) {
            if self.indent > column || (self.open && !(new_sentence && self.indent < column)) {
                break;
            }
            self.lists.pop();
            self.open = false;
        }
        if after_blank && !continues_list && self.lists.is_empty() {
            let expects_more = self.blocks.last().is_some_and(|last| {
                let is_bare = last.text.is_empty()
                    && matches!(last.kind, BlockKind::ReturnText | BlockKind::Paragraph);
                is_bare || last.text.ends_with([':', ','])
            });
            let indented = self.indent > self.section_indent + 2;
            if self.section == Section::Summary || !(expects_more || indented) {
                self.section = Section::Body;
            }
        }
    }

    fn join_line(&mut self, line: &str) {
        let Some(last) = self.blocks.last_mut().filter(|last| self.open && !last.text.is_empty())
        else {
            return;
        };
        // Headers often list one name on each line, without commas.
        let is_name = |text: &str| text.strip_prefix("::").is_some_and(|name| word(name) == name);
        let lacks_comma = self.section >= Section::Returns
            && line.starts_with("::")
            && last.text.rsplit(' ').next().is_some_and(is_name);
        push_words(&mut last.text, if lacks_comma { ", " } else { " " });
    }

    /// Reads to the end of the line, handling each block-level command or tag.
    fn segments(&mut self, mut rest: &'a str) -> &'a str {
        let (mut from, mut opens_line) = (0, true);
        let mut end = split_line(rest).0.len();
        while let Some(found) = memchr::memchr3(b'\\', b'@', b'<', &rest.as_bytes()[from..end]) {
            let at = from + found;
            let Some((event, after)) = Event::at(rest, at, opens_line && at == 0) else {
                let escapes = matches!(&rest.as_bytes()[at..], [b'\\', b'\\' | b'@' | b'<', ..]);
                from = at + 1 + usize::from(escapes);
                continue;
            };
            self.text(&rest[..at]);
            let after = match event {
                Event::Command(command, name) => self.command(command, name, after),
                Event::Tag(tag) => self.tag(&tag),
                Event::ParagraphMacro => {
                    self.open = false;
                    after
                }
            };
            let used = rest.len() - after.len();
            end = end.checked_sub(used).unwrap_or_else(|| split_line(after).0.len());
            (rest, from, opens_line) = (after, 0, false);
        }
        self.text(rest[..end].trim_ascii_end());
        rest.get(end + 1..).unwrap_or("")
    }
}
