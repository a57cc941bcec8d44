//! Finds the constants of `[ids]` whose number means something else to a library of another release.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wildmatch::WildMatch;

use crate::bindings::lower::guards::Peer;
use crate::bindings::lower::rules::{self, Place};
use crate::bindings::lower::{Input, Module};
use crate::model::{Api, Constant, Item, MinorRelease, Value};
use crate::project::annotations::Ids;

/// The constants that the libraries from one place up to another number otherwise than a module.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub libraries: Libraries,
    pub from: Place,
    pub before: Place,
    /// By the module's number.
    pub ids: Vec<Renumbered>,
}

/// What the places of a table are.
#[derive(Clone, Debug, PartialEq)]
pub enum Libraries {
    Releases,
    /// The build versions that this function reports.
    Builds {
        told_by: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Renumbered {
    pub name: String,
    pub ours: i64,
    /// `None` if those libraries lack the constant, and may take `ours` for something else.
    pub theirs: Option<i64>,
}

/// The constants that one pattern matches, through the history.
struct Numbering<'a> {
    /// Oldest first.
    releases: BTreeMap<MinorRelease, IndexMap<&'a str, i64, FxBuildHasher>>,
    /// Those that have had more than one number.
    moved: BTreeSet<&'a str>,
}

impl<'a> Numbering<'a> {
    fn of(input: &Input<'a>, library: &str, pattern: &str) -> Self {
        let (pattern, counters) =
            (WildMatch::new(pattern), &input.annotations_of(library).counters);
        let numbers = |api: &'a Api| {
            let each = api.items.iter().filter_map(|(name, item)| match item.first()? {
                Item::Constant(Constant { value: Value::Int(number), .. })
                    if pattern.matches(name) && !counters.contains_key(name) =>
                {
                    Some((name.as_str(), i64::try_from(*number).ok()?))
                }
                _ => None,
            });
            (api.release.minor_release(), IndexMap::from_iter(each))
        };
        let releases = BTreeMap::from_iter(input.history.of(library).map(|(_, api)| numbers(api)));
        let mut first = FxHashMap::default();
        let all = releases.values().flatten();
        let moved = all.filter(|&(name, number)| *first.entry(name).or_insert(number) != number);
        Self { moved: moved.map(|(name, _)| *name).collect(), releases }
    }

    /// Whether the number that `name` has in the release `ours` cannot be trusted to `theirs`.
    fn differs(&self, name: &str, ours: MinorRelease, theirs: MinorRelease) -> bool {
        let (number, known) = (self.releases[&ours][name], &self.releases[&theirs]);
        match known.get(name) {
            Some(&other) => other != number,
            // A number that no moved name has there is unused, or has only been renamed.
            None => {
                self.moved.iter().any(|it| known.get(it) == Some(&number))
                    || (ours.major != theirs.major
                        && self.newest_of(theirs.major, name).is_some_and(|it| it != number))
            }
        }
    }

    fn differences(&self, ours: MinorRelease, theirs: MinorRelease) -> Vec<Renumbered> {
        let mut all = BTreeMap::<i64, Renumbered>::new();
        let known = &self.releases[&theirs];
        for (&name, &number) in &self.releases[&ours] {
            // Of several names for one number, one that the library has decides.
            if all.get(&number).is_none_or(|id| id.theirs.is_none())
                && (known.contains_key(name) || self.differs(name, ours, theirs))
            {
                let theirs = known.get(name).copied();
                all.insert(number, Renumbered { name: name.to_owned(), ours: number, theirs });
            }
        }
        all.into_values().filter(|id| id.theirs != Some(id.ours)).collect()
    }

    fn newest_of(&self, major: u16, name: &str) -> Option<i64> {
        self.releases.iter().rfind(|(it, _)| it.major == major)?.1.get(name).copied()
    }
}

/// The annotated builds come first, so that they override the release that they report.
pub fn tables<'a>(input: &'a Input<'a>, ours: Peer<'a>, pattern: &str, entry: &Ids) -> Vec<Table> {
    let numbering = Numbering::of(input, &ours.1.library, pattern);
    let own = ours.1.release.minor_release();
    let mut tables = Vec::new();
    if let Some(builds) = &entry.builds {
        for (release, spans) in &builds.numbered_as {
            if !numbering.releases.contains_key(&release.minor_release()) {
                continue;
            }
            tables.extend(spans.iter().map(|span| Table {
                libraries: Libraries::Builds { told_by: builds.told_by.clone() },
                from: Place::Build(span.from),
                before: Place::Build(span.before),
                ids: numbering.differences(own, release.minor_release()),
            }));
        }
    }
    for (api, [from, before]) in rules::spans(input, ours) {
        let ids = numbering.differences(own, api.release.minor_release());
        match tables.last_mut() {
            _ if ids.is_empty() => {}
            Some(last) if last.before == from && last.ids == ids => last.before = before,
            _ => tables.push(Table { libraries: Libraries::Releases, from, before, ids }),
        }
    }
    tables
}

/// Adds to the page of each constant that has had another number.
pub fn document(input: &Input, module: &mut Module) {
    let library = &module.library;
    for pattern in input.annotations_of(library).ids.keys() {
        let Numbering { releases, moved } = Numbering::of(input, library, pattern);
        for name in moved {
            let Some(it) = module.definitions.get_mut(name) else { continue };
            if it.origin != module.release {
                continue;
            }
            let having = releases.iter().filter_map(|(at, all)| Some((at, all.get(name)?)));
            let having = Vec::from_iter(having);
            let runs = having.chunk_by(|a, b| a.1 == b.1).map(|run| match run {
                [(first, number), .., (last, _)] => format!("{number} in {first} to {last}"),
                _ => format!("{} in {}", run[0].1, run[0].0),
            });
            let gap = if it.docs.is_empty() { "" } else { "\n\n" };
            let _ = write!(
                it.docs,
                "{gap}**Renumbered** between CUDA releases: {}. Each function of this module translates \
                 the number for the loaded library, and fails if that library lacks the constant. \
                 So take the constant and the function from the same module.",
                Vec::from_iter(runs).join(", ")
            );
        }
    }
}
