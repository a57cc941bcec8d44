//! Writes one block's text as inline Markdown, escaping any Markdown or HTML that the text
//! contains.

use super::prose;
use super::spans::{self, InlineSpan};
use super::text::{byte_set, looks_like_code, word};

/// Returns the Rust path for a C name, if it has one. The name may have the form `parent::member`.
pub type LinkResolver<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Copy, PartialEq)]
pub enum InlineContext {
    /// A paragraph or list item, whose continuation lines have this indentation.
    Block(usize),
    /// A table cell or a heading, which must stay on one line.
    Cell,
}

pub struct InlineWriter<'a> {
    out: &'a mut String,
    context: InlineContext,
    link: LinkResolver<'a>,
    /// The index in `out` at which the text of the current line starts.
    line: usize,
    /// Whether a line break is pending. It is written only if more text follows.
    break_due: bool,
    /// Whether emphasis is open. Nested emphasis is dropped, since it is ambiguous in Markdown.
    styled: bool,
}

static MAY_NEED_ESCAPE: [bool; 256] = byte_set(b"\\`*[]|~<&_-:");

impl<'a> InlineWriter<'a> {
    pub fn new(out: &'a mut String, context: InlineContext, link: LinkResolver<'a>) -> Self {
        Self { line: out.len(), out, context, link, break_due: false, styled: false }
    }

    /// Writes text that contains Doxygen markup.
    pub fn markup(&mut self, text: &str) {
        spans::for_each(text, |span| match span {
            InlineSpan::Text(text) => self.text(&text),
            InlineSpan::Code(code) => self.code(&code),
            InlineSpan::CodeTag(inner) => self.code(&prose::inline(inner)),
            InlineSpan::Superscript(inner) => self.text(&format!("^{}", prose::inline(inner))),
            InlineSpan::Name(name) => self.name(name),
            InlineSpan::Candidate(name) => match (self.link)(name) {
                Some(path) => self.linked(&path, |writer| writer.code(name)),
                None => self.text(name),
            },
            InlineSpan::Reference { target, label } => {
                self.reference(target, &prose::inline(label))
            }
            InlineSpan::Hyperlink { url, label } if url_length(url) == Some(url.len()) => {
                self.labelled(&format!("<{url}>"), &prose::inline(label));
            }
            InlineSpan::Hyperlink { label, .. } => self.markup(label),
            InlineSpan::Styled(mark, inner) => self.styled(mark, inner),
            InlineSpan::Break => self.break_due = self.out.len() > self.line,
        });
    }

    pub fn text(&mut self, text: &str) {
        let spaced = self.break_due || self.out.len() == self.line || self.out.ends_with(' ');
        let mut rest = if spaced { text.trim_ascii_start() } else { text };
        if !rest.is_empty() {
            self.flush_break();
        }
        while let Some(at) = rest.bytes().position(|byte| MAY_NEED_ESCAPE[usize::from(byte)]) {
            self.out.push_str(&rest[..at]);
            let (sign, after) = (char::from(rest.as_bytes()[at]), &rest[at + 1..]);
            let alphanumeric = |c: char| c.is_ascii_alphanumeric();
            let escaped = match sign {
                '_' => !(self.out.ends_with(alphanumeric) && after.starts_with(alphanumeric)),
                // Rustdoc would turn two hyphens into a dash.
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
        // A backtick would end the code span, and in a table a backslash would change how an
        // escaped pipe is read. Write such code as plain text.
        let in_cell = self.context == InlineContext::Cell && code.contains('|');
        if code.contains('`') || (in_cell && code.contains('\\')) {
            return self.text(code);
        }
        self.flush_break();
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
        // Markdown applies `*` reliably only next to a letter or digit, so leave other text plain.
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
        if !looks_like_code(first) {
            return match (self.link)(target) {
                Some(path) => self.labelled(&path, label),
                None => self.text(label),
            };
        }
        // Prefer a name at the start of the label, since the target is often only that name's type.
        match (self.link)(first).or_else(|| (self.link)(target)) {
            Some(path) => self.linked(&path, |writer| writer.code(first)),
            None => self.code(first),
        }
        self.text(label[first.len()..].trim_end_matches(','));
    }

    fn labelled(&mut self, destination: &str, label: &str) {
        // A URL in the label would become a link of its own, and links cannot nest.
        if label.is_empty() || label.contains("://") {
            self.text(label);
        } else {
            self.linked(destination, |writer| writer.text(label));
        }
    }

    fn linked(&mut self, destination: &str, label: impl FnOnce(&mut Self)) {
        self.flush_break();
        if self.out.ends_with('!') {
            self.out.insert(self.out.len() - 1, '\\');
        }
        self.out.push('[');
        // Escape a leading `^`, since `[^` starts a footnote.
        let start = self.out.len();
        label(self);
        if self.out[start..].starts_with('^') {
            self.out.insert(start, '\\');
        }
        self.out.extend(["](", destination, ")"]);
    }

    fn flush_break(&mut self) {
        if !std::mem::take(&mut self.break_due) {
            return;
        }
        let InlineContext::Block(indent) = self.context else {
            self.out.truncate(self.out.trim_ascii_end().len());
            return self.out.push_str("<br>");
        };
        self.end_line();
        self.out.push_str("\\\n");
        self.out.extend(std::iter::repeat_n(' ', indent));
        self.line = self.out.len();
    }

    /// Trims the line, and escapes a first character that would start a list, a quote or a heading.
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

/// The length of the URL that `text` starts with, without any trailing punctuation.
fn url_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
    let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&+,;=%".contains(byte);
    let address = &rest[..rest.bytes().take_while(allowed).count()];
    let address = address.trim_end_matches(['.', ',', ';', ':', '!', '?']);
    (!address.is_empty()).then_some(text.len() - rest.len() + address.len())
}
