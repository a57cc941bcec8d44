//! Positions and words in the text of the user's files.

use std::ops::Range;

/// A position in one of the user's files, as a file index and a byte offset.
#[derive(Clone, Copy)]
pub struct At {
    pub file: usize,
    pub offset: usize,
}

#[derive(Clone)]
pub struct Span {
    pub file: usize,
    pub range: Range<usize>,
}

/// Each run of letters, digits and underscores, with its offset.
pub fn words(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    let offset = move |word: &str| word.as_ptr().addr() - code.as_ptr().addr();
    words.filter(|word| !word.is_empty()).map(move |word| (offset(word), word))
}

/// Replaces every byte in `ranges` with a space, except for line feeds.
pub fn blanked(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        let part = bytes.get_mut(range).unwrap_or_default().iter_mut();
        part.filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
