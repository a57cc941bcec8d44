//! Finds every file that the sources may include, without a compiler, and makes a digest of them.
//! That lets `--check` see that nothing has changed.
//!
//! The search follows every `#include` in every `#if` branch, into every folder that has a file of
//! that name. It misses a file that is named through a macro, which [`Inputs::covers`] detects.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::common::digest;

pub struct Inputs {
    /// This depends on the files' text and on which file each name leads to, but not on their paths.
    pub digest: String,
    /// The included names that match none of the user's files.
    pub other_headers: BTreeSet<String>,
    /// The canonical paths.
    files: IndexSet<PathBuf>,
}

impl Inputs {
    pub fn scan(sources: &[PathBuf], include_dirs: &[PathBuf]) -> Self {
        let (mut files, mut other_headers) = (IndexSet::new(), BTreeSet::new());
        let mut parts = Vec::new();
        let mut queue = Vec::from_iter(sources.iter().rev().cloned().map(Some));
        while let Some(path) = queue.pop() {
            let real = path.as_ref().and_then(|path| path.canonicalize().ok());
            let found = real.map(|real| files.insert_full(real));
            parts.push(format!("{found:?}").into_bytes());
            let (Some(path), Some((_, true))) = (path, found) else { continue };
            let bytes = normalized(&fs::read(&path).unwrap_or_default());
            for name in included_names(&String::from_utf8_lossy(&bytes)) {
                let folders = path.parent().into_iter().chain(include_dirs.iter().map(|it| &**it));
                let candidates = folders.map(|it| Some(it.join(name)).filter(|it| it.is_file()));
                let before = queue.len();
                queue.extend(candidates);
                if queue[before..].iter().all(Option::is_none) {
                    other_headers.insert(name.to_owned());
                }
            }
            parts.push(bytes);
        }
        Self { digest: digest::sha256_of_parts(parts), other_headers, files }
    }

    /// Whether the digest includes this file.
    pub fn covers(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.files.contains(&real))
    }
}

/// A source without its byte order mark, and with LF in place of CRLF or CR.
pub fn normalized(bytes: &[u8]) -> Vec<u8> {
    let mut parts =
        bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).split(|it| *it == b'\r');
    let mut text = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        text.push(b'\n');
        text.extend(part.strip_prefix(b"\n").unwrap_or(part));
    }
    text
}

/// The names in `#include`, `#include_next` and `__has_include`.
fn included_names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("include").filter_map(|(at, word)| {
        let after = text[at + word.len()..].trim_start_matches("_next");
        after
            .trim_start_matches([' ', '\t', '('])
            .strip_prefix(['"', '<'])?
            .split(['"', '>', '\n'])
            .next()
    })
}
