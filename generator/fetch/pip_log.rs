//! Reads pip's log, to tell a file that does not exist from one that pip could not see.
//!
//! pip skips an index that fails, and then reports "no matching distribution" either way.

use std::collections::BTreeSet;

use crate::project::lock::Wheel;
use crate::project::manifest::{Version, WheelName};

const NOT_FETCHED: &str = "Could not fetch URL ";

#[derive(Default)]
pub struct Log {
    /// What pip said of each page that it could not read, unless that index only lacks the project.
    pub unread: Vec<String>,
    /// The name of each wheel file that an index listed.
    files: BTreeSet<String>,
}

impl Log {
    pub fn parse(text: &str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || "/\\#?".contains(c));
        let files = words.filter(|word| word.ends_with(".whl"));
        let files = files.map(|file| file.replace("%2B", "+")).collect();
        let mut log = Self { files, ..Self::default() };

        let indexes = text.lines().find_map(|line| line.split_once("Looking in indexes: "));
        let extra_indexes = indexes.into_iter().flat_map(|(_, list)| list.split(", ").skip(1));
        let extra_indexes = Vec::from_iter(extra_indexes.map(|url| url.trim_end_matches('/')));
        for line in text.lines() {
            let start = line.find(NOT_FETCHED).or_else(|| line.find("Skipping page "));
            let Some(complaint) = start.map(|start| &line[start..]) else { continue };
            // A server that lists nothing, as S3 does, answers 403 for a project that it lacks. From
            // the main index, or when no other has the project, it more likely refuses the user.
            let is_lacking = match client_error(complaint) {
                Some((.., "404" | "410")) => true,
                Some((index, project, "403")) => {
                    extra_indexes.contains(&index) && log.lists(project)
                }
                _ => false,
            };
            if !is_lacking {
                log.unread.push(complaint.to_owned());
            }
        }
        log
    }

    /// Whether some index listed a wheel of the project.
    fn lists(&self, project: &str) -> bool {
        let names = self.files.iter().filter_map(|file| file.split('-').next());
        let mut names = names.filter_map(|name| WheelName::try_from(name.to_owned()).ok());
        names.any(|name| name.as_str() == project)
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

/// The index, the project and the status in `Could not fetch URL INDEX/PROJECT/: 403 Client Error`.
fn client_error(complaint: &str) -> Option<(&str, &str, &str)> {
    let (start, _) = complaint.strip_prefix(NOT_FETCHED)?.split_once(" Client Error")?;
    let (page, status) = start.rsplit_once(": ")?;
    let (index, project) = page.trim_end_matches('/').rsplit_once('/')?;
    Some((index, project, status))
}
