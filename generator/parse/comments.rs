//! A header's bytes in, the comment and the Doxygen group of a declaration out.
//!
//! libclang's own matching gives some enumerators a neighbour's comment, and loses those that a
//! preprocessor line separates from their function.

use std::ops::Range;

use memchr::{memchr, memchr3, memmem, memrchr};

pub struct Source {
    bytes: Vec<u8>,
    comments: Vec<Range<usize>>,
    /// Where each group opens, and its identifier.
    groups: Vec<(usize, String)>,
}

impl Source {
    pub fn new(bytes: Vec<u8>) -> Self {
        let comments = find_comments(&bytes);
        let groups = memmem::find_iter(&bytes, b"group ")
            .filter(|&at| [&b"def"[..], b"addto"].iter().any(|verb| bytes[..at].ends_with(verb)))
            .filter_map(|at| Some((at, first_word(&bytes[at + "group ".len()..])?)))
            .collect();
        Self { bytes, comments, groups }
    }

    pub fn starts_with_word(&self, offset: usize, word: &str) -> bool {
        self.bytes.get(offset..).and_then(first_word).is_some_and(|found| found == word)
    }

    /// The text of `range` without its comments and line continuations.
    pub fn code(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        let mut from = range.start;
        let first = self.comments.partition_point(|comment| comment.start < range.start);
        for comment in self.comments[first..].iter().take_while(|comment| comment.end <= range.end)
        {
            text += &self.text(from..comment.start);
            text.push(' ');
            from = comment.end;
        }
        (text + &self.text(from..range.end)).replace("\\\n", " ")
    }

    pub fn group(&self, offset: usize, comment: Option<&str>) -> Option<String> {
        let named = comment.and_then(|text| first_word(text.split_once("ingroup ")?.1.as_bytes()));
        let opened = self.groups.partition_point(|(at, _)| *at < offset);
        named.or_else(|| Some(self.groups[..opened].last()?.1.clone()))
    }

    /// The comment of the declaration that spans `extent`.
    pub fn comment(&self, extent: Range<usize>) -> Option<String> {
        if extent.end > self.bytes.len() {
            return None;
        }
        let after = self.trailing(extent.end);
        let marked = after.first().is_some_and(|comment| self.points_back(comment));
        let before = if marked { Vec::new() } else { self.leading(extent.start) };
        let chosen = if before.is_empty() { after } else { before };
        let texts: Vec<String> = chosen.into_iter().map(|comment| self.text(comment)).collect();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    /// The comment on the declaration's last line, and the `/**<` ones that follow it.
    fn trailing(&self, end: usize) -> Vec<Range<usize>> {
        let first = self.comments.partition_point(|comment| comment.start < end);
        let mut found = Vec::new();
        let mut from = end;
        for comment in &self.comments[first..] {
            let gap = &self.bytes[from..comment.start];
            let adjacent =
                gap.iter().all(|byte| byte.is_ascii_whitespace() || b",;".contains(byte));
            let same_line = !gap.contains(&b'\n');
            if !adjacent || !(same_line || self.points_back(comment)) {
                break;
            }
            found.push(comment.clone());
            from = comment.end;
        }
        found
    }

    fn leading(&self, start: usize) -> Vec<Range<usize>> {
        let mut at = self.line_start(start);
        if self.bytes[at..start].iter().any(|byte| b";{,".contains(byte)) {
            return Vec::new();
        }
        let mut found: Vec<Range<usize>> = Vec::new();
        loop {
            let end = self.bytes[..at].trim_ascii_end().len();
            let Some(comment) = self.comment_around(end.saturating_sub(1)) else {
                match self.skip_conditional(end).filter(|_| found.is_empty()) {
                    Some(earlier) => at = earlier,
                    None => break,
                }
                continue;
            };
            let text = &self.bytes[comment.clone()];
            let own_line =
                self.bytes[self.line_start(comment.start)..comment.start].trim_ascii().is_empty();
            let is_doc =
                [b"/**", b"/*!", b"///", b"//!"].iter().any(|mark| text.starts_with(*mark));
            let is_line = text.starts_with(b"//");
            let continues =
                is_doc && is_line && memchr::memchr_iter(b'\n', &self.bytes[end..at]).count() < 2;
            if !own_line
                || self.points_back(&comment)
                || is_grouping(text)
                || !(found.is_empty() || continues)
            {
                break;
            }
            at = comment.start;
            if is_doc {
                found.insert(0, comment);
            }
            if !is_line {
                break;
            }
        }
        found
    }

    /// If the line that ends at `end` opens a branch, the start of the `#if` that it belongs to.
    fn skip_conditional(&self, mut end: usize) -> Option<usize> {
        let mut depth = 0;
        loop {
            let start = self.line_start(end);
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

    fn comment_around(&self, offset: usize) -> Option<Range<usize>> {
        let index = self.comments.partition_point(|comment| comment.end <= offset);
        self.comments.get(index).filter(|comment| comment.contains(&offset)).cloned()
    }

    fn points_back(&self, comment: &Range<usize>) -> bool {
        self.bytes[comment.clone()].get(3) == Some(&b'<')
    }

    fn line_start(&self, offset: usize) -> usize {
        memrchr(b'\n', &self.bytes[..offset]).map_or(0, |at| at + 1)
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

/// Whether the comment opens or closes a group, or is a banner, and so documents no declaration.
fn is_grouping(comment: &[u8]) -> bool {
    let has = |word: &[u8]| memmem::find(comment, word).is_some();
    has(b"defgroup")
        || has(b"addtogroup")
        || has(b"@}")
        || has(b"@{")
        || !comment.iter().any(u8::is_ascii_alphabetic)
}

fn first_word(bytes: &[u8]) -> Option<String> {
    let word = bytes
        .trim_ascii_start()
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_');
    Some(word.map(|&byte| char::from(byte)).collect::<String>()).filter(|word| !word.is_empty())
}

fn find_comments(bytes: &[u8]) -> Vec<Range<usize>> {
    let block_end = memmem::Finder::new(b"*/");
    let line_end = |from: usize| memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |at| from + at);
    let mut comments = Vec::new();
    let mut at = 0;
    while let Some(skipped) = bytes.get(at..).and_then(|rest| memchr3(b'/', b'"', b'\'', rest)) {
        let start = at + skipped;
        at = match (bytes[start], bytes.get(start + 1)) {
            (b'/', Some(b'*')) => {
                block_end.find(&bytes[start + 2..]).map_or(bytes.len(), |end| start + end + 4)
            }
            (b'/', Some(b'/')) => line_end(start),
            (b'/', _) => {
                at = start + 1;
                continue;
            }
            (quote, _) => {
                at = start + 1;
                while bytes.get(at).is_some_and(|&byte| byte != quote && byte != b'\n') {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at += 1;
                continue;
            }
        };
        comments.push(start..at);
    }
    comments
}
