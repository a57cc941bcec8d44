//! Finds the identifiers in Rust source, and passes over comments and literals.
//!
//! `proc_macro2` tells no line without a feature that would slow all rendering, so it only judges
//! this in a test. Text that is no valid Rust still gives its words.

/// Each identifier and keyword, with its byte offset.
pub fn words(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &source[at..]);
            let first = rest.chars().next()?;
            let word = &rest[..word_length(rest)];
            let other = match first {
                '/' if rest.starts_with("//") => Some(end_of(rest, 0, "\n")),
                '/' if rest.starts_with("/*") => Some(block_comment(rest)),
                '"' => Some(quoted(rest, 0)),
                '\'' => Some(character_or_lifetime(rest)),
                '0'..='9' => Some(word.len()),
                _ if word.is_empty() => Some(first.len_utf8()),
                _ => prefixed(rest, word),
            };
            at += other.unwrap_or(word.len());
            if other.is_none() {
                return Some((start, word));
            }
        }
    })
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// Where the first `closer` from `start` on ends, or else the text does.
fn end_of(text: &str, start: usize, closer: &str) -> usize {
    text[start..].find(closer).map_or(text.len(), |at| start + at + closer.len())
}

/// They nest.
fn block_comment(text: &str) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        match text.as_bytes()[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}

/// Where the literal ends whose opening quote is at `start`.
fn quoted(text: &str, start: usize) -> usize {
    let (bytes, mut at) = (text.as_bytes(), start + 1);
    while at < bytes.len() && bytes[at] != bytes[start] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

fn character_or_lifetime(text: &str) -> usize {
    let mut inside = text[1..].chars();
    match (inside.next(), inside.next()) {
        (Some('\\'), _) | (_, Some('\'')) => quoted(text, 0),
        _ => 1 + word_length(&text[1..]),
    }
}

/// The length of the literal that `word` is the prefix of, or of the `r#` before an identifier.
fn prefixed(text: &str, word: &str) -> Option<usize> {
    let after = &text[word.len()..];
    match word {
        "b" | "c" if after.starts_with(['"', '\'']) => Some(quoted(text, 1)),
        "r" | "br" | "cr" => {
            let (hashes, rest) = after.split_at(after.len() - after.trim_start_matches('#').len());
            let start = word.len() + hashes.len();
            match rest.starts_with('"') {
                true => Some(end_of(text, start + 1, &format!("\"{hashes}"))),
                false => (!hashes.is_empty()).then_some(start),
            }
        }
        _ => None,
    }
}
