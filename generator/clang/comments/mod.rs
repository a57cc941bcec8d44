//! Finds a declaration's comment and Doxygen group in the header's text.
//!
//! libclang's comment lookup gives some enumerators a neighbour's comment, and loses a comment that
//! a preprocessor line separates from its function. Where the layout is ambiguous, no comment is
//! returned, since that is better than a wrong one.

mod groups;
mod plain;
mod scan;

use std::ops::Range;

use memchr::{memchr, memchr2_iter};

use self::groups::DoxygenGroups;
use self::scan::{Comment, first_word, line_start, newlines};

pub struct SourceText {
    bytes: Vec<u8>,
    comments: Vec<Comment>,
    groups: DoxygenGroups,
}

impl SourceText {
    pub fn new(mut bytes: Vec<u8>) -> Self {
        // Offsets must match clang's, so a byte order mark is replaced with spaces instead of
        // removed.
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes[..3].fill(b' ');
        }
        let comments = scan::comments(&bytes);
        let groups = DoxygenGroups::new(&bytes, &comments);
        Self { bytes, comments, groups }
    }

    pub fn starts_with_word(&self, offset: usize, word: &str) -> bool {
        self.bytes.get(offset..).and_then(first_word).is_some_and(|found| found == word)
    }

    /// Whether the function at `offset` has a body whose first statement mentions `word`.
    pub fn body_mentions(&self, offset: usize, word: &str) -> bool {
        let end = self.bytes.get(offset..).and_then(|rest| memchr(b'}', rest)).unwrap_or(0);
        let code = self.code(offset..offset + end);
        let statement = code.split(';').next().and_then(|head| head.split_once('{'));
        statement.is_some_and(|(_, body)| {
            body.split(|c: char| !c.is_alphanumeric() && c != '_').any(|found| found == word)
        })
    }

    /// The text of `range` without its comments and line continuations.
    pub fn code(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        let mut from = range.start;
        let first = self.comments.partition_point(|comment| comment.range.start < range.start);
        for comment in
            self.comments[first..].iter().take_while(|comment| comment.range.end <= range.end)
        {
            text += &self.text(from..comment.range.start);
            text.push(' ');
            from = comment.range.end;
        }
        (text + &self.text(from..range.end)).replace("\\\n", " ")
    }

    pub fn group(&self, offset: usize, comment: Option<&str>) -> Option<String> {
        let named = comment.and_then(|text| first_word(text.split_once("ingroup ")?.1.as_bytes()));
        named.or_else(|| self.groups.at(offset).map(str::to_owned))
    }

    /// The comment of the declaration that spans `extent`.
    pub fn comment(&self, extent: Range<usize>) -> Option<String> {
        if extent.end > self.bytes.len() {
            return None;
        }
        let after = self.trailing(extent.end);
        let before =
            if self.starts_macro_group(&extent, after) { &[] } else { self.leading(extent.start) };
        let length = |comments: &[Comment]| {
            let bytes = comments.iter().flat_map(|comment| self.raw(comment));
            bytes.filter(|byte| byte.is_ascii_alphanumeric()).count()
        };
        // If there is a comment on each side, the longer one is the description and the shorter
        // only a caption.
        let is_marked = after.first().is_some_and(|comment| is_doc(self.raw(comment)));
        let prefer_after = before.is_empty() || (is_marked && length(after) > length(before));
        let chosen = if prefer_after { after } else { before };
        let texts: Vec<String> =
            chosen.iter().map(|comment| self.text(comment.range.clone())).collect();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    fn trailing(&self, end: usize) -> &[Comment] {
        let rest =
            &self.comments[self.comments.partition_point(|comment| comment.range.start < end)..];
        let mut from = end;
        let attached = rest.iter().take_while(|comment| {
            let gap =
                &self.bytes[std::mem::replace(&mut from, comment.range.end)..comment.range.start];
            comment.is_trailing
                && gap.iter().all(|byte| byte.is_ascii_whitespace() || b",;".contains(byte))
        });
        &rest[..attached.count()]
    }

    /// Whether this macro is the first of several consecutive `#define`s. A comment above it is
    /// then a heading for all of them.
    fn starts_macro_group(&self, extent: &Range<usize>, after: &[Comment]) -> bool {
        let is_define = |text: &[u8]| text.trim_ascii_start().starts_with(b"#define");
        if !is_define(&self.bytes[line_start(&self.bytes, extent.start)..]) {
            return false;
        }
        if let Some(last) = after.last() {
            return is_define(&self.bytes[last.range.end..]);
        }
        let next = self.bytes[extent.end..].split(|&byte| byte == b'\n').nth(1).unwrap_or_default();
        is_define(next) && !next.windows(2).any(|pair| pair == b"//" || pair == b"/*")
    }

    fn leading(&self, start: usize) -> &[Comment] {
        let Some(last) = self.nearest_above(start) else { return &[] };
        // One text may be written as several comments with no blank line between them.
        let mut first = last;
        while let Some([above, below]) = first.checked_sub(1).map(|at| &self.comments[at..=first])
            && self.is_leading(above)
            && newlines(&self.bytes[above.range.end..below.range.start]).is_some_and(|n| n < 2)
            && (self.raw(below).starts_with(b"//") || !has_command(self.raw(below), "brief"))
        {
            first -= 1;
        }
        &self.comments[first..=last]
    }

    /// The index of the doc comment above the declaration at `start`.
    fn nearest_above(&self, start: usize) -> Option<usize> {
        let mut at = line_start(&self.bytes, start);
        let before = self.bytes[at..start].trim_ascii();
        if before.ends_with(b"*/") {
            at = start;
        } else if before != b"," && before.iter().any(|byte| b";{,".contains(byte)) {
            return None;
        }
        let mut left_group = false;
        loop {
            let end = self.bytes[..at].trim_ascii_end().len();
            let index = self.comments.partition_point(|comment| comment.range.end < end);
            let Some(comment) =
                self.comments.get(index).filter(|comment| comment.range.start < end)
            else {
                at = self.skip_conditional(end)?;
                continue;
            };
            let text = self.raw(comment);
            if self.is_leading(comment) {
                return (!left_group || has_command(text, "param")).then_some(index);
            }
            // A Doxygen group is sometimes closed (`@}`) between a function's comment and the
            // function.
            let closes_group = has_command(text, "}") && !left_group;
            if comment.is_trailing || !(closes_group || (text.starts_with(b"//") && !is_doc(text)))
            {
                return None;
            }
            left_group |= closes_group;
            at = comment.range.start;
        }
    }

    /// Whether the comment documents what comes after it.
    fn is_leading(&self, comment: &Comment) -> bool {
        let text = self.raw(comment);
        !comment.is_trailing && (is_doc(text) || has_command(text, "param")) && !is_grouping(text)
    }

    /// If the line that ends at `end` is an `#if`, `#elif` or `#else`, returns the start of the
    /// line with the matching `#if`.
    fn skip_conditional(&self, mut end: usize) -> Option<usize> {
        let mut depth = 0;
        loop {
            let start = line_start(&self.bytes, end);
            let directive =
                self.bytes[start..end].trim_ascii_start().strip_prefix(b"#").and_then(first_word);
            match (directive.as_deref(), depth) {
                (Some("if" | "ifdef" | "ifndef"), 0 | 1) => return Some(start),
                (Some("if" | "ifdef" | "ifndef"), _) => depth -= 1,
                (Some("else" | "elif"), 0) => depth = 1,
                (_, 0) => return None,
                (Some("endif"), _) => depth += 1,
                _ => {}
            }
            end = start.checked_sub(1)?;
        }
    }

    fn raw(&self, comment: &Comment) -> &[u8] {
        &self.bytes[comment.range.clone()]
    }

    /// Bytes that are not UTF-8 are taken as Latin-1.
    fn text(&self, range: Range<usize>) -> String {
        let bytes = self.bytes.get(range).unwrap_or_default();
        let text = match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => bytes.iter().map(|&byte| char::from(byte)).collect(),
        };
        if memchr(b'\r', bytes).is_some() { text.replace('\r', "") } else { text }
    }
}

fn is_doc(comment: &[u8]) -> bool {
    [b"/**", b"/*!", b"///", b"//!"].iter().any(|mark| comment.starts_with(*mark))
}

fn has_command(comment: &[u8], name: &str) -> bool {
    memchr2_iter(b'\\', b'@', comment).any(|at| comment[at + 1..].starts_with(name.as_bytes()))
}

/// Whether the comment documents no declaration: it is about a Doxygen group or the file, or is
/// only a separator line.
fn is_grouping(comment: &[u8]) -> bool {
    const COMMANDS: &[&str] =
        &["defgroup", "addtogroup", "{", "}", "file", "page", "cond", "endcond"];
    let is_banner = !comment.starts_with(b"//") && !comment.iter().any(u8::is_ascii_alphabetic);
    is_banner
        || memchr2_iter(b'\\', b'@', comment)
            .any(|at| COMMANDS.iter().any(|name| comment[at + 1..].starts_with(name.as_bytes())))
}
