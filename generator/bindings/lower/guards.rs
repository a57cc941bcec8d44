//! Finds the functions whose structs changed size under one symbol.
//!
//! A program may meet the library of any release that shares its file name. Where that library
//! expects a struct of another size, a call would overrun memory, so the crate refuses it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{Input, Mark};
use crate::compat::{Excuses, Passing, Reshaped};
use crate::model::{Api, Release, Toolkit};

/// The releases whose library a function may call, or the versions of one that cannot tell its
/// release. An open end is as far as the snapshots tell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guard {
    pub from: Option<Mark>,
    pub before: Option<Mark>,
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
pub type Peer<'a> = (&'a Toolkit, &'a Api);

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
    let mut guards = Guards::default();
    for (toolkit, api) in input.toolkits.iter().filter_map(|it| Some((it, it.api(library)?))) {
        let (found, unguarded) = of_api(input, (toolkit, api));
        guards.by_api.insert((library.to_owned(), api.release), found);
        if !unguarded.is_empty() {
            guards.warnings.push(format!(
                "{library} {}: the structs of {} have another size in another release, and calls \
                 are not guarded; set `load.release` in the manifest, or `load.version` and \
                 `load.version_macros` if the library's own version tells the two apart",
                api.release,
                Vec::from_iter(unguarded).join(", ")
            ));
        }
        if input.is_independent(library) && input.own_major(library, api.release.major).is_none() {
            guards.warnings.push(format!(
                "{library} {}: a file of any major version will be loaded; check that the headers \
                 define `load.version_macros`, and use one major version in all of CUDA {}",
                api.release, api.release.major
            ));
        }
    }
    guards
}

/// Where a loaded library of this release would say that it stands, if it would.
pub(super) fn mark(input: &Input, (toolkit, api): Peer) -> Option<Mark> {
    let load = &input.manifest.libraries[&api.library].load;
    match (&load.release, &load.version) {
        (Some(_), _) => Some(Mark::Release(api.release.minor_release())),
        (None, Some(_)) => input.version(toolkit, &api.library).map(Mark::Version),
        (None, None) => None,
    }
}

/// The others that the loader would accept in place of `ours`, and `ours`, oldest release first.
pub(super) fn peers<'a>(input: &Input<'a>, (toolkit, api): Peer) -> Vec<Peer<'a>> {
    let library = &api.library;
    let own_major = |toolkit| input.version(toolkit, library).map(|version| version.major);
    let may_meet = |(other, _): &Peer<'a>| match input.is_independent(library) {
        true => own_major(other) == own_major(toolkit),
        // The loader keeps the majors of a toolkit's library apart, but one driver serves them all.
        false => {
            input.manifest.libraries[library].load.system
                || other.release.major == api.release.major
        }
    };
    input.history.of(library).filter(may_meet).collect()
}

/// The guards, and the functions that need one and can have none.
fn of_api<'a>(input: &Input<'a>, ours: Peer<'a>) -> (BTreeMap<String, Guard>, BTreeSet<&'a str>) {
    let (mut guards, mut unguarded) = (BTreeMap::<String, Guard>::new(), BTreeSet::new());
    let (peers, our_mark) = (peers(input, ours), mark(input, ours));
    for (index, &peer) in peers.iter().enumerate() {
        let their_mark = mark(input, peer);
        let is_same_version = input.is_independent(&ours.1.library) && their_mark == our_mark;
        if peer.0.release == ours.0.release || (is_same_version && our_mark.is_some()) {
            continue;
        }
        for (function, structs) in resized(input, ours, peer) {
            let Some((us, them)) = our_mark.zip(their_mark).filter(|(us, them)| us != them) else {
                unguarded.insert(function);
                continue;
            };
            let guard = guards.entry(function.to_owned()).or_default();
            guard.structs.extend(structs.into_iter().map(str::to_owned));
            match them {
                _ if them > us => guard.before = Some(guard.before.unwrap_or(them).min(them)),
                Mark::Release(_) => guard.from = mark(input, peers[index + 1]),
                // Most versions have no snapshot, and only what is known to differ is refused.
                Mark::Version(it) => {
                    let next = Release { patch: it.patch.saturating_add(1), ..it };
                    guard.from = guard.from.max(Some(Mark::Version(next)));
                }
            }
        }
    }
    (guards, unguarded)
}

/// The functions of `ours` that pass `theirs` a struct of another size, each with those structs.
fn resized<'a>(input: &Input, ours: Peer<'a>, theirs: Peer<'a>) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut functions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for target in ours.1.targets & theirs.1.targets {
        let [ours, theirs] = [ours, theirs].map(|(toolkit, api)| toolkit.scope(api, target));
        for Reshaped { names, overruns, .. } in Passing::between(ours, theirs).reshaped() {
            // An independent library's version says nothing of the toolkit's structs.
            let is_foreign =
                names.library != ours.api.library && input.is_independent(&ours.api.library);
            if !is_foreign && !input.is_resizable(&ours.api.library, names) {
                overruns
                    .into_iter()
                    .for_each(|it| functions.entry(it).or_default().push(names.ours));
            }
        }
    }
    functions
}
