//! Splits a comment's text into paragraphs, list items, code and tables.

mod events;

use self::events::Event;
use super::clean::push_words;
use super::document::{Block, Kind, Section};
use super::{table, word};

/// Deeper lists are flattened, so that indentation cannot outgrow the text.
const MOST_DEPTH: usize = 8;

pub fn parse(text: &str) -> Vec<Block<'_>> {
    let mut parser = Parser {
        blocks: Vec::new(),
        section: Section::Body,
        section_indent: 0,
        lists: Vec::new(),
        open: false,
        after_blank: false,
        indent: 0,
    };
    let mut rest = text;
    while !rest.is_empty() {
        rest = parser.line(rest);
    }
    parser.blocks
}

struct Parser<'a> {
    blocks: Vec<Block<'a>>,
    section: Section,
    /// The column of the command that opened the section.
    section_indent: usize,
    lists: Vec<List>,
    /// Whether more text joins the last block.
    open: bool,
    after_blank: bool,
    /// Of the current line.
    indent: usize,
}

#[derive(Clone, Copy)]
enum List {
    /// Ended by indentation. Holds the column of its markers.
    Marked(usize),
    /// Ended by a closing tag. Holds the next item's number.
    Tagged(Option<u32>),
}

impl<'a> Parser<'a> {
    /// Reads a line, with any code or table that starts on it, and returns what is left.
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
        } else if let Some((rows, after)) = table::drawn(line, below) {
            self.closed(Kind::Table(rows));
            return after;
        } else if line.strip_prefix("```").is_some_and(|info| word(info) == info) {
            let (lines, after) = below.split_once("```").unwrap_or((below, ""));
            self.closed(Kind::Code { language: "text", lines });
            return after;
        } else {
            self.join_line(line);
        }
        self.segments(rest)
    }

    /// The number and width of the list marker that opens `line`.
    fn marker(&self, line: &str) -> Option<(Option<u32>, usize)> {
        match line.as_bytes() {
            [b'-' | b'*', b' ', ..] => Some((None, 2)),
            [b'-', b'#', b' ', ..] => Some((Some(1), 3)),
            [b'0'..=b'9', ..] => {
                let digits = word(line);
                let number = digits.parse().ok().filter(|&number| number < 100)?;
                // A sentence may wrap just before a number and its full stop.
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
        while let (false, Some(&List::Marked(column))) = (is_item, self.lists.last()) {
            if self.indent > column || (self.open && !(new_sentence && self.indent < column)) {
                break;
            }
            self.lists.pop();
            self.open = false;
        }
        if after_blank && !continues_list && self.lists.is_empty() {
            let awaited = self.blocks.last().is_some_and(|last| {
                let is_bare =
                    last.text.is_empty() && matches!(last.kind, Kind::Outcome | Kind::Paragraph);
                is_bare || last.text.ends_with([':', ','])
            });
            let indented = self.indent > self.section_indent + 2;
            if self.section == Section::Summary || !(awaited || indented) {
                self.section = Section::Body;
            }
        }
    }

    fn join_line(&mut self, line: &str) {
        let Some(last) = self.blocks.last_mut().filter(|last| self.open && !last.text.is_empty())
        else {
            return;
        };
        // Lists of names, one to a line, often lack a comma.
        let is_name = |text: &str| text.strip_prefix("::").is_some_and(|name| word(name) == name);
        let lacks_comma = self.section >= Section::Returns
            && line.starts_with("::")
            && last.text.rsplit(' ').next().is_some_and(is_name);
        push_words(&mut last.text, if lacks_comma { ", " } else { " " });
    }

    /// Reads to the end of the line, acting on each command that shapes the document.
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

    fn item(&mut self, number: Option<u32>) {
        // Markers that differ by one column are sloppy siblings.
        let indent = self.indent;
        while matches!(self.lists.last(), Some(&List::Marked(column)) if column + 1 >= indent) {
            self.lists.pop();
        }
        self.lists.truncate(MOST_DEPTH);
        self.start(Kind::Item(number));
        self.lists.push(List::Marked(indent));
    }

    fn enter(&mut self, section: Section, kind: Kind<'a>) {
        self.lists.clear();
        (self.section, self.section_indent) = (section, self.indent);
        self.start(kind);
    }

    fn start(&mut self, kind: Kind<'a>) {
        let in_parameter =
            self.section == Section::Parameters && !matches!(kind, Kind::Parameter { .. });
        let depth = self.lists.len() + usize::from(in_parameter);
        self.blocks.push(Block { section: self.section, depth, kind, text: String::new() });
        self.open = true;
    }

    fn closed(&mut self, kind: Kind<'a>) {
        self.start(kind);
        self.open = false;
    }

    fn text(&mut self, text: &str) {
        if !self.open && !text.trim_ascii().is_empty() {
            self.start(Kind::Paragraph);
        }
        if let (true, Some(last)) = (self.open, self.blocks.last_mut()) {
            last.text.reserve(text.len() + 1);
            push_words(&mut last.text, text);
        }
    }
}

fn split_line(text: &str) -> (&str, &str) {
    memchr::memchr(b'\n', text.as_bytes()).map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}
