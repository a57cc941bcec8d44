//! Explains a function, type or constant: its definition, its first release and each change since.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::definition::{self, family};
use crate::model::{Api, History, Item, MinorRelease, Release, TargetSet, Toolkit};
use crate::project::annotations::AnnotationSet;
use crate::reports::diff::{Change, Diff, Facts, Kind, Row, Verb, rows};
use crate::reports::text::{self, printable};
use crate::reports::usage::c_names;

/// The declarations that match the name that the user typed, by library.
pub struct Subjects<'a> {
    /// The names of items and of enumerators.
    by_library: IndexMap<&'a str, IndexSet<&'a str>>,
}

#[derive(Serialize)]
struct Page<'a> {
    library: &'a str,
    name: String,
    summary: Option<&'a String>,
    definition: Vec<String>,
    /// Sentences on the releases that added and removed the declaration.
    dates: Vec<String>,
    changes: Vec<(Release, Vec<Row>)>,
}

impl<'a> Subjects<'a> {
    /// Finds the declarations whose name, tag or symbol satisfies `is_meant`, in the order of
    /// `libraries`.
    pub fn find(
        toolkits: &'a [Toolkit],
        libraries: &[&str],
        is_meant: impl Fn(&str) -> bool,
    ) -> Self {
        let mut by_library: IndexMap<_, IndexSet<_>> = IndexMap::new();
        for api in libraries.iter().flat_map(|name| toolkits.iter().filter_map(|it| it.api(name))) {
            for meant in c_names(api).filter(|it| is_meant(it.text)) {
                by_library.entry(api.library.as_str()).or_default().insert(meant.subject());
            }
        }
        Self { by_library }
    }

    pub fn libraries(&self) -> Vec<&'a str> {
        self.by_library.keys().copied().collect()
    }

    /// Copies of the toolkits with only the items that share a name, a tag or a symbol with a
    /// matched declaration in any release. That is enough to show a rename, and far quicker to
    /// compare than whole libraries.
    fn narrow(&self, toolkits: &[Toolkit]) -> Vec<Toolkit> {
        let mut narrowed = Vec::from_iter(toolkits.iter().map(|it| Toolkit::empty(it.release)));
        for (library, subjects) in &self.by_library {
            let all = toolkits.iter().filter_map(|toolkit| toolkit.api(library)).flat_map(c_names);
            let own = all.filter(|spelling| subjects.contains(spelling.subject()));
            let words =
                BTreeSet::from_iter(own.flat_map(|spelling| [spelling.text, spelling.name]));
            for (whole, part) in toolkits.iter().zip(&mut narrowed) {
                let Some(api) = whole.api(library) else { continue };
                let related = c_names(api).filter(|spelling| words.contains(spelling.text));
                let kept =
                    BTreeSet::from_iter(related.flat_map(|spelling| family(api, spelling.name)));
                let items = kept.into_iter().filter_map(|name| api.items.get_key_value(name));
                let items = items.map(|(name, item)| (name.clone(), item.clone())).collect();
                part.apis.push(Api { items, library: api.library.clone(), ..*api });
            }
        }
        narrowed
    }

    /// The text to print. Each definition is from the newest release that has the declaration,
    /// among `chosen` unless that is empty. If `typed` is an older symbol, the definition is from
    /// the newest release that uses this symbol.
    pub fn explain(
        &self,
        typed: &str,
        toolkits: &[Toolkit],
        chosen: &[Release],
        annotations: &AnnotationSet,
    ) -> Result<String> {
        let toolkits = self.narrow(toolkits);
        let (history, mut pages, mut elsewhere) = (History::new(&toolkits), Vec::new(), None);
        for (&library, subjects) in &self.by_library {
            for &name in subjects {
                let has = |api: &Api| c_names(api).any(|it| it.subject() == name);
                let having = Vec::from_iter(history.of(library).filter(|(_, api)| has(api)));
                let mut dates = Vec::from_iter(lifetime(&history, name, &having));
                let is_chosen =
                    |it: &&(_, &Api)| chosen.is_empty() || chosen.contains(&it.1.release);
                let has_spelling = |(_, api): &&(_, &Api)| {
                    c_names(api).any(|spelling| spelling.text.eq_ignore_ascii_case(typed))
                };
                let spelled = having.iter().filter(is_chosen).rfind(has_spelling);
                let Some(&(toolkit, api)) = spelled.or(having.iter().rfind(is_chosen)) else {
                    elsewhere.get_or_insert((printable(name), dates.join(" ")));
                    continue;
                };
                dates.splice(..0, symbols(&history, api, name));
                pages.push(Page {
                    library,
                    name: printable(name),
                    summary: annotations[library].summaries.get(name),
                    definition: definition::lines(toolkit, api, name)
                        .iter()
                        .map(|it| printable(it))
                        .collect(),
                    dates,
                    changes: changes(&history, having[0].1, name, annotations),
                });
            }
        }
        if let Some((name, dates)) = elsewhere.filter(|_| pages.is_empty()) {
            bail!(
                "{name} is not in the chosen releases; choose another release, or none to search all. {dates}"
            );
        }
        text::render("explain-name.txt", &IndexMap::<_, _>::from([("pages", pages)]))
    }
}

