//! What every rule is given, and what it returns.

use std::collections::BTreeMap;

use serde::Serialize;

use super::modules::Choice;
use crate::compat::{Floor, Floors};
use crate::model::{Api, History, MinorRelease, Toolkit};
use crate::project::annotations::AnnotationSet;
use crate::project::manifest::Manifest;
use crate::reports::usage::{Mention, Usage};

pub struct Context<'a> {
    pub usage: &'a Usage,
    pub manifest: &'a Manifest,
    pub annotations: &'a AnnotationSet,
    pub history: &'a History<'a>,
    pub modules: &'a [Module],
    /// The value of `--ctk`.
    pub chosen: Option<MinorRelease>,
    /// The newest release that has a snapshot.
    pub newest: MinorRelease,
}

/// A module that the code may be written for.
pub struct Module {
    pub choice: Choice,
    /// What the loader allows, by library.
    pub floors: BTreeMap<String, Floors>,
}

/// What one name in the code requires of one library.
#[derive(Clone)]
pub struct Need<'a> {
    pub library: &'a str,
    pub kind: Kind,
    pub floor: Floor,
    pub mention: Mention,
    /// A sentence that gives the reason, where the kind alone does not.
    pub why: Option<String>,
    pub is_guess: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Function,
    Enumerator,
    Constant,
    Field,
    Module,
    /// What a library of the toolkit requires of the driver.
    Toolkit,
    /// A dependency that calls CUDA for the code.
    Crate,
    /// Compiled kernels that the code embeds.
    Image,
}

impl<'a> Need<'a> {
    pub fn new(library: &'a str, kind: Kind, floor: Floor, mention: Mention) -> Self {
        Self { library, kind, floor, mention, why: None, is_guess: false }
    }

    pub fn because(self, why: impl Into<String>) -> Self {
        Self { why: Some(why.into()), ..self }
    }

    pub fn guessed(self, why: impl Into<String>) -> Self {
        Self { is_guess: true, ..self.because(why) }
    }
}

pub fn exactly(release: MinorRelease) -> Floor {
    Floor { release, is_exact: true }
}

impl<'a> Context<'a> {
    /// The floor of something that the snapshots first have in `release`.
    pub fn dated(&self, library: &str, release: MinorRelease) -> Floor {
        Floor { release, is_exact: self.history.reaches_before(library, release) }
    }

    /// Whether the display driver installs the library.
    pub fn is_part_of_driver(&self, library: &str) -> bool {
        self.manifest.libraries[library].load.system
    }

    pub fn is_module(&self, api: &Api) -> bool {
        self.modules.iter().any(|module| module.choice.release == api.release.minor_release())
    }

    /// The library in the releases whose declarations the code may be compiled with: those of its
    /// modules, or the newest if it uses no module.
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
