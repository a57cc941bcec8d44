//! The result of fetching: where each library's headers are, and which libraries are left out.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use crate::common::progress;
use crate::model::{Release, Target, TargetSet};
use crate::project::manifest::Manifest;

/// The headers of one release.
#[derive(Debug)]
pub struct HeaderSet {
    /// The name to use in messages: the release, or the folder of an installed toolkit.
    pub origin: String,
    pub release: Release,
    /// Sorted by the manifest's order of libraries, and then by target.
    pub located: Vec<Located>,
    pub left_out: LeftOut,
    pub(super) is_installed: bool,
    pub(super) missing: Vec<MissingHeader>,
}

/// A required header that was not found.
#[derive(Debug)]
pub(super) struct MissingHeader {
    pub library: String,
    pub target: Target,
    pub header: String,
}

#[derive(Debug)]
pub struct Located {
    pub library: String,
    pub target: Target,
    pub include_dirs: Vec<PathBuf>,
}

impl HeaderSet {
    /// An empty set. `folder` is the installed toolkit, or `None` if the headers come from wheels.
    pub(super) fn new(release: Release, folder: Option<&Path>) -> Self {
        Self {
            origin: folder.map_or_else(|| release.to_string(), |path| path.display().to_string()),
            release,
            located: Vec::new(),
            left_out: LeftOut::default(),
            is_installed: folder.is_some(),
            missing: Vec::new(),
        }
    }

    pub fn include_dirs(&self, library: &str, target: Target) -> Option<&[PathBuf]> {
        let found =
            self.located.iter().find(|found| found.library == library && found.target == target);
        found.map(|found| found.include_dirs.as_slice())
    }

    /// Adds the library if its required headers exist and its dependencies have been added.
    /// Otherwise, records why it is left out.
    pub(super) fn add_if_complete(&mut self, manifest: &Manifest, mut located: Located) {
        located.include_dirs.splice(..0, manifest.header_folders(&located.library));
        let Located { library: name, target, include_dirs } = &located;
        let library = &manifest.libraries[name];
        let is_there = |header: &str| include_dirs.iter().any(|dir| dir.join(header).is_file());
        if let Some(header) = library.headers.required.iter().find(|header| !is_there(header)) {
            self.left_out.add(name, &format!("{header} was not found"), *target);
            let (library, header) = (name.clone(), header.clone());
            self.missing.push(MissingHeader { library, target: *target, header });
        } else if let Some(needed) =
            library.needs.iter().find(|needed| self.include_dirs(needed, *target).is_none())
        {
            self.left_out.add(name, &format!("it needs {needed}"), *target);
        } else {
            self.located.push(located);
        }
    }

    /// Prints a note for everything that is left out. Fails if no library remains.
    pub fn report_omissions(&self) -> Result<()> {
        let (origin, omissions) = (&self.origin, self.omissions());
        ensure!(
            !self.located.is_empty(),
            "{origin} has none of the libraries for the targets chosen; change --lib or --target{}",
            omissions.iter().map(|omission| format!("\n    {omission}")).collect::<String>()
        );
        omissions.iter().for_each(|omission| progress::note(format_args!("{origin}: {omission}")));
        Ok(())
    }

    /// One sentence for each library or component that was left out, with the reason.
    pub fn omissions(&self) -> Vec<String> {
        let present: TargetSet = self.located.iter().map(|located| located.target).collect();
        let sentence = |((what, why), &targets): (&(String, String), &TargetSet)| {
            if (present - targets).is_empty() {
                return format!("{what} is left out: {why}");
            }
            let targets = progress::list(targets.into_iter().map(Target::short_name));
            format!("{what} is left out on {targets}: {why}")
        };
        self.left_out.0.iter().map(sentence).collect()
    }
}

/// The reason given for a library that does not exist for the target's operating system.
pub(super) fn no_build_for(target: Target) -> String {
    format!("it has no {:?} build", target.os())
}

/// The targets on which a library or component is left out, keyed by its name and the reason.
#[derive(Debug, Default)]
pub struct LeftOut(IndexMap<(String, String), TargetSet>);

impl LeftOut {
    pub(super) fn add(&mut self, what: &str, why: &str, target: Target) {
        let targets = self.0.entry((what.to_owned(), why.to_owned())).or_default();
        *targets = *targets | target.into();
    }
}
