//! The inputs of `codegen min-version`, and the type for one version requirement of the user's
//! code.

use std::collections::BTreeMap;

use serde::Serialize;

use super::modules::ModuleChoice;
use crate::compat::{Caller, Catalog, LibraryRelease, MinVersion, MinVersions};
use crate::model::{Api, History, Item, MinorRelease, Toolkit};
use crate::project::annotations::AnnotationSet;
use crate::project::manifest::Manifest;
use crate::reports::usage::{Mention, Usage};

pub struct Evidence<'a> {
    pub usage: &'a Usage,
    pub manifest: &'a Manifest,
    pub annotations: &'a AnnotationSet,
    pub history: &'a History<'a>,
    pub modules: &'a [UsedModule],
    /// The value of `--ctk`.
    pub chosen: Option<MinorRelease>,
    /// The newest release that has a snapshot.
    pub newest: MinorRelease,
}

/// A release module, such as `v13_3`, that the user's code may be written for.
pub struct UsedModule {
    pub choice: ModuleChoice,
    /// The oldest versions that the release module accepts, by library.
    pub min_versions: BTreeMap<String, MinVersions>,
}

impl UsedModule {
    pub fn new(choice: ModuleChoice, toolkit: &Toolkit, catalog: &Catalog, usage: &Usage) -> Self {
        let toolkit = &used_part(toolkit, usage);
        let min_versions = toolkit.apis.iter().map(|api| {
            let caller = Caller { catalog, own: LibraryRelease { toolkit, api } };
            (api.library.clone(), MinVersions::new(caller))
        });
        Self { choice, min_versions: min_versions.collect() }
    }
}

/// A copy of the release with only the functions that the code uses, and only as many targets as
/// it takes to declare them all. Checking that copy is much faster than checking the whole release.
fn used_part(toolkit: &Toolkit, usage: &Usage) -> Toolkit {
    let mut part = toolkit.clone();
    for api in &mut part.apis {
        let is_function = |item: &Item| matches!(item, Item::Function(_));
        api.items.retain(|name, variants| {
            !variants.values().any(is_function) || usage.function(name).is_some()
        });
        let functions = api.items.values().filter(|variants| variants.values().any(is_function));
        api.targets = functions.filter_map(|variants| variants.targets().first()).collect();
    }
    part
}

/// What one name in the user's code requires of one library.
#[derive(Clone)]
pub struct Requirement<'a> {
    pub library: &'a str,
    pub kind: Cause,
    pub version: MinVersion,
    pub mention: Mention,
    /// A sentence that explains the requirement, if its kind is not explanation enough.
    pub why: Option<String>,
    pub is_guess: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Function,
    Enumerator,
    Constant,
    Field,
    Module,
    /// A toolkit library, which needs a driver of its own major release.
    Toolkit,
    /// A crate, such as cudarc, that calls CUDA for the user's code.
    Crate,
    /// Compiled kernels that the code embeds.
    Image,
}

impl<'a> Requirement<'a> {
    pub fn new(library: &'a str, kind: Cause, version: MinVersion, mention: Mention) -> Self {
        Self { library, kind, version, mention, why: None, is_guess: false }
    }

    pub fn because(self, why: impl Into<String>) -> Self {
        Self { why: Some(why.into()), ..self }
    }

    pub fn guessed(self, why: impl Into<String>) -> Self {
        Self { is_guess: true, ..self.because(why) }
    }
}

pub fn exactly(release: MinorRelease) -> MinVersion {
    MinVersion { release, is_exact: true }
}

impl<'a> Evidence<'a> {
    /// The minimum version of a declaration that first appears in the snapshot of `release`.
    pub fn first_seen_in(&self, library: &str, release: MinorRelease) -> MinVersion {
        MinVersion { release, is_exact: self.history.reaches_before(library, release) }
    }

    /// Whether the display driver installs the library.
    pub fn is_part_of_driver(&self, library: &str) -> bool {
        self.manifest.libraries[library].load.system
    }

    pub fn is_module(&self, api: &Api) -> bool {
        self.modules.iter().any(|module| module.choice.release == api.release.minor_release())
    }

    /// The releases of the library that the code may be compiled against: those of the release
    /// modules that it uses, or the newest if it uses none.
    pub fn compiled_with(&self, library: &str) -> Vec<(&'a Toolkit, &'a Api)> {
        let all = || self.history.of(library);
        let of_modules = Vec::from_iter(all().filter(|(_, api)| self.is_module(api)));
        if of_modules.is_empty() { Vec::from_iter(all().last()) } else { of_modules }
    }

    /// The library in the releases before that of `api`, newest first.
    pub fn before(&self, api: &Api) -> Vec<(&'a Toolkit, &'a Api)> {
        let older = self.history.of(&api.library).filter(|(_, other)| other.release < api.release);
        Vec::from_iter(older).into_iter().rev().collect()
    }
}
