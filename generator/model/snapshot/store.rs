//! Knows where the snapshots are, and reads one only when it is asked for.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::envelope::{Envelope, Origin};
use super::read::{self, Notes};
use crate::common::{embedded, files};
use crate::model::{Api, Release, Toolkit};

#[derive(Default)]
pub struct Store {
    /// By release and library, the folder that has the file. `None` is the built-in one.
    pub files: BTreeMap<(Release, String), Option<PathBuf>>,
}

impl Store {
    pub fn built_in() -> Self {
        let files = embedded::files(&embedded::SNAPSHOTS).into_iter();
        Self { files: files.filter_map(|file| Some((key(file.path())?, None))).collect() }
    }

    /// Those in a project's `generated/api`, which need not exist.
    pub fn in_folder(folder: &Path) -> Self {
        let found = WalkDir::new(folder).follow_links(true).min_depth(2).max_depth(2);
        let keys = found.into_iter().flatten().filter_map(|file| key(file.path()));
        Self { files: keys.map(|key| (key, Some(folder.to_owned()))).collect() }
    }

    /// Oldest first.
    pub fn releases(&self) -> Vec<Release> {
        let mut releases: Vec<Release> = self.files.keys().map(|(release, _)| *release).collect();
        releases.dedup();
        releases
    }

    pub fn has(&self, library: &str) -> bool {
        self.files.keys().any(|(_, held)| held == library)
    }

    /// Those of `libraries` that the release has, in the order given.
    pub fn toolkit(&self, release: Release, libraries: &[&str]) -> Result<Toolkit> {
        self.gather(release, libraries, |_, envelope| read::whole(envelope, Notes::Read))
    }

    /// Like [`Self::toolkit`], without the notes that feed the documentation.
    pub fn declarations(&self, release: Release, libraries: &[&str]) -> Result<Toolkit> {
        self.gather(release, libraries, |_, envelope| read::whole(envelope, Notes::Skip))
    }

    /// The [`Self::declarations`] of each release that is wanted, oldest first.
    pub fn declarations_where(
        &self,
        libraries: &[&str],
        is_wanted: impl Fn(Release) -> bool + Sync,
    ) -> Result<Vec<Toolkit>> {
        let wanted = self.releases().into_par_iter().filter(|release| is_wanted(*release));
        let each = wanted.map(|release| self.declarations(release, libraries));
        each.collect::<Vec<_>>().into_iter().collect()
    }

    /// Like [`Self::toolkit`], with one enum of each library and nothing else, which is far quicker.
    pub fn enums(&self, release: Release, enums: &[(&str, &str)]) -> Result<Toolkit> {
        let libraries: Vec<&str> = enums.iter().map(|(library, _)| *library).collect();
        self.gather(release, &libraries, |index, envelope| read::one_enum(envelope, enums[index].1))
    }

    /// `None` if there is no such snapshot, or it does not say.
    pub fn origin(&self, release: Release, library: &str) -> Result<Option<Origin>> {
        Ok(self.open(release, library, |envelope| Ok(envelope.origin))?.flatten())
    }

    fn gather(
        &self,
        release: Release,
        libraries: &[&str],
        read: impl Fn(usize, Envelope) -> Result<Api> + Sync,
    ) -> Result<Toolkit> {
        let apis = libraries.par_iter().enumerate().filter_map(|(index, library)| {
            self.open(release, library, |envelope| read(index, envelope)).transpose()
        });
        // Collected in order, so that the same error is reported on every run.
        let apis = apis.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        Ok(Toolkit { release, apis, comments: BTreeMap::new() })
    }

    /// A snapshot whose base is gone counts as gone too.
    fn open<T>(
        &self,
        release: Release,
        library: &str,
        read: impl FnOnce(Envelope) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(folder) = self.files.get(&(release, library.to_owned())) else { return Ok(None) };
        let text = |release| {
            let path = path(release, library);
            match folder {
                Some(folder) => files::read(&folder.join(path)).map(|text| text.map(Cow::from)),
                None => Ok(embedded::text(&embedded::SNAPSHOTS, &path).map(Cow::from)),
            }
        };
        let named = |release| move || format!("generated/api/{}", path(release, library));
        let Some(own) = text(release)? else { return Ok(None) };
        let mut envelope = Envelope::open(&own).with_context(named(release))?;
        let Api { library: held, release: of, .. } = &envelope.api;
        ensure!(
            *of == release && held == library,
            "{}: the file says that it holds {held:?} of {of}; delete it and run `codegen --all`",
            named(release)()
        );
        let shared;
        if let Some(other) = envelope.based_on {
            let Some(found) = text(other)? else { return Ok(None) };
            shared = found;
            let holder = Envelope::open(&shared).and_then(|it| it.verify().map(|()| it.facts));
            envelope.base_facts = holder.with_context(named(other))?;
        }
        read(envelope).map(Some).with_context(named(release))
    }
}

/// Where a snapshot is, below `generated/api`.
pub fn path(release: Release, library: &str) -> String {
    format!("{release}/{library}.txt")
}

fn key(path: &Path) -> Option<(Release, String)> {
    let release = path.parent()?.file_name()?.to_str()?.parse().ok()?;
    Some((release, path.file_name()?.to_str()?.strip_suffix(".txt")?.to_owned()))
}
