//! Reads pip's log, to tell a file that does not exist from one that pip could not see.
//!
//! pip skips an index that fails, and then reports "no matching distribution" either way.

use std::collections::BTreeSet;

use crate::project::lock::Wheel;
use crate::project::manifest::{Version, WheelName};

#[derive(Default)]
pub struct Log {
    /// What pip said of each page that it could not read.
    pub unread: Vec<String>,
    /// The name of each wheel file that an index listed.
    files: BTreeSet<String>,
}

impl Log {
    pub fn parse(text: &str) -> Self {
        let unread = text.lines().filter_map(|line| {
            let at = line.find("Could not fetch URL ").or_else(|| line.find("Skipping page "))?;
            // That is how one index among several says that a package is not its own.
            (!line.contains(": 404 Client Error")).then(|| line[at..].to_owned())
        });
        let words = text.split(|c: char| c.is_whitespace() || "/\\#?".contains(c));
        let files = words.filter(|word| word.ends_with(".whl"));
        Self {
            unread: unread.collect(),
            files: files.map(|file| file.replace("%2B", "+")).collect(),
        }
    }

    /// Whether the index lists this very version, and only for platforms without these tags.
    pub fn shows_unpublished(&self, wheel: &Wheel, tags: &[String]) -> bool {
        let platforms = self.files.iter().filter_map(|file| {
            let mut parts = file.strip_suffix(".whl")?.split('-');
            let name = WheelName::try_from(parts.next()?.to_owned()).ok()?;
            let version = Version::try_from(parts.next()?.to_owned()).ok()?;
            parts.next_back().filter(|_| name == wheel.name && version.is_same(&wheel.version))
        });
        let listed: Vec<_> = platforms.flat_map(|platforms| platforms.split('.')).collect();
        !listed.is_empty()
            && listed.iter().all(|it| *it != "any" && tags.iter().all(|tag| tag != it))
    }
}
