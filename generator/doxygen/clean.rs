//! Strips a comment's delimiters and unprintable characters, and keeps each line's indent.

use std::borrow::Cow;

const TAB_STOP: usize = 4;

pub fn comment(raw: &str) -> String {
    let raw = printable(raw);
    let mut out = String::with_capacity(raw.len() + 1);
    let mut rest = raw.trim_ascii_start();
    loop {
        if let Some(body) = rest.strip_prefix("/*") {
            let end = memchr::memmem::find(body.as_bytes(), b"*/").unwrap_or(body.len());
            block(&mut out, &body[..end]);
            rest = body.get(end + 2..).unwrap_or("");
        } else if let Some(body) = rest.strip_prefix("//") {
            let (line, after) = body.split_once('\n').unwrap_or((body, ""));
            push_line(&mut out, 0, without_marker(line.trim_start_matches('/')));
            rest = after;
        } else {
            out.push_str(rest);
            return out;
        }
        rest = rest.trim_ascii_start();
    }
}

fn without_marker(text: &str) -> &str {
    let text = text.strip_prefix('!').unwrap_or(text);
    text.strip_prefix('<').unwrap_or(text)
}

fn block(out: &mut String, body: &str) {
    let mut lines = without_marker(body.trim_matches('*')).split('\n');
    // The first line's column is unknown, so assume that it directly follows `/**`.
    push_line(out, 2, lines.next().unwrap_or(""));
    for line in lines {
        let text = line.trim_ascii_start();
        let after_stars = text.trim_start_matches('*');
        let is_dereference = line.len() - text.len() > 1
            && after_stars.starts_with(|c: char| c.is_ascii_lowercase() || c == '(');
        let kept = if is_dereference { text } else { after_stars };
        push_line(out, line.len() - kept.len(), kept);
    }
}

fn push_line(out: &mut String, indent: usize, text: &str) {
    let text = text.trim_ascii_end();
    let is_ruler = text.len() > 3 && text.bytes().all(|byte| matches!(byte, b'*' | b'/' | b' '));
    if !text.is_empty() && !is_ruler {
        out.extend(std::iter::repeat_n(' ', indent));
        out.push_str(text);
    }
    out.push('\n');
}

/// Turns all whitespace except newlines into spaces, and removes invisible characters, some of
/// which rustc rejects in a comment.
pub fn printable(text: &str) -> Cow<'_, str> {
    // No early exit, so that the loop is vectorized.
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n')) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    let mut column = 0;
    for c in text.chars() {
        let (c, count) = match c {
            '\n' | ' '..='~' => (c, 1),
            '\t' => (' ', TAB_STOP - column % TAB_STOP),
            _ if c.is_whitespace() => (' ', 1),
            '\u{ad}' | '\u{61c}' | '\u{feff}' => continue,
            '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => continue,
            _ if c.is_control() => continue,
            _ => (c, 1),
        };
        (0..count).for_each(|_| out.push(c));
        column = if c == '\n' { 0 } else { column + count };
    }
    Cow::Owned(out)
}

/// Appends `text`, collapsing each run of whitespace into one space. `out` never gets a leading
/// space.
pub fn push_words(out: &mut String, text: &str) {
    let bytes = text.as_bytes();
    let pairs = bytes.iter().zip(bytes.iter().skip(1));
    let is_collapsed = pairs.fold(true, |is_collapsed, (&a, &b)| {
        is_collapsed & ((a != b' ') | (b != b' ')) & (b != b'\n')
    });
    if is_collapsed && !text.starts_with([' ', '\n']) {
        return out.push_str(text);
    }
    let mut rest = text;
    while !rest.is_empty() {
        let end = rest.bytes().position(|byte| byte <= b' ').unwrap_or(rest.len());
        out.push_str(&rest[..end]);
        if end < rest.len() && !out.is_empty() && !out.ends_with(' ') {
            out.push(' ');
        }
        rest = rest.get(end + 1..).unwrap_or("").trim_ascii_start();
    }
}
