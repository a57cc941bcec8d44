//! Searches a folder of headers for the comment of a status code whose text has a given hash (its
//! fingerprint).
//!
//! This needs no libclang, so it is quick enough for `diff`. Guessing the comment's position is
//! safe, because the text at a wrong position has a different hash.

use std::fs;
use std::path::Path;

use memchr::memmem;

use super::enums::{fingerprint, row_text};
use crate::clang::comments::SourceText;

/// An upper limit on the length of a row in a macro's table of status codes.
const ROW_BYTES: usize = 1024;

pub fn find_comment(include: &Path, code: &str, wanted: u32) -> Option<String> {
    fs::read_dir(include).ok()?.filter_map(|file| fs::read(file.ok()?.path()).ok()).find_map(
        |bytes| {
            let mentions = memmem::find_iter(&bytes, code).filter(|&at| {
                let next = bytes[at + code.len()..].trim_ascii_start().first();
                next.is_some_and(|next| b"=,}/".contains(next))
            });
            let extents: Vec<_> =
                mentions.map(|at| at..at + declaration_length(&bytes[at..])).collect();
            let (length, source) =
                (bytes.len(), (!extents.is_empty()).then(|| SourceText::new(bytes))?);
            let guesses = extents.into_iter().flat_map(|extent| {
                let row = source.code(extent.start..length.min(extent.start + ROW_BYTES));
                [source.comment(extent), row_text(&format!(",{row}"), code)]
            });
            guesses.flatten().find(|comment| fingerprint(comment) == wanted)
        },
    )
}

fn declaration_length(rest: &[u8]) -> usize {
    rest.iter()
        .position(|byte| b",}/\n".contains(byte))
        .map_or(0, |end| rest[..end].trim_ascii_end().len())
}
