//! Tells which declarations some Rust code names, and where.
//!
//! It goes by identifiers alone, so it sees into macros and needs no compiler. The code may spell a
//! name as our crate does, or as bindgen's and cudarc's do.

mod files;
mod spellings;
mod words;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use crate::model::snapshot::Store;
use crate::model::{Api, Item, MinorRelease, Release};
pub use files::read;
pub use spellings::{Spelling, spellings};
pub use words::words;

/// The release whose module `ctk_core::sys` is, for good.
const CORE_SYS: MinorRelease = MinorRelease { major: 13, minor: 4 };

#[derive(Default)]
pub struct Usage {
    files: Vec<String>,
    /// Each identifier, with the index of the first file that has it, and the line.
    first_places: HashMap<String, (usize, usize)>,
    /// Those that `.is_available` follows.
    asked: HashSet<String>,
}

/// Where the code first has an identifier.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mention {
    pub name: String,
    pub file: String,
    pub line: usize,
}

impl Usage {
    fn add(&mut self, file: String, source: &str) {
        let (mut line, mut counted, mut previous) = (1, 0, "");
        for (at, word) in words(source) {
            // bindgen names an inner type after the tag of the outer one.
            let word = word.split_once("__bindgen_ty_").map_or(word, |(outer, _)| outer);
            if !self.first_places.contains_key(word) {
                line += memchr::memchr_iter(b'\n', &source.as_bytes()[counted..at]).count();
                counted = at;
                self.first_places.insert(word.to_owned(), (self.files.len(), line));
            }
            if word == "is_available" && source[..at].trim_end().ends_with('.') {
                self.asked.insert(previous.to_owned());
            }
            previous = word;
        }
        self.files.push(file);
    }

    pub fn has(&self, name: &str) -> bool {
        self.first_places.contains_key(name)
    }

    pub fn mention(&self, name: &str) -> Option<Mention> {
        let &(file, line) = self.first_places.get(name)?;
        Some(Mention { name: name.to_owned(), file: self.files[file].clone(), line })
    }

    /// Whether the code asks if the function is there, as `symbols::NAME.is_available()` does.
    pub fn asks_about(&self, function: &str) -> bool {
        self.asked.contains(function)
    }

    /// The releases whose modules the code names, as `v13_3` or as `ctk_core::sys`.
    pub fn modules(&self) -> BTreeMap<MinorRelease, Mention> {
        let release = |name: &str| {
            let (major, minor) = name.strip_prefix('v')?.split_once('_')?;
            Some(MinorRelease { major: major.parse().ok()?, minor: minor.parse().ok()? })
        };
        let core = self.mention("ctk_core").filter(|_| self.has("sys")).map(|it| (CORE_SYS, it));
        let named =
            self.first_places.keys().filter_map(|it| Some((release(it)?, self.mention(it)?)));
        core.into_iter().chain(named).collect()
    }

    /// What the code names of the library's own.
    pub fn of<'a>(&self, api: &'a Api) -> impl Iterator<Item = (Spelling<'a>, Mention)> {
        spellings(api).filter_map(|it| {
            // By default, bindgen puts the enum's name before each of its values.
            let joined = || self.mention(&[it.item.tag().unwrap_or(it.name), it.text].join("_"));
            Some((it, self.mention(it.text).or_else(|| it.is_enumerator.then(joined)?)?))
        })
    }

    /// Those of `libraries` that the code uses, by their snapshots in any of `releases`.
    pub fn libraries(
        &self,
        store: &Store,
        libraries: &[&str],
        releases: &[Release],
    ) -> Result<Vec<String>> {
        // With each tail, since bindgen puts an enum's name before its values.
        let words = self.first_places.keys().flat_map(|word| {
            word.match_indices('_').map(|(at, _)| &word[at + 1..]).chain([&**word])
        });
        let (words, releases) = (HashSet::<&str>::from_iter(words), BTreeSet::from_iter(releases));
        let if_used = |&library: &&str| {
            for &&release in releases.iter().rev() {
                let api = store.declarations_if(release, library, |it| words.contains(it))?;
                if api.is_some_and(|api| self.names(&api)) {
                    return Ok(Some(library.to_owned()));
                }
            }
            Ok(None)
        };
        let each = libraries.par_iter().map(if_used).collect::<Vec<_>>();
        each.into_iter().filter_map(Result::transpose).collect()
    }

    /// Whether the code uses the library. Some have types called `flags` or `FILE`, and to have
    /// such a word says nothing.
    pub fn names(&self, api: &Api) -> bool {
        self.of(api).any(|(Spelling { item, .. }, mention)| {
            let is_all = |case: fn(&u8) -> bool| mention.name.as_bytes().iter().all(case);
            let is_word = is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase);
            matches!(item, Item::Function(_)) || !is_word
        })
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
