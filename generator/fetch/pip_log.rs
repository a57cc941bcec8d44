//! Reads pip's log, to distinguish a wheel that does not exist from an index that pip could not
//! read.
//!
//! pip skips an index that fails, so it reports "no matching distribution" in both cases.

use std::collections::BTreeSet;

use crate::project::lock::Wheel;
use crate::project::manifest::{Version, WheelName};

const NOT_FETCHED: &str = "Could not fetch URL ";

#[derive(Default)]
pub struct PipLog {
    /// pip's message for each index page that it could not read. An index that simply does not have
    /// the package is not counted.
    pub failed_pages: Vec<String>,
    /// The name of each wheel file that an index listed.
    files: BTreeSet<String>,
}

impl PipLog {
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
            let Some(message) = start.map(|start| &line[start..]) else { continue };
            // A static file server such as S3 answers 403 for a package that it does not have. But
            // a 403 from the main index, or for a package that no other index has, more likely
            // means that access was denied.
            let lacks_package = match client_error(message) {
                Some((.., "404" | "410")) => true,
                Some((index, package, "403")) => {
                    extra_indexes.contains(&index) && log.lists(package)
                }
                _ => false,
            };
            if !lacks_package {
                log.failed_pages.push(message.to_owned());
            }
        }
        log
    }

    /// Whether any index listed a wheel of the package.
    fn lists(&self, package: &str) -> bool {
        let names = self.files.iter().filter_map(|file| file.split('-').next());
        let mut names = names.filter_map(|name| WheelName::try_from(name.to_owned()).ok());
        names.any(|name| name.as_str() == package)
    }

    /// Whether the index lists this version of the wheel, but only for platforms other than `tags`.
    pub fn shows_unpublished(&self, wheel: &Wheel, tags: &[String]) -> bool {
        let platforms = self.files.iter().filter_map(|file| {
            let mut parts = file.strip_suffix(".whl")?.split('-');
            let name = WheelName::try_from(parts.next()?.to_owned()).ok()?;
            let version = Version::try_from(parts.next()?.to_owned()).ok()?;
            parts.next_back().filter(|_| name == wheel.name && version.is_same(&wheel.version))
        });
        let listed: Vec<_> = platforms.flat_map(|platforms| platforms.split('.')).collect();
        !listed.is_empty()
            && listed.iter().all(|listed| *listed != "any" && tags.iter().all(|tag| tag != listed))
    }
}

/// Extracts the index, the package and the HTTP status from a line such as `Could not fetch URL
/// INDEX/PACKAGE/: 403 Client Error`.
fn client_error(message: &str) -> Option<(&str, &str, &str)> {
    let (start, _) = message.strip_prefix(NOT_FETCHED)?.split_once(" Client Error")?;
    let (page, status) = start.rsplit_once(": ")?;
    let (index, package) = page.trim_end_matches('/').rsplit_once('/')?;
    Some((index, package, status))
}