fn since(history: &History, library: &str, release: MinorRelease) -> String {
    let earlier = if history.reaches_before(library, release) { "" } else { " or earlier" };
    format!("{release}{earlier}")
}

fn lifetime(history: &History, name: &str, having: &[(&Toolkit, &Api)]) -> Option<String> {
    let (first, last) = (having.first()?.1, having.last()?.1);
    // The headers may state that a function is older than every snapshot, and an enumerator may
    // have become a macro.
    let release = first.release.minor_release();
    let release = history.since(&first.library, name).map_or(release, |it| it.min(release));
    let gone = history.of(&first.library).find(|(_, api)| api.release > last.release);
    let gone = gone.map(|(_, api)| format!("; gone in {}", api.release.minor_release()));
    Some(format!("Since {}{}.", since(history, &first.library, release), gone.unwrap_or_default()))
}

/// A sentence for each symbol of a function that is not simply its name.
fn symbols(history: &History, api: &Api, name: &str) -> Vec<String> {
    let Some(Item::Function(function)) = api.items.get(name).and_then(|it| it.first()) else {
        return Vec::new();
    };
    let each = function.symbols().zip(["Links", "In per-thread mode, links"]);
    let sentence = |(symbol, start)| {
        let first = since(history, &api.library, history.symbol_since(&api.library, symbol)?);
        Some(format!("{start} {}, a symbol since {first}.", printable(symbol)))
    };
    each.filter(|(symbol, _)| *symbol != name).filter_map(sentence).collect()
}

/// How the declaration changed in each release. Severities are left out, because they depend on
/// items that `narrow` has dropped.
fn changes(
    history: &History,
    first: &Api,
    name: &str,
    annotations: &AnnotationSet,
) -> Vec<(Release, Vec<Row>)> {
    let all = Vec::from_iter(history.of(&first.library));
    let mut steps = Vec::new();
    for (&(old, before), &(new, after)) in all.iter().zip(&all[1..]) {
        if before.items == after.items {
            continue;
        }
        let names = &family(before, name) | &family(after, name);
        let is_about = |it: &Facts| {
            names.contains(it.owner().1) || (it.name == name && it.owner().0 != Kind::Record)
        };
        let only = std::slice::from_ref(&first.library);
        let mut changes = Diff::of(old, new, only, TargetSet::ALL, annotations).changes;
        changes.retain(|change| change.sides().any(is_about));
        // `dates` already says when the declaration was added. An added or removed enum needs no
        // list of values.
        let is_whole =
            |it: &Change| it.subject.name == name && matches!(it.verb, Verb::Added | Verb::Removed);
        if changes.iter().any(is_whole) {
            changes.retain(|it| is_whole(it) && after.release != first.release);
        }
        steps.extend((!changes.is_empty()).then(|| (after.release, rows(&changes))));
    }
    steps
}
