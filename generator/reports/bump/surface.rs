//! Works out what each module of a generated crate offers, whichever release or module defines it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;

use super::items::{self, Says, Statement};
use super::macros::Macros;
use super::{Counters, Sources};
use crate::model::{MinorRelease, ReleaseSpec, TargetSet};

/// A chain of re-exports is never this long, unless a file was edited into a circle.
const MOST_HOPS: usize = 16;

/// A release's own module, a library's, or a library's `checked`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place<'a> {
    /// First, so that a module sorts after the one that it inherits from.
    number: MinorRelease,
    release: &'a str,
    library: Option<&'a str>,
    is_checked: bool,
}

/// What is said of one name, and the earlier releases in which it is the same item.
#[derive(Clone, Default)]
struct Entry<'a> {
    statements: Vec<&'a Statement>,
    shared_with: Vec<&'a str>,
}

pub struct Surface<'a> {
    modules: BTreeMap<Place<'a>, BTreeMap<&'a str, Entry<'a>>>,
    macros: &'a Macros,
}

/// The statements of each file by its text, so that one which both crates have is read once.
pub struct Reader<'a>(HashMap<&'a str, Vec<Statement>>);

pub fn is_read(path: &str) -> bool {
    place(path).is_some()
}

/// The other submodules only repeat the names of these two.
fn place(path: &str) -> Option<Place<'_>> {
    let parts = Vec::from_iter(path.strip_prefix("src/")?.strip_suffix(".rs")?.split('/'));
    let (release, library, rest) = match &parts[..] {
        [release, "mod"] => (*release, None, &[][..]),
        [release, library, rest @ ..] => (*release, Some(*library), rest),
        _ => return None,
    };
    let number = release.replace('_', ".").parse().map(ReleaseSpec::minor_release).ok()?;
    let is_checked = rest.first() == Some(&"checked");
    let repeats = rest.iter().any(|part| ["symbols", "per_thread", "prelude"].contains(part));
    (!repeats).then_some(Place { number, release, library, is_checked })
}

impl<'a> Reader<'a> {
    pub fn new(sides: [&Sources<'a>; 2], counters: &Counters) -> Option<Self> {
        let files = sides.into_iter().flatten().filter(|(path, _)| is_read(path));
        let texts: BTreeSet<&str> = files.map(|(_, text)| *text).collect();
        let read = texts.into_par_iter().map(|text| Some((text, items::read(text, counters)?)));
        read.collect::<Option<_>>().map(Self)
    }

    pub fn surface(&'a self, sources: &Sources<'a>, macros: &'a Macros) -> Surface<'a> {
        let mut own: BTreeMap<Place, Vec<&Statement>> = BTreeMap::new();
        for (place, text) in sources.iter().filter_map(|(path, text)| Some((place(path)?, text))) {
            own.entry(place).or_default().extend(&self.0[text]);
            // A library without a `checked` of its own has that of the release before.
            own.entry(Place { is_checked: !place.is_checked, ..place }).or_default();
        }
        let mut surface = Surface { modules: BTreeMap::new(), macros };
        for (&place, statements) in &own {
            let library = &own[&Place { is_checked: false, ..place }];
            let base = library.iter().find(|it| matches!(it.says, Says::Inherits));
            let base = surface.modules.iter().find(|(other, _)| {
                base.is_some_and(|base| base.name == other.release)
                    && (other.library, other.is_checked) == (place.library, place.is_checked)
            });
            let mut names = base.map(|(_, names)| names.clone()).unwrap_or_default();
            names.values_mut().for_each(|it| it.shared_with.extend(base.map(|it| it.0.release)));
            let statements = statements.iter().filter(|it| !matches!(it.says, Says::Inherits));
            for statement in statements.clone().filter(|it| !matches!(it.says, Says::Adds { .. })) {
                names.remove(&*statement.name);
            }
            statements.for_each(|it| names.entry(&it.name).or_default().statements.push(it));
            surface.modules.insert(place, names);
        }
        surface
    }
}

impl<'a> Surface<'a> {
    /// The paths of the items of which this says something that `other` does not.
    pub fn not_in(&self, other: &Self) -> Vec<String> {
        let places = self.modules.par_iter().filter(|(place, _)| place.library != Some("shared"));
        let lost = places.flat_map_iter(|(&place, names)| {
            let is_lost = move |name: &&&str| {
                let [ours, theirs] = [self, other].map(|side| side.facts(place, name));
                ours.iter().any(|(fact, &targets)| {
                    !(targets - theirs.get(fact).copied().unwrap_or_default()).is_empty()
                })
            };
            let checked = place.is_checked.then_some("checked");
            names.keys().filter(is_lost).map(move |name| {
                let parts = [Some(place.release), place.library, checked, Some(*name)];
                Vec::from_iter(parts.into_iter().flatten()).join("::")
            })
        });
        lost.collect()
    }

    /// Each with the targets on which a program sees it.
    fn facts(&self, place: Place, name: &str) -> HashMap<&'a str, TargetSet> {
        let visible = match place.library {
            Some(library) => {
                let release = Place { library: None, is_checked: false, ..place };
                self.facts(release, library).into_values().flatten().collect()
            }
            None => TargetSet::ALL,
        };
        let mut facts = HashMap::new();
        self.gather(place, name, visible, MOST_HOPS, &mut facts);
        facts
    }

    fn gather(
        &self,
        place: Place,
        name: &str,
        on: TargetSet,
        hops: usize,
        facts: &mut HashMap<&'a str, TargetSet>,
    ) {
        let Some(entry) = self.modules.get(&place).and_then(|names| names.get(name)) else {
            return;
        };
        for statement in &entry.statements {
            let targets = statement.targets & on;
            let (said, through) = match &statement.says {
                Says::Uses { module, name } if hops > 0 => {
                    let library = module.as_deref().or(place.library);
                    self.gather(Place { library, ..place }, name, targets, hops - 1, facts);
                    continue;
                }
                Says::Defines(said) => (said, None),
                Says::Adds { facts, through } => (facts, through.as_deref()),
                _ => continue,
            };
            let given = through.into_iter().flat_map(|name| self.macros.given_by(name));
            let mut said = said.iter().map(String::as_str).chain(given).peekable();
            let twins = said.peek().map_or(&[][..], |_| &entry.shared_with);
            for fact in said.chain(twins.iter().copied()) {
                let known = facts.entry(fact).or_default();
                *known = *known | targets;
            }
        }
    }
}
