//! Handles the Doxygen commands and HTML tags that open or close a block.

use super::builder::{BlockBuilder, MAX_DEPTH, OpenList};
use crate::doxygen::command::{self, BlockCommand, Tag};
use crate::doxygen::document::{BlockKind, Section};
use crate::doxygen::table;
use crate::doxygen::text::{split_line, until, word};

pub enum Event<'a> {
    Command(BlockCommand, &'a str),
    Tag(Tag<'a>),
    ParagraphMacro,
}

impl<'a> Event<'a> {
    /// Parses the command or tag at the `\`, `@` or `<` at index `at`, and returns the text after
    /// it too.
    pub fn at(text: &'a str, at: usize, opens_line: bool) -> Option<(Self, &'a str)> {
        if text.as_bytes()[at] == b'<' {
            let tag = Tag::parse(&text[at..])?;
            let after = tag.after;
            return tag
                .is(&["table", "pre", "ul", "ol", "li", "p"])
                .then_some((Self::Tag(tag), after));
        }
        if let Some(after) = text[at + 1..].strip_prefix(['{', '}']) {
            return Some((Self::Command(BlockCommand::Ignored, ""), after));
        }
        let name = command::name_at(text, at)?;
        let after = &text[at + 1 + name.len()..];
        match BlockCommand::named(name) {
            // In a Windows path such as `dir\file`, this is not a command that takes the line.
            Some(BlockCommand::Structural | BlockCommand::Hidden)
                if command::follows_word(text, at) =>
            {
                None
            }
            Some(command) => Some((Self::Command(command, name), after)),
            None => command::is_paragraph_macro(name, opens_line, after)
                .then_some((Self::ParagraphMacro, after)),
        }
    }
}

impl<'a> BlockBuilder<'a> {
    pub(super) fn command(&mut self, command: BlockCommand, name: &str, after: &'a str) -> &'a str {
        let unpunctuated = after.strip_prefix(": ").unwrap_or(after);
        match command {
            BlockCommand::Brief => self.enter(Section::Summary, BlockKind::Paragraph),
            BlockCommand::Details => self.enter(Section::Body, BlockKind::Paragraph),
            BlockCommand::Return => self.enter(Section::Returns, BlockKind::ReturnText),
            BlockCommand::ReturnValue => self.enter(Section::Returns, BlockKind::Item(None)),
            BlockCommand::See => self.enter(Section::See, BlockKind::Paragraph),
            BlockCommand::Param => {
                let (kind, after) = parameter(after);
                self.enter(Section::Parameters, kind);
                return after;
            }
            BlockCommand::Aside(label) => {
                let in_parameter =
                    self.section == Section::Parameters && self.indent > self.section_indent + 2;
                let in_item =
                    matches!(self.lists.last(), Some(&OpenList::Marked(at)) if self.indent > at);
                if in_parameter || in_item {
                    self.start(BlockKind::Aside(label));
                } else {
                    self.enter(Section::Body, BlockKind::Aside(label));
                }
            }
            BlockCommand::Par | BlockCommand::Heading => {
                let title = split_line(after).0.trim_ascii();
                let anchor = if command == BlockCommand::Heading { word(title).len() } else { 0 };
                self.enter(Section::Body, BlockKind::Heading);
                self.text(&title[anchor..]);
                self.open = false;
                return line_end(after);
            }
            BlockCommand::Item => self.item(None),
            BlockCommand::Code(language) => {
                let extension = after.strip_prefix("{.").and_then(|rest| until(rest, "}"));
                let code = extension.map_or(after, |(_, code)| code);
                let (lines, after) = command::until_end(code, name).unwrap_or((code, ""));
                self.push_complete(BlockKind::Code { language, lines });
                return after;
            }
            BlockCommand::Hidden => {
                return command::until_end(after, name).map_or("", |(_, rest)| rest);
            }
            BlockCommand::Structural => return line_end(after),
            BlockCommand::Ignored => {}
        }
        unpunctuated
    }

    pub(super) fn tag(&mut self, tag: &Tag<'a>) -> &'a str {
        self.open = false;
        let tagged = self.lists.iter().rposition(|list| matches!(list, OpenList::Tagged(_)));
        if tag.closes {
            if let (true, Some(at)) = (tag.is(&["ul", "ol"]), tagged) {
                self.lists.truncate(at);
            }
        } else if tag.is(&["table"]) {
            let (rows, after) = table::html(tag.after);
            self.push_complete(BlockKind::Table(rows));
            return after;
        } else if tag.is(&["pre"]) {
            let (lines, after) = tag.after.split_once("</pre>").unwrap_or((tag.after, ""));
            self.push_complete(BlockKind::Code { language: "text", lines });
            return after;
        } else if tag.is(&["ul", "ol"]) && self.lists.len() < MAX_DEPTH {
            self.lists.push(OpenList::Tagged(tag.is(&["ol"]).then_some(1)));
        } else if tag.is(&["li"]) {
            let Some(at) = tagged else {
                self.item(None);
                return tag.after;
            };
            if let Some(OpenList::Tagged(number)) = self.lists.get(at).copied() {
                self.lists.truncate(at);
                self.start(BlockKind::Item(number));
                self.lists.push(OpenList::Tagged(number.map(|number| number + 1)));
            }
        }
        tag.after
    }
}

/// Parses the start of a `\param`, such as `[in] name - `, in the several forms that headers use.
fn parameter(text: &str) -> (BlockKind<'_>, &str) {
    fn direction(text: &str) -> (Option<&str>, &str) {
        let text = text.trim_start_matches(' ');
        let is_direction = |inside: &str| {
            inside.split([',', '/', ' ']).all(|part| matches!(part, "in" | "out" | "inout" | ""))
        };
        match text.strip_prefix('[').and_then(|rest| until(rest, "]")) {
            Some((inside, after)) if is_direction(inside) => (Some(inside), after),
            _ => (None, text),
        }
    }
    let (before, text) = direction(text);
    let text = text.trim_start_matches([' ', '*']);
    let mut length = word(text).len();
    while text[length..].starts_with([',', '.']) && !word(&text[length + 1..]).is_empty() {
        length += 1 + word(&text[length + 1..]).len();
    }
    let (behind, rest) = direction(&text[length..]);
    let rest = ["- ", ": "].iter().find_map(|dash| rest.strip_prefix(dash)).unwrap_or(rest);
    (BlockKind::Parameter { name: &text[..length], direction: before.or(behind) }, rest)
}

/// The rest of `text`, starting at its first newline.
fn line_end(text: &str) -> &str {
    &text[split_line(text).0.len()..]
}
