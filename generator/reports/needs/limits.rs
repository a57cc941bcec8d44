//! Joins the needs of all names into a limit for the driver and one for the toolkit, and prints them.
//!
//! The JSON form is promised in docs/diff.md. Keys may be added, but none may change or go.

use std::cmp::Reverse;

use anyhow::Result;
use indexmap::IndexSet;
use serde::Serialize;

use super::{Need, Needs};
use crate::model::{Floor, MinorRelease};
use crate::reports::text;
use crate::reports::usage::Mention;

#[derive(Serialize)]
pub struct Report<'a> {
    format: u32,
    driver: Option<Limit<'a>>,
    toolkit: Option<Limit<'a>>,
    /// The functions that the code asks for before it calls them.
    optional: Vec<Entry<'a>>,
    /// The libraries with versions of their own.
    not_judged: Vec<&'a str>,
}

#[derive(Serialize)]
struct Limit<'a> {
    release: String,
    or_earlier: bool,
    set_by: Vec<Entry<'a>>,
    /// Those that ask for less, the newest first.
    others: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    mention: Mention,
    library: &'a str,
    kind: &'static str,
    release: String,
    or_earlier: bool,
}

impl<'a> Needs<'a> {
    /// `libraries` are those that the code uses.
    pub fn report(&self, libraries: &[&'a str]) -> Report<'a> {
        let all = libraries.iter().flat_map(|library| self.of_library(library));
        let (optional, needed): (Vec<_>, Vec<_>) =
            all.partition(|it| it.kind == "function" && self.usage.asks_about(&it.mention.name));
        let (mut driver, toolkit): (Vec<_>, Vec<_>) =
            needed.into_iter().partition(|it| self.manifest.libraries[it.library].load.system);

        // A toolkit runs on any driver of its own major release, and on none of an earlier one.
        let on_driver = toolkit.iter().filter(|it| self.runs_on_driver(it.library));
        driver.extend(
            on_driver.min_by_key(|it| Reverse((it.floor.release.major, it.floor.is_exact))).map(
                |it| {
                    let release = MinorRelease { minor: 0, ..it.floor.release };
                    Need { kind: "toolkit", floor: Floor { release, ..it.floor }, ..it.clone() }
                },
            ),
        );
        Report {
            format: 1,
            driver: limit(driver),
            toolkit: limit(toolkit),
            optional: optional.into_iter().map(entry).collect(),
            not_judged: libraries.iter().copied().filter(|it| self.is_unversioned(it)).collect(),
        }
    }

    fn runs_on_driver(&self, library: &str) -> bool {
        let Self { manifest, .. } = self;
        let opened =
            |it: &str| manifest.libraries[it].load.opens.iter().flatten().map(String::as_str);
        let mut below = manifest.lineage(library).flat_map(|it| opened(it).chain([it]));
        below.any(|it| manifest.libraries[it].load.system)
    }
}

fn limit(mut needs: Vec<Need>) -> Option<Limit> {
    needs.sort_by_key(|need| Reverse(need.floor));
    // A module asks the same of each of its libraries.
    let mut seen = IndexSet::new();
    needs.retain(|it| {
        it.kind != "module" || seen.insert((it.mention.name.clone(), it.floor.release))
    });
    let floor = needs.first()?.floor;
    let others = needs.split_off(needs.partition_point(|need| need.floor == floor));
    let [set_by, others] = [needs, others].map(|needs| needs.into_iter().map(entry).collect());
    Some(Limit { release: floor.release.to_string(), or_earlier: !floor.is_exact, set_by, others })
}

fn entry(Need { library, kind, floor, mention }: Need) -> Entry {
    Entry {
        mention,
        library,
        kind,
        release: floor.release.to_string(),
        or_earlier: !floor.is_exact,
    }
}

impl Report<'_> {
    pub fn text(&self) -> Result<String> {
        text::render("min-version.txt", self)
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}
