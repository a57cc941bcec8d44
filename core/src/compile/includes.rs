//! Finds every file that a source may include, so that the cache can notice when one changes.
//!
//! NVRTC does not tell what it read. So this follows each `#include`, whatever `#if` it is under,
//! into each folder where NVRTC could look. A file that is absent counts too, since it may appear.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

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
    // A macro from an option may ask for a file too.
    let options =
        job.options.iter().chain(job.expressions).map(|option| (job.name, option.as_str()));
    let given = job.headers[..job.own_headers]
        .iter()
        .copied()
        .chain([(job.name, job.source)])
        .chain(options);
    let mut texts: Vec<_> =
        given.map(|(name, text)| (text.to_owned(), beside(name), false)).collect();
    let mut everywhere = vec![PathBuf::new(), beside(job.name)];
    everywhere.extend(own.iter().chain(toolkit).cloned());

    let (mut seen, mut paths, mut followed) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let mut stubs = BTreeSet::new();
    while let Some((text, folder, is_toolkit)) = texts.pop() {
        let text = text.replace("\\\r\n", "").replace("\\\n", "").replace("%:", "#");
        if !is_toolkit && ["__DATE__", "__TIME"].iter().any(|clock| text.contains(clock)) {
            return None;
        }
        for name in names(&text) {
            // The toolkit's few computed includes stay within it, and it is replaced as a whole.
            let name = name.or(is_toolkit.then_some(""))?;
            let is_given = job.headers[..job.own_headers].iter().any(|header| header.0 == name);
            if name.is_empty() || is_given {
                continue;
            }
            if let Some((_, stub)) =
                STUBS.iter().find(|(stub, _)| *stub == name && stubs.insert(*stub))
            {
                texts.push((stub.to_string(), PathBuf::new(), true));
            }
            for path in everywhere.iter().chain([&folder]).map(|folder| folder.join(name)) {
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
fn names(text: &str) -> impl Iterator<Item = Option<&str>> {
    let is_blank = |letter: char| letter.is_whitespace() && letter != '\n';
    let after = move |mark| {
        text.split(mark).skip(1).map(move |rest: &str| rest.trim_start_matches(is_blank))
    };
    let operand = |rest: &'_ str| {
        let words = ["include_next", "include", "embed"];
        words.iter().find(|word| rest.starts_with(**word)).map(|word| word.len())
    };
    let directives = after("#").filter_map(move |rest| match operand(rest) {
        Some(start) => Some(&rest[start..]),
        // A comment could hide the word.
        None => rest.starts_with("/*").then_some(""),
    });
    let tests = after("__has_").filter_map(move |rest| {
        let rest = rest[operand(rest)?..].trim_start_matches(is_blank);
        // `#ifdef __has_include` and `defined(__has_include)` ask for no file.
        rest.strip_prefix('(').or(rest.starts_with("/*").then_some(""))
    });
    directives.chain(tests).map(|rest| {
        let (name, _) = match rest.trim_start().split_at_checked(1)? {
            ("\"", rest) => rest.split_once('"')?,
            ("<", rest) => rest.split_once('>')?,
            _ => return None,
        };
        Some(name)
    })
}
