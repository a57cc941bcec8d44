//! Finds every file that a source may include, so that the cache can notice when one changes.
//!
//! NVRTC does not tell what it read. So this follows each `#include`, whatever `#if` it is under,
//! into each folder where NVRTC could look. A file that is absent counts too, since it may appear.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use super::job::Job;
use super::stubs::STUBS;

/// A path as it was when a source was compiled.
pub(super) struct Seen {
    pub(super) path: String,
    /// Empty for an absent file, a hash for a user's, and the [`age`] for the toolkit's.
    pub(super) state: String,
}

const HASHED: char = '#';

impl Seen {
    /// Whether it is a file of the user's with the name of a standard header.
    pub(super) fn may_replace_stub(&self) -> bool {
        let name = Path::new(&self.path).file_name().unwrap_or_default();
        self.state.starts_with(HASHED)
            && STUBS.iter().any(|(stub, _)| name.eq_ignore_ascii_case(stub))
    }

    pub(super) fn is_unchanged(&self) -> bool {
        match self.state.starts_with(HASHED) {
            true => fs::read(&self.path).is_ok_and(|bytes| hashed(&bytes) == self.state),
            false => age(Path::new(&self.path)) == self.state,
        }
    }
}

/// Another Rust release may hash differently, which only makes entries miss.
pub(super) fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn hashed(bytes: &[u8]) -> String {
    format!("{HASHED}{:x}", hash(bytes))
}

/// A file's size and time, which suffice for what only an installer writes. Empty if it is absent.
pub(super) fn age(file: &Path) -> String {
    match file.metadata() {
        Ok(it) if it.is_file() => format!("{} {:?}", it.len(), it.modified().ok()),
        _ => String::new(),
    }
}

/// `None` if a file of the user's names an include in a way that only a preprocessor can read, or
/// depends on the time.
pub(super) fn scan(job: &Job, own: &[PathBuf], toolkit: &[PathBuf]) -> Option<Vec<Seen>> {
    let beside = |name| Path::new(name).parent().unwrap_or(Path::new("")).to_owned();
    let given = &job.headers[..job.own_headers];
    let mut texts = Vec::new();
    let mut add = |name, text: &str| texts.push((text.to_owned(), beside(name), false));
    for &(name, text) in given {
        add(name, text);
    }
    add(job.name, job.source);
    // A macro from an option may ask for a file too.
    for option in job.options.iter().chain(job.expressions) {
        add(job.name, option);
    }
    let mut everywhere = vec![PathBuf::new(), beside(job.name)];
    everywhere.extend_from_slice(own);
    everywhere.extend_from_slice(toolkit);

    let (mut seen, mut paths, mut followed) = (Vec::new(), HashSet::new(), HashSet::new());
    let mut is_stub_followed = [false; STUBS.len()];
    while let Some((text, folder, is_toolkit)) = texts.pop() {
        let text = text.replace("\\\r\n", "").replace("\\\n", "").replace("%:", "#");
        if !is_toolkit && (text.contains("__DATE__") || text.contains("__TIME")) {
            return None;
        }
        for name in &names(&text) {
            // The toolkit's few computed includes stay within it, and it is replaced as a whole.
            let name = name.or(is_toolkit.then_some(""))?;
            if name.is_empty() || given.iter().any(|header| header.0 == name) {
                continue;
            }
            if let Some(index) = STUBS.iter().position(|(stub, _)| *stub == name)
                && !is_stub_followed[index]
            {
                is_stub_followed[index] = true;
                texts.push((STUBS[index].1.to_owned(), PathBuf::new(), true));
            }
            for folder in everywhere.iter().chain(slice::from_ref(&folder)) {
                let path = folder.join(name);
                if !paths.insert(path.clone()) {
                    continue;
                }
                let mut state = age(&path);
                if !state.is_empty() {
                    let (bytes, parent) = (fs::read(&path).ok()?, path.parent()?);
                    let is_toolkit = toolkit.iter().any(|folder| path.starts_with(folder));
                    if !is_toolkit {
                        state = hashed(&bytes);
                    }
                    // `..` gives a file endless names.
                    let real = Path::new(".").join(parent).canonicalize().ok()?;
                    if followed.insert(real.join(path.file_name()?)) {
                        let text = String::from_utf8_lossy(&bytes).into_owned();
                        texts.push((text, parent.to_owned(), is_toolkit));
                    }
                }
                seen.push(Seen { path: path.to_str()?.to_owned(), state });
            }
        }
    }
    Some(seen)
}

/// The name after each `#include`, `#embed` and test for either, or `None` where it is not written out.
fn names(text: &str) -> Vec<Option<&str>> {
    let (after, mut names) = (|mark: &'static str| text.split(mark).skip(1), Vec::new());
    for rest in after("#") {
        match operand(rest) {
            Some(rest) => names.push(quoted(rest)),
            // A comment could hide the word.
            None if skip_blanks(rest).starts_with("/*") => names.push(None),
            None => {}
        }
    }
    for rest in after("__has_") {
        let rest = skip_blanks(operand(rest).unwrap_or_default());
        match rest.strip_prefix("(") {
            Some(rest) => names.push(quoted(rest)),
            None if rest.starts_with("/*") => names.push(None),
            // `#ifdef __has_include` and `defined(__has_include)` ask for no file.
            None => {}
        }
    }
    names
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches(|letter: char| letter.is_whitespace() && letter != '\n')
}

/// What follows the text's first word, if that word asks for a file.
fn operand(text: &str) -> Option<&str> {
    ["include_next", "include", "embed"]
        .iter()
        .find_map(|word| skip_blanks(text).strip_prefix(*word))
}

/// The name in the quotes or angle brackets that the text starts with.
fn quoted(text: &str) -> Option<&str> {
    let (name, _) = match text.trim_start().split_at_checked(1)? {
        ("\"", rest) => rest.split_once("\"")?,
        ("<", rest) => rest.split_once(">")?,
        _ => return None,
    };
    Some(name)
}
