//! Helpers for scanning the text of a comment.

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The letters, digits and underscores that `text` starts with.
pub fn word(text: &str) -> &str {
    &text[..text.bytes().position(|byte| !is_word(byte)).unwrap_or(text.len())]
}

/// Whether a word looks like an identifier rather than English: it has an underscore, or is in
/// camel case.
pub fn looks_like_code(word: &str) -> bool {
    let bytes = word.as_bytes();
    bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().any(u8::is_ascii_alphabetic)
        && (bytes.contains(&b'_')
            || (bytes[1..].iter().any(u8::is_ascii_uppercase)
                && bytes.iter().any(u8::is_ascii_lowercase)))
}

/// Splits `text` around the closing delimiter `close`, if that is near the start. A distant one
/// probably closes something else, and searching the whole text each time would be quadratic.
pub fn until<'a>(text: &'a str, close: &str) -> Option<(&'a str, &'a str)> {
    const NEAR: usize = 600;
    let window = &text.as_bytes()[..text.len().min(NEAR)];
    let at = memchr::memchr_iter(close.as_bytes()[0], window)
        .find(|&at| text[at..].starts_with(close))?;
    Some((&text[..at], &text[at + close.len()..]))
}

/// Splits `text` around its first newline.
pub fn split_line(text: &str) -> (&str, &str) {
    memchr::memchr(b'\n', text.as_bytes()).map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

/// Builds a lookup table, for the loops that test every byte of a comment.
pub const fn byte_set(members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    let mut index = 0;
    while index < members.len() {
        set[members[index] as usize] = true;
        index += 1;
    }
    set
}
