//! Reads and writes the lists of facts, one file for each library.
//!
//! A heading such as `[v13_0 v13_1 | . per_thread | all]` gives the releases, the library's modules
//! and the targets in which the lines below it hold, so that what they share is stored once.
//! [`crate::program`] has the kinds of line.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::TARGETS;

/// Stands for the library's own module, and for the release of what lies outside any.
pub const HERE: &str = ".";
/// Takes a library's place for the items at the crate's root.
pub const ROOT: &str = "root";

const BANNER: &str = "# Written by `cargo run --bin pin`. Do not edit.\n";

/// One thing that a program may rely on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    pub library: String,
    pub release: String,
    pub module: String,
    pub line: String,
}

/// The facts of each target.
pub type Pins = BTreeMap<&'static str, BTreeSet<Fact>>;

impl Fact {
    /// The module's path from the crate's root.
    pub fn place(&self) -> String {
        let parts = ["ctk_bindings", &self.release, &self.library, &self.module];
        parts.into_iter().filter(|part| ![HERE, ROOT].contains(part)).collect::<Vec<_>>().join("::")
    }

    /// Whether it is about the library, or uses one of its types.
    pub fn names(&self, library: &str) -> bool {
        let is_path = |(at, _)| self.line[at + library.len()..].starts_with("::");
        self.library == library || self.line.match_indices(library).any(is_path)
    }
}

pub fn read(folder: &Path, target: &str) -> Vec<Fact> {
    let mut facts = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "txt") {
            let library = path.file_stem().unwrap().to_str().unwrap();
            facts.extend(parse(library, &fs::read_to_string(&path).unwrap(), target));
        }
    }
    facts.sort();
    facts
}

fn parse(library: &str, text: &str, target: &str) -> Vec<Fact> {
    let (mut facts, mut places) = (Vec::new(), Vec::new());
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let lists: Vec<_> = heading.split(" | ").collect();
            let [releases, modules, targets] = lists[..] else { panic!("bad heading: {line}") };
            places.clear();
            if targets == "all" || targets.split(' ').any(|it| it == target) {
                let pairs = |release| modules.split(' ').map(move |module| (release, module));
                places.extend(releases.split(' ').flat_map(pairs));
            }
            continue;
        }
        facts.extend(places.iter().map(|&(release, module)| Fact {
            library: library.into(),
            release: release.into(),
            module: module.into(),
            line: line.into(),
        }));
    }
    facts
}

pub fn write(folder: &Path, pins: &Pins) {
    let each = pins.iter().flat_map(|(target, facts)| facts.iter().map(move |it| (it, *target)));
    let by_targets = group(each).into_iter().map(|(fact, targets)| {
        let targets = if targets.len() == TARGETS.len() { "all".into() } else { targets.join(" ") };
        ((&fact.library, &fact.line, &fact.module, targets), &*fact.release)
    });
    let by_releases =
        group(by_targets).into_iter().map(|((library, line, module, targets), releases)| {
            ((library, line, releases.join(" "), targets), &**module)
        });
    let by_modules =
        group(by_releases).into_iter().map(|((library, line, releases, targets), modules)| {
            ((library, format!("[{releases} | {} | {targets}]", modules.join(" "))), &**line)
        });
    let sections = group(by_modules).into_iter().map(|((library, heading), lines)| {
        (library, format!("\n{heading}\n{}\n", lines.join("\n")))
    });

    fs::create_dir_all(folder).unwrap();
    for (library, sections) in group(sections) {
        let text = BANNER.to_owned() + &sections.concat();
        fs::write(folder.join(format!("{library}.txt")), text).unwrap();
    }
}

fn group<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
