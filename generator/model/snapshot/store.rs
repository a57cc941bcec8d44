//! Knows where the snapshots are, and reads one only when it is asked for.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use crc32fast::Hasher;
use memchr::memmem;
use walkdir::WalkDir;

use super::envelope::{Envelope, Origin, sum};
use super::migrate;
use super::read::{self, Keep};
use super::syntax::{path, word};
use crate::common::{embedded, files, parallel};
use crate::model::{Api, Release, Toolkit};

#[derive(Clone, Default)]
pub struct Store {
    /// The folder that contains each snapshot, by release and library. `None` means built into
    /// codegen.
    pub files: BTreeMap<(Release, String), Option<PathBuf>>,
}

/// A snapshot that others are based on, kept so that it is read only once.
pub(super) struct Base {
    place: (Release, Option<PathBuf>),
    text: Cow<'static, str>,
    facts: Range<usize>,
    sum: Hasher,
    model: Cell<Option<Api>>,
}

impl Store {
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Store> = LazyLock::new(|| {
            let files = embedded::files(&embedded::SNAPSHOTS).into_iter();
            Store { files: files.filter_map(|file| Some((key(file.path())?, None))).collect() }
        });
        BUILT_IN.clone()
    }

    /// The snapshots in a project's `generated/api`, which need not exist.
    pub fn in_folder(folder: &Path) -> Self {
        let found = WalkDir::new(folder).follow_links(true).min_depth(2).max_depth(2);
        let keys = found.into_iter().flatten().filter_map(|file| key(file.path()));
        Self { files: keys.map(|key| (key, Some(folder.to_owned()))).collect() }
    }

    /// The releases that have a snapshot, oldest first.
    pub fn releases(&self) -> Vec<Release> {
        let mut releases: Vec<Release> = self.files.keys().map(|(release, _)| *release).collect();
        releases.dedup();
        releases
    }

    pub fn has(&self, library: &str) -> bool {
        self.files.keys().any(|(_, held)| held == library)
    }

    /// Reads the snapshots of `libraries` for a release, in that order, skipping any that are
    /// missing.
    pub fn toolkit(&self, release: Release, libraries: &[&str]) -> Result<Toolkit> {
        self.gather(release, libraries, Keep::Everything)
    }

    /// Like [`Self::toolkit`] for each release, but reads a common base snapshot only once.
    pub fn toolkits(&self, releases: &[Release], libraries: &[&str]) -> Result<Vec<Toolkit>> {
        by_library(releases, libraries, |library, release, base| {
            self.open(release, library, base, |envelope| read::model(&envelope, Keep::Everything))
        })
    }

    /// Like [`Self::toolkit`], without the notes that feed the documentation.
    pub fn declarations(&self, release: Release, libraries: &[&str]) -> Result<Toolkit> {
        self.gather(release, libraries, Keep::Declarations)
    }

    /// The [`Self::declarations`] of each release that is wanted, oldest first.
    pub fn declarations_where(
        &self,
        libraries: &[&str],
        is_wanted: impl Fn(Release) -> bool,
    ) -> Result<Vec<Toolkit>> {
        let mut releases = self.releases();
        releases.retain(|release| is_wanted(*release));
        by_library(&releases, libraries, |library, release, base| {
            self.open(release, library, base, |envelope| read::model(&envelope, Keep::Declarations))
        })
    }

    /// Reads a single item of each library from every release, oldest first. `wanted` has pairs of
    /// a library name and an item name.
    pub fn single_items(&self, wanted: &[(&str, &str)]) -> Result<Vec<Toolkit>> {
        by_library(&self.releases(), wanted, |(library, name), release, base| {
            self.open(release, library, base, |it| read::model(&it, Keep::Item(&word(name))))
        })
    }

    /// Whether the text occurs anywhere in the library's snapshots. This is far quicker than parsing.
    pub fn mentions(&self, library: &str, text: &str) -> Result<bool> {
        for ((release, _), folder) in self.files.iter().filter(|((_, name), _)| name == library) {
            let snapshot = file_text(folder, *release, library)?.unwrap_or_default();
            if memmem::find(snapshot.as_bytes(), text.as_bytes()).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The inputs that the snapshot was made from. `None` if it is missing or does not record them.
    pub fn origin(&self, release: Release, library: &str) -> Result<Option<Origin>> {
        Ok(self.open(release, library, &mut None, |envelope| Ok(envelope.origin))?.flatten())
    }

    fn gather(&self, release: Release, libraries: &[&str], keep: Keep) -> Result<Toolkit> {
        let apis = parallel::try_map(libraries, |library| {
            self.open(release, library, &mut None, |envelope| read::model(&envelope, keep))
        })?;
        Ok(Toolkit { apis: apis.into_iter().flatten().collect(), ..Toolkit::empty(release) })
    }

    /// Opens a snapshot and passes it to `read`. Returns `None` if the snapshot, or the snapshot
    /// that it is based on, is missing. `base` caches the latter for the next call.
    pub(super) fn open<T>(
        &self,
        release: Release,
        library: &str,
        base: &mut Option<Base>,
        read: impl FnOnce(Envelope) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(folder) = self.files.get(&(release, library.to_owned())) else { return Ok(None) };
        let named = |release| move || format!("generated/api/{}", path(release, library));
        let text = |release| {
            let text = file_text(folder, release, library)?;
            text.map(migrate::to_present_format).transpose().with_context(named(release))
        };
        let Some(own) = text(release)? else { return Ok(None) };
        let mut envelope = Envelope::open(&own).with_context(named(release))?;
        let Api { library: held, release: of, .. } = &envelope.api;
        ensure!(
            *of == release && held == library,
            "{}: the file says that it holds {held:?} of {of}; delete it and run `codegen --all`",
            named(release)()
        );
        if let Some(other) = envelope.based_on {
            let base = match base.take().filter(|it| it.place == (other, folder.clone())) {
                Some(kept) => base.insert(kept),
                None => {
                    let Some(text) = text(other)? else { return Ok(None) };
                    let holder = Envelope::open(&text).and_then(|it| it.verify().map(|()| it));
                    let holder = holder.with_context(named(other))?;
                    let (facts, sum) = (holder.span(&text), sum(holder.facts.trim_ascii()));
                    let (place, model) = ((other, folder.clone()), Cell::new(None));
                    base.insert(Base { place, text, facts, sum, model })
                }
            };
            envelope.base_facts = &base.text[base.facts.clone()];
            envelope.base_sum = base.sum.clone();
            envelope.base_model = Some(&base.model);
        }
        read(envelope).map(Some).with_context(named(release))
    }
}

/// The model in the text of a snapshot that has no base.
pub fn read(text: &str) -> Result<Api> {
    read::model(&Envelope::open(&migrate::to_present_format(text.into())?)?, Keep::Everything)
}

fn file_text(
    folder: &Option<PathBuf>,
    release: Release,
    library: &str,
) -> Result<Option<Cow<'static, str>>> {
    let path = path(release, library);
    Ok(match folder {
        Some(folder) => files::read(&folder.join(path))?.map(Cow::from),
        None => embedded::text(&embedded::SNAPSHOTS, &path).map(Cow::from),
    })
}

/// Reads the libraries in parallel. The releases of one library are read in sequence, so that their
/// common base snapshot is parsed once.
fn by_library<L: Sync>(
    releases: &[Release],
    libraries: &[L],
    read: impl Fn(&L, Release, &mut Option<Base>) -> Result<Option<Api>> + Sync,
) -> Result<Vec<Toolkit>> {
    let of_library = |library| {
        let mut base = None;
        releases.iter().map(|&it| read(library, it, &mut base)).collect::<Result<Vec<_>>>()
    };
    let mut toolkits = Vec::from_iter(releases.iter().copied().map(Toolkit::empty));
    for apis in parallel::try_map(libraries, of_library)? {
        toolkits.iter_mut().zip(apis).for_each(|(toolkit, api)| toolkit.apis.extend(api));
    }
    Ok(toolkits)
}

fn key(path: &Path) -> Option<(Release, String)> {
    let release = path.parent()?.file_name()?.to_str()?.parse().ok()?;
    Some((release, path.file_name()?.to_str()?.strip_suffix(".txt")?.to_owned()))
}
