//! Writes and reads the file in which a crate lists its public API.
//!
//! The next run compares against that list and cannot recompute it, because the annotations, the
//! headers and codegen itself may all have changed in between.

use std::collections::BTreeMap;

use crate::common::parallel;
use crate::model::surface::Surface;

pub const FILE_NAME: &str = "public-surface.txt";

/// Raise the format number in this string whenever the same crate would be listed differently, or
/// `bindings::render` changes what it generates for some kind of item. Lists of different formats
/// are never compared.
const FORMAT: &str = concat!("ctk-codegen surface 1, by version ", env!("CARGO_PKG_VERSION"));

/// The contents of a crate's files, keyed by their paths from the crate's root.
pub type Sources<'a> = BTreeMap<&'a str, &'a str>;

/// Why a crate's public API list cannot be relied on.
pub enum Unusable {
    Missing,
    OtherFormat,
    /// The API list or the crate's source was edited, merged or only partly written.
    Mismatch,
}

/// Returns the text of `public-surface.txt`. A checksum in it covers both the API list and the
/// crate's source.
pub fn write(surface: &Surface, sources: &Sources, notice: &str) -> String {
    let list = surface.to_string();
    format!("# {notice}\n{FORMAT}\nchecksum {}\n\n{list}", checksum(&list, sources))
}

/// Returns the text of the API list, if it is complete and belongs to these sources.
pub fn verified<'a>(sources: &Sources<'a>) -> Result<&'a str, Unusable> {
    let (head, list) = split(sources).ok_or(Unusable::Missing)?;
    match Vec::from_iter(head.lines())[..] {
        [_, FORMAT, line] if line == format!("checksum {}", checksum(list, sources)) => Ok(list),
        [_, format, _] if format != FORMAT => Err(Unusable::OtherFormat),
        _ => Err(Unusable::Mismatch),
    }
}

/// The header lines of `public-surface.txt`, and the API list after them.
pub fn split<'a>(sources: &Sources<'a>) -> Option<(&'a str, &'a str)> {
    let text = sources.get(FILE_NAME)?;
    Some(text.split_once("\n\n").unwrap_or((text, "")))
}

fn checksum(list: &str, sources: &Sources) -> String {
    format!("{:08x} {:08x}", crc32fast::hash(list.as_bytes()), code_checksum(sources, "src/"))
}

/// A checksum of the Rust files under `folder`. It ignores comments, so rewording a comment does
/// not change it.
pub fn code_checksum(sources: &Sources, folder: &str) -> u32 {
    let files = Vec::from_iter(sources.iter().filter(|(path, _)| path.starts_with(folder)));
    let each = parallel::map(&files, |(path, text)| {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(path.as_bytes());
        let code = text.lines().filter(|line| !line.trim_ascii_start().starts_with("//"));
        code.for_each(|line| hasher.update(line.as_bytes()));
        hasher.finalize().to_le_bytes()
    });
    crc32fast::hash(each.as_flattened())
}
