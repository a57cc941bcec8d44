//! Finds a header's comments, and decides whether each describes the code before it or after it.

use std::ops::Range;

use memchr::{memchr, memchr3, memmem, memrchr};

pub struct Comment {
    pub range: Range<usize>,
    /// Whether the comment describes the code before it.
    pub is_trailing: bool,
}

pub fn comments(bytes: &[u8]) -> Vec<Comment> {
    let mut comments: Vec<Comment> = Vec::new();
    // The indentation of the last line that had code and then a comment.
    let mut code_indent = 0;
    for range in find_comments(bytes) {
        let previous = comments.last();
        let from = previous.map_or(0, |previous| previous.range.end);
        let gap = &bytes[from..range.start];
        let code = gap.trim_ascii_end();
        let lines_down = newlines(&gap[code.len()..]).unwrap_or(0);
        let after_trailing = previous.is_some_and(|previous| previous.is_trailing);
        let is_trailing = if lines_down == 0 && code.is_empty() {
            after_trailing
        } else if lines_down == 0 {
            let line = &gap[line_start(gap, gap.len())..];
            code_indent = line.len() - line.trim_ascii_start().len();
            // In `{ /** a */ A, /** b */ B }`, each comment is about the name after it.
            let next = bytes[range.end..].iter().find(|byte| !b" \t".contains(byte));
            points_back(&bytes[range.clone()]) || !next.is_some_and(u8::is_ascii_alphabetic)
        } else if points_back(&bytes[range.clone()]) {
            // `/**<` marks a trailing comment, but some headers put a series of them above their
            // declarations. Such a series starts after a blank line or a brace, and lasts until the
            // next one.
            let in_run = previous.is_some_and(|above| {
                !above.is_trailing && points_back(&bytes[above.range.clone()])
            }) && !code.contains(&b'}')
                && code
                    .split(|&byte| byte == b'\n')
                    .skip(1)
                    .all(|line| !line.trim_ascii().is_empty());
            lines_down == 1 && !in_run && !code.ends_with(b"{")
        } else {
            // A trailing `//` comment may continue on the next line, indented well to the right of
            // the code.
            let column = gap.len() - line_start(gap, gap.len());
            let is_line = bytes[range.start + 1] == b'/';
            after_trailing
                && is_line
                && code.is_empty()
                && lines_down == 1
                && column > code_indent + 4
        };
        comments.push(Comment { range, is_trailing });
    }
    comments
}

fn points_back(comment: &[u8]) -> bool {
    matches!(comment, [_, _, b'*' | b'!' | b'/', b'<', ..])
}

/// The number of line feeds in `gap`, or `None` if it contains anything but white space.
pub fn newlines(gap: &[u8]) -> Option<usize> {
    gap.trim_ascii().is_empty().then(|| gap.iter().filter(|&&byte| byte == b'\n').count())
}

pub fn line_start(bytes: &[u8], offset: usize) -> usize {
    memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1)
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

pub fn first_word(bytes: &[u8]) -> Option<String> {
    let word = bytes
        .trim_ascii_start()
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_');
    Some(word.map(|&byte| char::from(byte)).collect::<String>()).filter(|word| !word.is_empty())
}
