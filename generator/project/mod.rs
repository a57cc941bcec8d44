//! Reads a user's project: its manifest, lock, annotations and snapshots. The built-in files are
//! used outside a project, and for anything that a project leaves out.

pub mod annotations;
pub mod document;
pub mod lock;
pub mod manifest;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};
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

/// The paths of a project's folder and manifest.
#[derive(Clone, Debug)]
pub struct Home {
    pub root: PathBuf,
    pub manifest: PathBuf,
}

impl Project {
    /// Opens the project named by `--manifest`, or else the nearest one at or above the current
    /// folder.
    pub fn find(manifest: Option<&Path>) -> Result<Self> {
        Self::open(Home::find(manifest)?)
    }

    pub fn open(home: Option<Home>) -> Result<Self> {
        let Some(home) = home else {
            // The built-in `[crate]` table describes this repository's own crate.
            let manifest =
                Manifest { identity: Default::default(), ..Manifest::embedded()?.clone() };
            return Ok(Self { manifest, home });
        };
        let text = home.manifest_text()?;
        Self::from_text(home, &text)
    }

    /// Opens the project with `text` in place of its manifest file's contents.
    pub fn from_text(home: Home, text: &str) -> Result<Self> {
        let mut manifest = Manifest::parse(&home.manifest.display().to_string(), text)?;
        let folders = manifest.components.values_mut().flat_map(|component| &mut component.folder);
        folders.for_each(|folder| *folder = home.root.join(&folder));
        Ok(Self { manifest, home: Some(home) })
    }

    /// The project's lock, with the built-in pins for anything that it lacks.
    pub fn lock(&self) -> Result<Lock> {
        let mut lock = self.home.as_ref().map_or_else(|| Ok(Lock::default()), Home::lock)?;
        lock.fill_from(Lock::embedded()?);
        Ok(lock)
    }

    pub fn annotations(&self, libraries: &[&str]) -> Result<AnnotationSet> {
        self.annotations_without(libraries, &[])
    }

    /// Like [`Self::annotations`], but the `unread` tables may be left empty. Parsing tables
    /// that it does not need would take most of a query's time.
    pub fn annotations_without(
        &self,
        libraries: &[&str],
        unread: &[&str],
    ) -> Result<AnnotationSet> {
        let folder = self.home.as_ref().map(|home| home.root.join("annotations"));
        annotations::load(folder.as_deref(), libraries, &self.manifest.own_libraries, unread)
    }

    /// The project's snapshots, plus built-in snapshots of the minor releases that the project
    /// lacks, and of the built-in `extra_libraries` that the project neither generates nor
    /// redefines.
    pub fn snapshots(&self) -> Result<Store> {
        let Some(home) = &self.home else { return Ok(Store::built_in()) };
        self.with_built_in(home.snapshots())
    }

    /// Like [`Self::snapshots`], plus the built-in snapshots of every library that the project does
    /// not generate. Commands that analyse a user's code need these, since it may call any library.
    pub fn all_snapshots(&self) -> Result<Store> {
        let (mut store, built_in) = (self.snapshots()?, Manifest::embedded()?);
        let minor =
            |(release, library): &(Release, String)| (release.minor_release(), library.clone());
        let present = BTreeSet::from_iter(store.files.keys().map(minor));
        for key in Store::built_in().files.into_keys().filter(|key| !present.contains(&minor(key)))
        {
            let (release, library) = key;
            if self.manifest.parses_same_as(built_in, &library)(release) {
                // Add the dependencies too: the project may have them only for another patch
                // release.
                for name in self.manifest.library_and_needs(&library) {
                    store.files.entry((release, name.to_owned())).or_insert(None);
                }
            }
        }
        Ok(store)
    }

    fn with_built_in(&self, mut store: Store) -> Result<Store> {
        let (own, built_in) = (store.releases(), Manifest::embedded()?);
        let extras = built_in.extra_libraries.iter();
        let extras = BTreeMap::from_iter(
            extras.map(|library| (library, self.manifest.parses_same_as(built_in, library))),
        );
        let mut missing = Store::built_in().files;
        missing.retain(|key, _| !store.files.contains_key(key));
        for (key, folder) in missing {
            let (release, library) = (key.0, &key.1);
            let is_new = own.iter().all(|own| own.minor_release() != release.minor_release());
            let is_useful = match extras.get(library) {
                Some(is_parsed_alike) => {
                    (is_new || own.contains(&release)) && is_parsed_alike(release)
                }
                None => is_new,
            };
            if is_useful {
                store.files.insert(key, folder);
            }
        }
        Ok(store)
    }

    /// Loads the models in the snapshots, except for the minor releases in `except`.
    pub fn other_releases(
        &self,
        except: &[ReleaseSpec],
        libraries: &[&str],
    ) -> Result<Vec<Toolkit>> {
        self.snapshots()?.declarations_where(libraries, |release| {
            except.iter().all(|spec| spec.minor_release() != release.minor_release())
        })
    }

    /// Loads the built-in models, except for the minor releases in `own`.
    pub fn built_in_except(&self, own: &[Release], libraries: &[&str]) -> Result<Vec<Toolkit>> {
        // The binary may embed snapshots of a release that was since removed from the manifest.
        let Manifest { releases, history, .. } = Manifest::embedded()?;
        self.with_built_in(Store::default())?.declarations_where(libraries, |release| {
            (releases.contains(&release) || history.contains(&release))
                && own.iter().all(|other| other.minor_release() != release.minor_release())
        })
    }
}

impl Home {
    /// The crate's folder in `generated/`. It stays the same when the crate is renamed, so that
    /// path dependencies and the user's own files in it keep working.
    pub const CRATE: &str = "ctk-bindings";

    pub fn find(manifest: Option<&Path>) -> Result<Option<Self>> {
        let manifest = match manifest {
            Some(folder) if folder.is_dir() => {
                Some(std::path::absolute(folder.join(MANIFEST_NAME))?)
            }
            Some(file) => Some(std::path::absolute(file)?),
            None => {
                let current = std::env::current_dir().context("cannot find the current folder")?;
                let mut candidates = current.ancestors().map(|folder| folder.join(MANIFEST_NAME));
                candidates.find(|path| path.is_file())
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

    /// The project's lock file without the built-in pins. It is empty if the file does not exist.
    pub fn lock(&self) -> Result<Lock> {
        Lock::read(&self.lock_path())
    }

    /// The snapshots in the project's `generated/api`, without the built-in ones.
    pub fn snapshots(&self) -> Store {
        Store::in_folder(&self.generated().join("api"))
    }

    /// Keeps other codegen processes from changing the project until the returned file is dropped.
    pub fn lock_folder(&self) -> Result<File> {
        // Lock the folder, because the manifest and the lock file are replaced when they change.
        files::lock(&self.root)
            .with_context(|| format!("cannot open the project {}", self.root.display()))
    }
}
