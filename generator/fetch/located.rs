//! What fetch hands to parse: where each library's headers are, and which libraries have none.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use crate::common::progress;
use crate::model::{Release, Target, TargetSet};
use crate::project::manifest::Manifest;

/// The headers of one release.
#[derive(Debug)]
pub struct HeaderSet {
    /// How the user knows them: by the release, or by the folder.
    pub origin: String,
    pub release: Release,
    /// In the manifest's order of libraries, then by target.
    pub located: Vec<Located>,
    pub left_out: LeftOut,
    pub(super) is_installed: bool,
    pub(super) missing: Vec<Missing>,
}

/// A required header that was not found.
#[derive(Debug)]
pub(super) struct Missing {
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
    /// An empty set, for the toolkit in `folder` or else for wheels.
    pub(super) fn new(release: Release, folder: Option<&Path>) -> Self {
        Self {
            origin: folder.map_or_else(|| release.to_string(), |it| it.display().to_string()),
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

    /// Adds the library if its headers are there and the libraries that it needs were added.
    pub(super) fn offer(&mut self, manifest: &Manifest, mut located: Located) {
        located.include_dirs.splice(..0, manifest.header_folders(&located.library));
        let Located { library: name, target, include_dirs } = &located;
        let library = &manifest.libraries[name];
        let is_there = |header: &str| include_dirs.iter().any(|dir| dir.join(header).is_file());
        if let Some(header) = library.headers.required.iter().find(|header| !is_there(header)) {
            self.left_out.add(name, &format!("{header} was not found"), *target);
            self.missing.push(Missing {
                library: name.clone(),
                target: *target,
                header: header.clone(),
            });
        } else if let Some(needed) =
            library.needs.iter().find(|needed| self.include_dirs(needed, *target).is_none())
        {
            self.left_out.add(name, &format!("it needs {needed}"), *target);
        } else {
            self.located.push(located);
        }
    }

    /// Names what is left out, which is an error if it is everything.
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

    /// One sentence for each thing that was left out.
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

/// The reason to leave out a library that does not exist on the target's system.
pub(super) fn no_build_for(target: Target) -> String {
    format!("it has no {:?} build", target.os())
}

/// What is left out and why, with the targets on which that is so.
#[derive(Debug, Default)]
pub struct LeftOut(IndexMap<(String, String), TargetSet>);

impl LeftOut {
    pub(super) fn add(&mut self, what: &str, why: &str, target: Target) {
        let targets = self.0.entry((what.to_owned(), why.to_owned())).or_default();
        *targets = *targets | target.into();
    }
}
