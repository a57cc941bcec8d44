//! A folder in, the project around it out: its manifest, lock, annotations and snapshots. Outside a
//! project, and for whatever a project lacks, the embedded ones serve.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::annotations::{self, AnnotationSet};
use crate::lock::Lock;
use crate::manifest::Manifest;
use crate::model::Release;
use crate::snapshot::Store;
use crate::{document, embedded, progress};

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
        let manifest = match &home {
            Some(home) => {
                let name = home.manifest.display().to_string();
                let mut manifest = Manifest::parse(&name, &home.manifest_text()?)?;
                let folders = manifest.components.values_mut().flat_map(|it| &mut it.folder);
                folders.for_each(|folder| *folder = home.root.join(&folder));
                manifest
            }
            None => Manifest::embedded()?,
        };
        Ok(Self { manifest, home })
    }

    /// The project's pins, then the embedded ones.
    pub fn lock(&self) -> Result<Lock> {
        let mut lock = self.home.as_ref().map_or_else(|| Ok(Lock::default()), Home::lock)?;
        lock.fill_from(Lock::embedded()?);
        Ok(lock)
    }

    pub fn annotations(&self, libraries: &[&str]) -> Result<AnnotationSet> {
        let folder = self.home.as_ref().map(|home| home.root.join("annotations"));
        annotations::load(folder.as_deref(), libraries)
    }

    /// The project's snapshots, and the embedded ones of each minor release that it has none of.
    pub fn snapshots(&self) -> Result<Store> {
        let mut store = self.home.as_ref().map_or_else(|| Ok(Store::default()), Home::snapshots)?;
        let own: BTreeSet<_> = store.texts.keys().map(|(release, _)| release.line()).collect();
        for &(release, library, text) in embedded::SNAPSHOTS {
            let release: Release = release.parse()?;
            if !own.contains(&release.line()) {
                store.texts.insert((release, library.to_owned()), Cow::Borrowed(text));
            }
        }
        Ok(store)
    }
}

impl Home {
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
        document::read(&self.manifest)?.with_context(|| {
            format!("{} does not exist; check --manifest", self.manifest.display())
        })
    }

    /// The project's own lock, which is empty until its first run.
    pub fn lock(&self) -> Result<Lock> {
        Lock::read(&self.lock_path())
    }

    /// The project's own snapshots.
    pub fn snapshots(&self) -> Result<Store> {
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let mut store = Store::default();
        for folder in entries(self.generated().join("api")) {
            let Ok(release) = folder.file_name().to_string_lossy().parse() else { continue };
            for file in entries(folder.path()) {
                if let Some(library) = file.file_name().to_string_lossy().strip_suffix(".txt")
                    && let Some(text) = document::read(&file.path())?
                {
                    store.texts.insert((release, library.to_owned()), Cow::Owned(text));
                }
            }
        }
        Ok(store)
    }

    /// Keeps other runs from changing the project until the result is dropped.
    pub fn hold(&self) -> Result<File> {
        // The manifest and the lock are replaced when they change, so neither can carry the lock.
        let file = if cfg!(windows) {
            let name = format!(
                "ctk-codegen-{}.lock",
                crate::fetch::sha256(self.root.as_os_str().as_encoded_bytes())
            );
            File::create(std::env::temp_dir().join(name))
        } else {
            File::open(&self.root)
        };
        let file =
            file.with_context(|| format!("cannot open the project {}", self.root.display()))?;
        wait_for(&file, &self.root);
        Ok(file)
    }
}

/// Takes the file's lock, and says so if that means waiting. A file system without locks is used
/// without them, as Cargo does.
pub(crate) fn wait_for(file: &File, guarded: &Path) {
    if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
        progress::step(format_args!(
            "Waiting for another codegen to finish with {}",
            guarded.display()
        ));
        let _ = file.lock();
    }
}
