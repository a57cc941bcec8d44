//! Finds the constants of `[ids]` whose number means something else to a library of another release.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wildmatch::WildMatch;

use super::guards::Peer;
use super::rules::{self, Rule};
use super::{Input, Module};
use crate::model::{Api, Constant, Item, MinorRelease, Value};

/// One number of a module, and the libraries that must not be given it.
#[derive(Clone)]
pub struct Renumbered {
    pub name: String,
    pub number: i64,
    pub refusals: Vec<Rule>,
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

    fn newest_of(&self, major: u16, name: &str) -> Option<i64> {
        self.releases.iter().rfind(|(it, _)| it.major == major)?.1.get(name).copied()
    }
}

/// By number.
pub fn renumbered<'a>(input: &'a Input<'a>, ours: Peer<'a>, pattern: &str) -> Vec<Renumbered> {
    let numbering = Numbering::of(input, &ours.1.library, pattern);
    let own = ours.1.release.minor_release();
    let mut all = BTreeMap::new();
    for (&name, &number) in &numbering.releases[&own] {
        let differs = |theirs| numbering.differs(name, own, theirs);
        if !numbering.releases.keys().copied().any(differs) {
            continue;
        }
        let refusals = rules::refusing(input, ours, |api| differs(api.release.minor_release()));
        if !refusals.is_empty() {
            all.entry(number).or_insert(Renumbered { name: name.to_owned(), number, refusals });
        }
    }
    all.into_values().collect()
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
                "{gap}**Renumbered** between CUDA releases: {}. A raw call passes this number \
                 unchanged, so a library that numbers otherwise takes it for something else. A \
                 checked call refuses it there.",
                Vec::from_iter(runs).join(", ")
            );
        }
    }
}
