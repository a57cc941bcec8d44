//! Releases in, the functions whose structs changed size under one symbol out.
//!
//! A program may meet the library of any release that shares its file name. Where that library
//! expects a struct of another size, a call would overrun memory, so the crate refuses it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use rayon::prelude::*;

use super::{Input, Module};
use crate::annotations::Reasons;
use crate::model::{Api, Item, Line, Release, Signature, Target, Type};

/// The releases whose library a function may call. An open end is as far as the snapshots tell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guard {
    pub from: Option<Line>,
    pub before: Option<Line>,
    /// The structs that have another size outside those releases.
    pub structs: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub struct Guards {
    /// By library and release, then by function.
    pub by_api: BTreeMap<(String, Release), BTreeMap<String, Guard>>,
    pub warnings: Vec<String>,
}

impl Guards {
    pub fn derive(input: &Input) -> Result<Self> {
        let libraries: Vec<_> = input.manifest.libraries.keys().collect();
        let each: Vec<_> = libraries.par_iter().map(|name| of_library(input, name)).collect();
        let mut all = Self::default();
        for guards in each {
            let guards = guards?;
            all.by_api.extend(guards.by_api);
            all.warnings.extend(guards.warnings);
        }
        Ok(all)
    }

    /// A function is shared only between releases with equal structs, so one guard serves them all.
    pub(super) fn fill(&self, release: Release, module: &mut Module) {
        let guards = self.by_api.get(&(module.library.clone(), release));
        for (function, guard) in guards.into_iter().flatten() {
            if let Some(definition) = module.definitions.get_mut(function) {
                definition.guard = Some(guard.clone());
            }
        }
    }
}

fn of_library(input: &Input, library: &str) -> Result<Guards> {
    let load = &input.manifest.libraries[library].load;
    let rendered: Vec<&Api> = input.toolkits.iter().filter_map(|t| t.api(library)).collect();
    // The loader keeps the majors of a toolkit's library apart, but one driver serves them all.
    let may_meet = |a: Release, b: Release| load.system || a.major == b.major;

    let mut others = input.history.releases();
    others.retain(|&other| {
        rendered.iter().any(|api| may_meet(api.release, other))
            && rendered.iter().all(|api| api.release.line() != other.line())
    });
    let others = others.par_iter().map(|&release| input.history.signatures(release, library));
    let others: Vec<Option<Api>> = others.collect::<Result<_>>()?;
    let mut known: Vec<&Api> = others.iter().flatten().chain(rendered.iter().copied()).collect();
    known.sort_by_key(|api| api.release);

    let none = Reasons::new();
    let safe = input.annotations.get(library).map_or(&none, |notes| &notes.resizable);
    let mut guards = Guards::default();
    for api in rendered {
        let mut peers = known.clone();
        peers.retain(|peer| may_meet(api.release, peer.release));
        let found = of_api(api, &peers, safe);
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
    Ok(guards)
}

/// `peers` are in order, and include `api`.
fn of_api(api: &Api, peers: &[&Api], safe: &Reasons) -> BTreeMap<String, Guard> {
    let mut guards: BTreeMap<String, Guard> = BTreeMap::new();
    for (index, peer) in peers.iter().enumerate().filter(|(_, p)| p.release != api.release) {
        for (function, structs) in resized(api, peer, safe) {
            let guard = guards.entry(function.to_owned()).or_default();
            guard.structs.extend(structs.into_iter().map(str::to_owned));
            if peer.release < api.release {
                guard.from = Some(peers[index + 1].release.line());
            } else {
                guard.before.get_or_insert(peer.release.line());
            }
        }
    }
    guards
}

/// The functions of `ours` that pass `theirs` a struct of another size, each with those structs.
fn resized<'a>(ours: &'a Api, theirs: &'a Api, safe: &Reasons) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut functions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for target in ours.targets & theirs.targets {
        let mut walk = Walk { ours, theirs, target, safe, seen: HashSet::new(), resized: vec![] };
        for (name, item) in ours.on(target) {
            // Under a new symbol, the library keeps the old one for the old struct.
            if let Item::Function(our) = item
                && let Some(Item::Function(their)) = theirs.get(name, target)
                && our.symbol == their.symbol
            {
                walk.signatures(&our.signature, &their.signature);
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
    ours: &'a Api,
    theirs: &'a Api,
    target: Target,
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
    fn signatures(&mut self, ours: &'a Signature, theirs: &'a Signature) {
        for (our, their) in ours.params.iter().zip(&theirs.params) {
            self.types(&our.ty, &their.ty, Held::Alone);
        }
        self.types(&ours.returns, &theirs.returns, Held::Alone);
    }

    fn types(&mut self, ours: &'a Type, theirs: &'a Type, held: Held) {
        if let (Type::Named(ours), Type::Named(theirs)) = (ours, theirs)
            && !self.seen.insert((ours, theirs, held))
        {
            return;
        }
        match (resolve(self.ours, self.target, ours), resolve(self.theirs, self.target, theirs)) {
            (Type::Pointer(_, ours), Type::Pointer(_, theirs)) => {
                self.types(ours, theirs, Held::Alone);
            }
            (Type::Array(ours, _), Type::Array(theirs, _)) => self.types(ours, theirs, held),
            (Type::Callback(ours), Type::Callback(theirs)) => self.signatures(ours, theirs),
            (Type::Named(ours), Type::Named(theirs)) => self.records(ours, theirs, held),
            _ => {}
        }
    }

    fn records(&mut self, our_name: &'a str, their_name: &'a str, held: Held) {
        let (Some(Item::Record(ours)), Some(Item::Record(theirs))) =
            (self.ours.get(our_name, self.target), self.theirs.get(their_name, self.target))
        else {
            return;
        };
        let is_safe = self.safe.contains_key(our_name) || self.safe.contains_key(their_name);
        if held == Held::Alone && ours.size != theirs.size && !is_safe {
            self.resized.push(our_name);
        }
        for our in &ours.fields {
            if let Some(their) = theirs.fields.iter().find(|their| their.name == our.name) {
                self.types(&our.ty, &their.ty, Held::Inside);
            }
        }
    }
}

/// The type behind any typedefs.
fn resolve<'a>(api: &'a Api, target: Target, mut ty: &'a Type) -> &'a Type {
    // The bound is for a damaged snapshot, whose typedefs may form a ring.
    for _ in 0..crate::snapshot::MAX_NESTING {
        let Type::Named(name) = ty else { break };
        let Some(Item::Typedef(inner)) = api.get(name, target) else { break };
        ty = inner;
    }
    ty
}
