//! What a user keeps: the manifest, the lock, annotations and snapshots. Outside a project, and for
//! whatever a project lacks, the built-in ones serve.

pub mod annotations;
pub mod document;
pub mod lock;
pub mod manifest;
mod warnings;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::common::files;
use crate::model::snapshot::Store;
use crate::model::{Release, ReleaseSpec, Toolkit};
use annotations::AnnotationSet;
use lock::Lock;
use manifest::Manifest;

pub const MANIFEST_NAME: &str = "headers-manifest.toml";

pub struct Project {
    pub manifest: Manifest,
    /// `None` outside a project.
    pub home: Option<Home>,
}

/// Where a project keeps its files.
#[derive(Clone, Debug)]
pub struct Home {
    pub root: PathBuf,
    pub manifest: PathBuf,
}

impl Project {
    /// The project of `--manifest`, or else the nearest one from the current folder upward.
    pub fn find(manifest: Option<&Path>) -> Result<Self> {
        Self::open(Home::find(manifest)?)
    }

    pub fn open(home: Option<Home>) -> Result<Self> {
        let Some(home) = home else { return Ok(Self { manifest: Manifest::embedded()?, home }) };
        let text = home.manifest_text()?;
        Self::from_text(home, &text)
    }

    /// The project as it would be if its manifest had this text.
    pub fn from_text(home: Home, text: &str) -> Result<Self> {
        let mut manifest = Manifest::parse(&home.manifest.display().to_string(), text)?;
        let folders = manifest.components.values_mut().flat_map(|it| &mut it.folder);
        folders.for_each(|folder| *folder = home.root.join(&folder));
        Ok(Self { manifest, home: Some(home) })
    }

    /// The project's pins, then the embedded ones.
    pub fn lock(&self) -> Result<Lock> {
        let mut lock = self.home.as_ref().map_or_else(|| Ok(Lock::default()), Home::lock)?;
        lock.fill_from(Lock::embedded()?);
        Ok(lock)
    }

    pub fn annotations(&self, libraries: &[&str]) -> Result<AnnotationSet> {
        let folder = self.home.as_ref().map(|home| home.root.join("annotations"));
        annotations::load(folder.as_deref(), libraries, &self.manifest.own_libraries)
    }

    /// The project's snapshots, and the built-in ones that add to them: of each minor release that
    /// it has none of, and of each extra library that it takes as it is and does not commit.
    pub fn snapshots(&self) -> Result<Store> {
        let Some(home) = &self.home else { return Ok(Store::built_in()) };
        self.with_built_in(home.snapshots())
    }

    /// Like [`Self::snapshots`], and with the built-in snapshots of the libraries that the project
    /// does not commit in its own releases. A question about code may concern any library.
    pub fn all_snapshots(&self) -> Result<Store> {
        let (mut store, built_in) = (self.snapshots()?, Manifest::embedded()?);
        let minor =
            |(release, library): &(Release, String)| (release.minor_release(), library.clone());
        let held = BTreeSet::from_iter(store.files.keys().map(minor));
        for key in Store::built_in().files.into_keys().filter(|key| !held.contains(&minor(key))) {
            let (release, library) = key;
            if self.manifest.parses_same_as(&built_in, &library, release) {
                // The project may hold the libraries that this one needs in another patch release.
                for name in self.manifest.library_and_needs(&library) {
                    store.files.entry((release, name.to_owned())).or_insert(None);
                }
            }
        }
        Ok(store)
    }

    fn with_built_in(&self, mut store: Store) -> Result<Store> {
        let (own, built_in) = (store.releases(), Manifest::embedded()?);
        let extras = &built_in.extra_libraries;
        let mut lacking = Store::built_in().files;
        lacking.retain(|key, _| !store.files.contains_key(key));
        for (key, folder) in lacking {
            let (release, library) = (key.0, key.1.as_str());
            let is_new = own.iter().all(|own| own.minor_release() != release.minor_release());
            let is_useful = match extras.contains(&key.1) {
                true => {
                    (is_new || own.contains(&release))
                        && self.manifest.parses_same_as(&built_in, library, release)
                }
                false => is_new,
            };
            if is_useful {
                store.files.insert(key, folder);
            }
        }
        Ok(store)
    }

    /// The models that the snapshots hold, apart from those of the releases in `except`.
    pub fn other_releases(
        &self,
        except: &[ReleaseSpec],
        libraries: &[&str],
    ) -> Result<Vec<Toolkit>> {
        self.snapshots()?.declarations_where(libraries, |release| {
            except.iter().all(|it| it.minor_release() != release.minor_release())
        })
    }

    /// The built-in models of the minor releases that a project's `generated/` will not hold.
    pub fn built_in_except(&self, own: &[Release], libraries: &[&str]) -> Result<Vec<Toolkit>> {
        // The binary may hold the snapshots of a release that has since left its manifest.
        let Manifest { releases, history, .. } = Manifest::embedded()?;
        self.with_built_in(Store::default())?.declarations_where(libraries, |release| {
            (releases.contains(&release) || history.contains(&release))
                && own.iter().all(|it| it.minor_release() != release.minor_release())
        })
    }
}

impl Home {
    /// The crate's folder in `generated/`. It does not follow the crate's name, so that a new name
    /// strands neither the user's files there nor a path to it.
    pub const CRATE: &str = "ctk-bindings";

    pub fn find(manifest: Option<&Path>) -> Result<Option<Self>> {
        let manifest = match manifest {
            Some(folder) if folder.is_dir() => {
                Some(std::path::absolute(folder.join(MANIFEST_NAME))?)
            }
            Some(file) => Some(std::path::absolute(file)?),
            None => {
                let current = std::env::current_dir().context("cannot find the current folder")?;
                current
                    .ancestors()
                    .map(|folder| folder.join(MANIFEST_NAME))
                    .find(|path| path.is_file())
            }
        };
        Ok(manifest
            .and_then(|manifest| Some(Self { root: manifest.parent()?.to_owned(), manifest })))
    }

    pub fn generated(&self) -> PathBuf {
        self.root.join("generated")
    }

    pub fn lock_path(&self) -> PathBuf {
        self.manifest.with_extension("lock")
    }

    pub fn manifest_text(&self) -> Result<String> {
        files::read(&self.manifest)?.with_context(|| {
            format!("{} does not exist; check --manifest", self.manifest.display())
        })
    }

    /// The project's own lock, which is empty until its first run.
    pub fn lock(&self) -> Result<Lock> {
        Lock::read(&self.lock_path())
    }

    /// The project's own snapshots.
    pub fn snapshots(&self) -> Store {
        Store::in_folder(&self.generated().join("api"))
    }

    /// Keeps other runs from changing the project until the result is dropped.
    pub fn lock_folder(&self) -> Result<File> {
        // The manifest and the lock are replaced when they change, so neither can carry the lock.
        files::lock(&self.root)
            .with_context(|| format!("cannot open the project {}", self.root.display()))
    }
}
