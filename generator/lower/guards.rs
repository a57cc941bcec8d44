//! Finds the functions whose structs changed size under one symbol.
//!
//! A program may meet the library of any release that shares its file name. Where that library
//! expects a struct of another size, a call would overrun memory, so the crate refuses it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Input;
use crate::model::{Api, MinorRelease, Passing, Release, Reshaped, Toolkit};

/// The releases whose library a function may call. An open end is as far as the snapshots tell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guard {
    pub from: Option<MinorRelease>,
    pub before: Option<MinorRelease>,
    /// The structs that have another size outside those releases.
    pub structs: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub struct Guards {
    /// By library and release, then by function.
    pub by_api: BTreeMap<(String, Release), BTreeMap<String, Guard>>,
    pub warnings: Vec<String>,
}

/// One library in one release.
type Peer<'a> = (&'a Toolkit, &'a Api);

impl Guards {
    pub fn derive(input: &Input) -> Self {
        let libraries: Vec<_> = input.libraries().collect();
        let each: Vec<_> = libraries.par_iter().map(|name| of_library(input, name)).collect();
        let mut all = Self::default();
        for guards in each {
            all.by_api.extend(guards.by_api);
            all.warnings.extend(guards.warnings);
        }
        all
    }

    pub fn of(&self, api: &Api, function: &str) -> Option<&Guard> {
        self.by_api.get(&(api.library.clone(), api.release))?.get(function)
    }
}

fn of_library(input: &Input, library: &str) -> Guards {
    let load = &input.manifest.libraries[library].load;
    let mut guards = Guards::default();
    for (toolkit, api) in input.toolkits.iter().filter_map(|it| Some((it, it.api(library)?))) {
        // The loader keeps the majors of a toolkit's library apart, but one driver serves them all.
        let may_meet = |(_, peer): &Peer| load.system || peer.release.major == api.release.major;
        let peers: Vec<Peer> = input.history.of(library).filter(may_meet).collect();
        let found = of_api(input, (toolkit, api), &peers);
        if load.release.is_some() {
            guards.by_api.insert((library.to_owned(), api.release), found);
        } else if !found.is_empty() {
            guards.warnings.push(format!(
                "{library} {}: the structs of {} have another size in another release, and calls \
                 are not guarded; set `load.release` in the manifest",
                api.release,
                Vec::from_iter(found.into_keys()).join(", ")
            ));
        }
    }
    guards
}

/// `peers` are in order, and include `ours`.
fn of_api(input: &Input, ours: Peer, peers: &[Peer]) -> BTreeMap<String, Guard> {
    let mut guards: BTreeMap<String, Guard> = BTreeMap::new();
    let release = |index: usize| peers[index].0.release;
    for index in (0..peers.len()).filter(|&index| release(index) != ours.0.release) {
        for (function, structs) in resized(input, ours, peers[index]) {
            let guard = guards.entry(function.to_owned()).or_default();
            guard.structs.extend(structs.into_iter().map(str::to_owned));
            if release(index) < ours.0.release {
                guard.from = Some(release(index + 1).minor_release());
            } else {
                guard.before.get_or_insert(release(index).minor_release());
            }
        }
    }
    guards
}

/// The functions of `ours` that pass `theirs` a struct of another size, each with those structs.
fn resized<'a>(input: &Input, ours: Peer<'a>, theirs: Peer<'a>) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut functions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for target in ours.1.targets & theirs.1.targets {
        let [ours, theirs] = [ours, theirs].map(|(toolkit, api)| toolkit.scope(api, target));
        for Reshaped { names, overruns, .. } in Passing::between(ours, theirs).reshaped() {
            let excuses = |library| {
                input.annotations_of(library).why_resizable([names.ours, names.theirs]).is_some()
            };
            if !excuses(&ours.api.library) && !excuses(names.library) {
                overruns
                    .into_iter()
                    .for_each(|it| functions.entry(it).or_default().push(names.ours));
            }
        }
    }
    functions
}
