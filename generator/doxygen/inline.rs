//! Writes one block's text as inline Markdown, in which only our own markup has any effect.

use super::spans::{self, Span};
use super::{Link, prose, word};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// A paragraph or list item, whose later lines are indented this far.
    Block(usize),
    /// A table cell or a heading, which must stay on one line.
    Cell,
}

pub struct Writer<'a> {
    out: &'a mut String,
    place: Place,
    link: Link<'a>,
    /// Where the text of the current line starts.
    line: usize,
    /// A break is written only once text follows it.
    break_due: bool,
    /// The emphasis that is open is the only one: nested marks are ambiguous.
    styled: bool,
}

static NEEDS_CARE: [bool; 256] = super::byte_set(b"\\`*[]|~<&_-:");

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut String, place: Place, link: Link<'a>) -> Self {
        Self { line: out.len(), out, place, link, break_due: false, styled: false }
    }

    /// Writes text that has Doxygen's markup in it.
    pub fn markup(&mut self, text: &str) {
        spans::for_each(text, |span| match span {
            Span::Text(text) => self.text(&text),
            Span::Code(code) => self.code(&code),
            Span::Name(name) => self.name(name),
            Span::Candidate(name) => match (self.link)(name) {
                Some(path) => self.linked(&path, |writer| writer.code(name)),
                None => self.text(name),
            },
            Span::Reference { target, label } => self.reference(target, &prose::inline(label)),
            Span::Hyperlink { url, label } if url_length(url) == Some(url.len()) => {
                self.labelled(&format!("<{url}>"), &prose::inline(label));
            }
            Span::Hyperlink { label, .. } => self.markup(label),
            Span::Styled(mark, inner) => self.styled(mark, inner),
            Span::Break => self.break_due = self.out.len() > self.line,
        });
    }

    pub fn text(&mut self, text: &str) {
        let spaced = self.break_due || self.out.len() == self.line || self.out.ends_with(' ');
        let mut rest = if spaced { text.trim_ascii_start() } else { text };
        if !rest.is_empty() {
            self.settle_break();
        }
        while let Some(at) = rest.bytes().position(|byte| NEEDS_CARE[usize::from(byte)]) {
            self.out.push_str(&rest[..at]);
            let (sign, after) = (char::from(rest.as_bytes()[at]), &rest[at + 1..]);
            let alphanumeric = |c: char| c.is_ascii_alphanumeric();
            let escaped = match sign {
                '_' => !(self.out.ends_with(alphanumeric) && after.starts_with(alphanumeric)),
                // Rustdoc would make a dash of two hyphens.
                '-' => self.out.ends_with('-'),
                ':' => {
                    let scheme = ["https", "http"].into_iter().find(|s| rest[..at].ends_with(s));
                    let url = scheme.map(|scheme| &rest[at - scheme.len()..]);
                    if let Some((url, length)) = url.and_then(|url| Some((url, url_length(url)?))) {
                        self.out.truncate(self.out.len() - (url.len() - after.len() - 1));
                        self.out.extend(["<", &url[..length], ">"]);
                        rest = &url[length..];
                        continue;
                    }
                    self.out.ends_with("http") || self.out.ends_with("https")
                }
                '<' | '&' => false,
                _ => true,
            };
            match sign {
                '<' => self.out.push_str("&lt;"),
                '&' if !after.starts_with(' ') => self.out.push_str("&amp;"),
                _ => self.out.extend(escaped.then_some('\\').into_iter().chain([sign])),
            }
            rest = after;
        }
        self.out.push_str(rest);
    }

    pub fn code(&mut self, code: &str) {
        let code = code.trim_ascii();
        if code.is_empty() {
            return;
        }
        // No code span can hold these: its marks, or a pipe's escape, would be read otherwise.
        let in_cell = self.place == Place::Cell && code.contains('|');
        if code.contains('`') || (in_cell && code.contains('\\')) {
            return self.text(code);
        }
        self.settle_break();
        if self.out.ends_with('`') {
            self.out.push(' ');
        }
        if in_cell {
            self.out.extend(["`", &code.replace('|', "\\|"), "`"]);
        } else {
            self.out.extend(["`", code, "`"]);
        }
    }

    pub fn styled(&mut self, mark: &str, inner: &str) {
        if self.styled || mark.is_empty() {
            return self.markup(inner);
        }
        self.text(if inner.starts_with(' ') { " " } else { "" });
        let (start, line) = (self.out.len(), self.line);
        self.styled = true;
        self.markup(inner);
        self.styled = false;
        // Marks take effect beside letters, whatever is outside them.
        let written = self.out.get(start..).unwrap_or("");
        let core = written.trim_end_matches([' ', ':', '.', ',']);
        if self.line == line
            && core.starts_with(char::is_alphanumeric)
            && core.ends_with(char::is_alphanumeric)
            && !self.out[..start].ends_with(['*', '_'])
        {
            self.out.insert_str(start + core.len(), mark);
            self.out.insert_str(start, mark);
        }
    }

    fn name(&mut self, name: &str) {
        let path = name.trim_end_matches("()");
        let whole = (self.link)(path);
        let (target, shown) = match path.rsplit_once("::") {
            None => (whole, name.into()),
            Some((_, member)) => {
                match ((self.link)(member), whole.or_else(|| (self.link)(word(path)))) {
                    (Some(member_path), _) => {
                        (Some(member_path), name[path.len() - member.len()..].into())
                    }
                    (None, Some(parent)) => (Some(parent), name.replace("::", ".").into()),
                    (None, None) => (None, std::borrow::Cow::Borrowed(name)),
                }
            }
        };
        match target {
            Some(target) => self.linked(&target, |writer| writer.code(&shown)),
            None => self.code(&shown),
        }
    }

    fn reference(&mut self, target: &str, label: &str) {
        let target = target.trim_end_matches("()");
        let target = target.rsplit("::").next().unwrap_or(target);
        let first = word(label);
        if !super::looks_like_code(first) {
            return match (self.link)(target) {
                Some(path) => self.labelled(&path, label),
                None => self.text(label),
            };
        }
        // A label that starts with a name is more exact than its target, often that name's type.
        match (self.link)(first).or_else(|| (self.link)(target)) {
            Some(path) => self.linked(&path, |writer| writer.code(first)),
            None => self.code(first),
        }
        self.text(label[first.len()..].trim_end_matches(','));
    }

    fn labelled(&mut self, destination: &str, label: &str) {
        // Links do not nest, and an address in the label becomes one.
        if label.is_empty() || label.contains("://") {
            self.text(label);
        } else {
            self.linked(destination, |writer| writer.text(label));
        }
    }

    fn linked(&mut self, destination: &str, label: impl FnOnce(&mut Self)) {
        self.settle_break();
        if self.out.ends_with('!') {
            self.out.insert(self.out.len() - 1, '\\');
        }
        self.out.push('[');
        // `[^` opens a footnote.
        let start = self.out.len();
        label(self);
        if self.out[start..].starts_with('^') {
            self.out.insert(start, '\\');
        }
        self.out.extend(["](", destination, ")"]);
    }

    fn settle_break(&mut self) {
        if !std::mem::take(&mut self.break_due) {
            return;
        }
        let Place::Block(indent) = self.place else {
            self.out.truncate(self.out.trim_ascii_end().len());
            return self.out.push_str("<br>");
        };
        self.end_line();
        self.out.push_str("\\\n");
        self.out.extend(std::iter::repeat_n(' ', indent));
        self.line = self.out.len();
    }

    /// Trims the line, and keeps its start from opening a list, a quote or a heading.
    fn end_line(&mut self) {
        let line = self.out[self.line..].trim_ascii_end();
        let digits = line.bytes().take_while(u8::is_ascii_digit).count();
        let opens_block = match line.as_bytes()[digits..] {
            [b'.' | b')'] | [b'.' | b')', b' ', ..] => digits > 0,
            [b'-', next, ..] if next.is_ascii_alphanumeric() => false,
            [b'#' | b'>' | b'-' | b'+' | b'=' | b':', ..] => digits == 0,
            _ => false,
        };
        self.out.truncate(self.line + line.len());
        if opens_block {
            self.out.insert(self.line + digits, '\\');
        }
    }

    pub fn finish(mut self) {
        self.end_line();
    }
}

/// The length of the web address that `text` starts with, less the sentence's punctuation.
fn url_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
    let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&+,;=%".contains(byte);
    let address = &rest[..rest.bytes().take_while(allowed).count()];
    let address = address.trim_end_matches(['.', ',', ';', ':', '!', '?']);
    (!address.is_empty()).then_some(text.len() - rest.len() + address.len())
}
