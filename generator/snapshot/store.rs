//! The committed snapshots: texts in, as much of the model as a caller needs out.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use memchr::memmem;
use rayon::prelude::*;

use super::is_name_char;
use super::read::{HEADER_LINES, conflict_marker, read};
use crate::model::{Api, Enum, Item, Release, Toolkit};

/// Snapshot texts by release and library, read only when asked for.
#[derive(Default)]
pub struct Store {
    pub texts: BTreeMap<(Release, String), Cow<'static, str>>,
}

impl Store {
    /// Oldest first.
    pub fn releases(&self) -> Vec<Release> {
        let mut releases: Vec<Release> = self.texts.keys().map(|(release, _)| *release).collect();
        releases.dedup();
        releases
    }

    fn text(&self, release: Release, library: &str) -> Option<&str> {
        self.texts.get(&(release, library.to_owned())).map(AsRef::as_ref)
    }

    pub fn api(&self, release: Release, library: &str) -> Result<Option<Api>> {
        let Some(text) = self.text(release, library) else { return Ok(None) };
        let path = || format!("generated/api/{release}/{library}.txt");
        let api = read(text).with_context(path)?;
        ensure!(
            api.release == release && api.library == library,
            "{}: the file says that it holds {:?} of {}; delete it and run `codegen --all`",
            path(),
            api.library,
            api.release
        );
        Ok(Some(api))
    }

    /// Those of `libraries` that the release has, in the order given.
    pub fn toolkit(&self, release: Release, libraries: &[&str]) -> Result<Toolkit> {
        let apis: Vec<_> = libraries.par_iter().map(|library| self.api(release, library)).collect();
        let apis = apis.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        Ok(Toolkit { release, apis, comments: BTreeMap::new() })
    }

    /// The oldest release that has each function and enumerator of `library`, on any target.
    pub fn first_releases(&self, library: &str) -> HashMap<&str, Release> {
        let mut first = HashMap::new();
        for ((release, _), text) in self.texts.iter().filter(|((_, name), _)| name == library) {
            for line in text.lines() {
                let member = || Some(line.strip_prefix("enum ")?.split_once("::")?.1);
                if let Some(rest) = line.strip_prefix("function ").or_else(member) {
                    let name = rest.split(|c| !is_name_char(c)).next().unwrap_or(rest);
                    first.entry(name).or_insert(*release);
                }
            }
        }
        first
    }

    /// The functions, records and typedefs alone, which are a small part of the cost.
    pub fn signatures(&self, release: Release, library: &str) -> Result<Option<Api>> {
        let Some(text) = self.text(release, library) else { return Ok(None) };
        let keywords = ["function ", "struct ", "typedef ", "union "];
        let mut lines = text.split_inclusive('\n');
        let mut part: String = lines.by_ref().take(HEADER_LINES).collect();
        part.extend(lines.filter(|line| keywords.iter().any(|word| line.starts_with(word))));
        match read(&part) {
            Ok(api) if conflict_marker(text).is_none() => Ok(Some(api)),
            // A full read finds what is wrong, and on which line.
            _ => self.api(release, library),
        }
    }

    /// Each variant of the enum `name`, without the cost of reading the other lines.
    pub fn enums(&self, release: Release, library: &str, name: &str) -> Result<Vec<Enum>> {
        let Some(text) = self.text(release, library) else { return Ok(Vec::new()) };
        let api = match enum_lines(text, name).and_then(|lines| read(&lines).ok()) {
            Some(api) => Some(api),
            // A full read finds what is wrong, and on which line.
            None => self.api(release, library)?,
        };
        let variants = api.iter().filter_map(|api| api.items.get(name)).flat_map(|i| i.values());
        let enums = variants.filter_map(|item| match item {
            Item::Enum(item) => Some(item.clone()),
            _ => None,
        });
        Ok(enums.collect())
    }
}

/// A snapshot of one enum, or `None` if the text looks damaged or lacks it.
fn enum_lines(text: &str, name: &str) -> Option<String> {
    let prefix = format!("enum {name}");
    let start = memmem::find(text.as_bytes(), format!("\n{prefix} ").as_bytes())? + 1;
    let lines = text[start..].split_inclusive('\n');
    let mut snapshot: String = text.split_inclusive('\n').take(HEADER_LINES).collect();
    let is_own =
        |line: &&str| line.strip_prefix(&prefix).is_some_and(|r| r.starts_with([' ', ':']));
    snapshot.extend(lines.take_while(is_own));
    conflict_marker(text).is_none().then_some(snapshot)
}
