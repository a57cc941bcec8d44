//! Finds the functions whose structs changed size under one symbol.
//!
//! A program may meet the library of any release that shares its file name. Where that library
//! expects a struct of another size, a call would overrun memory, so the crate refuses it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;

use super::Input;
use crate::model::{Api, Item, MinorRelease, Release, Scope, ScopedType, Signature, Toolkit, Type};
use crate::project::annotations::Reasons;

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
        let found = of_api((toolkit, api), &peers, &input.annotations_of(library).resizable);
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
fn of_api(ours: Peer, peers: &[Peer], safe: &Reasons) -> BTreeMap<String, Guard> {
    let mut guards: BTreeMap<String, Guard> = BTreeMap::new();
    let release = |index: usize| peers[index].0.release;
    for index in (0..peers.len()).filter(|&index| release(index) != ours.0.release) {
        for (function, structs) in resized(ours, peers[index], safe) {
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
fn resized<'a>(
    ours: Peer<'a>,
    theirs: Peer<'a>,
    safe: &Reasons,
) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut functions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for target in ours.1.targets & theirs.1.targets {
        let [ours, theirs] = [ours, theirs].map(|(toolkit, api)| toolkit.scope(api, target));
        let mut walk = Walk { safe, seen: HashSet::new(), resized: vec![] };
        for (name, item) in ours.api.on(target) {
            // Under a new symbol, the library keeps the old one for the old struct.
            if let Item::Function(our) = item
                && let Some(Item::Function(their)) = theirs.item(name)
                && our.symbol == their.symbol
            {
                walk.signatures((ours, &our.signature), (theirs, &their.signature));
                if !walk.resized.is_empty() {
                    functions.entry(name).or_default().append(&mut walk.resized);
                    // What led to no change stays seen, so most structs are compared only once.
                    walk.seen.clear();
                }
            }
        }
    }
    functions
}

/// Follows two releases' types side by side, since a struct may be renamed as it grows.
struct Walk<'a, 'b> {
    safe: &'b Reasons,
    seen: HashSet<(&'a str, &'a str, Held)>,
    resized: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Held {
    /// In memory of its own, whose size the caller chose.
    Alone,
    /// Within another struct, whose size is the one that counts.
    Inside,
}

impl<'a> Walk<'a, '_> {
    fn signatures(&mut self, ours: (Scope<'a>, &'a Signature), theirs: (Scope<'a>, &'a Signature)) {
        let params = ours.1.params.iter().zip(&theirs.1.params).map(|(a, b)| (&a.ty, &b.ty));
        for (our, their) in params.chain([(&ours.1.returns, &theirs.1.returns)]) {
            self.types(ours.0.of(our), theirs.0.of(their), Held::Alone);
        }
    }

    fn types(&mut self, ours: ScopedType<'a>, theirs: ScopedType<'a>, held: Held) {
        if let Some((ours, theirs)) = ours.name().zip(theirs.name())
            && !self.seen.insert((ours, theirs, held))
        {
            return;
        }
        let (ours, theirs) = (ours.resolve(), theirs.resolve());
        match (ours.ty, theirs.ty) {
            (Type::Pointer(_, a), Type::Pointer(_, b)) => {
                self.types(ours.beside(a), theirs.beside(b), Held::Alone);
            }
            (Type::Array(a, _), Type::Array(b, _)) => {
                self.types(ours.beside(a), theirs.beside(b), held)
            }
            (Type::Callback(a), Type::Callback(b)) => {
                self.signatures((ours.scope, a), (theirs.scope, b))
            }
            _ => self.records(ours, theirs, held),
        }
    }

    fn records(&mut self, ours: ScopedType<'a>, theirs: ScopedType<'a>, held: Held) {
        let (Some(Item::Record(a)), Some(Item::Record(b))) = (ours.item(), theirs.item()) else {
            return;
        };
        let is_safe =
            ours.name().into_iter().chain(theirs.name()).any(|it| self.safe.contains_key(it));
        if held == Held::Alone && a.size != b.size && !is_safe {
            self.resized.extend(ours.name());
        }
        for our in &a.fields {
            if let Some(their) = b.fields.iter().find(|their| their.name == our.name) {
                self.types(ours.beside(&our.ty), theirs.beside(&their.ty), Held::Inside);
            }
        }
    }
}
