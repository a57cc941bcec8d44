//! The per-user cache, which keeps each wheel's headers under its digest and verifies them on every
//! use.
//!
//! ```text
//! v1/headers/<the wheel's SHA-256>/include/   its headers
//! v1/headers/<the wheel's SHA-256>/digest     the SHA-256 of their names and contents
//! v1/compilers/<a digest of the wheel's name>/ `lib/`, for `kernels --arch`, and its `digest`
//! v1/seen.lock                                pins learned from the index, for runs with no lock
//! v1/staging/                                 downloads under way
//! ```
//!
//! Reading takes no lock, since an entry appears by one rename and a sound one never changes.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::wheel;
use crate::common::{digest, files};
use crate::project::lock::Lock;

#[derive(Clone)]
pub struct Cache {
    root: PathBuf,
}

/// The right to change the cache, which one process has at a time.
pub struct Writer<'a> {
    cache: &'a Cache,
    _lock: File,
}

impl Cache {
    /// The cache in `folder`, or else in `CTK_CODEGEN_CACHE`, or else where the system keeps caches.
    pub fn new(folder: Option<&Path>) -> Result<Self> {
        let variable = env::var_os("CTK_CODEGEN_CACHE").filter(|value| !value.is_empty());
        let root = folder
            .map(Path::to_owned)
            .or(variable.map(PathBuf::from))
            .or_else(|| Some(dirs::cache_dir()?.join("ctk-codegen")))
            .context("there is no home folder to keep a cache in; name one with --cache")?;
        Ok(Self { root: std::path::absolute(root)? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join("v1").join(name)
    }

    fn entry(&self, sha256: &str) -> PathBuf {
        self.path("headers").join(sha256)
    }

    /// Where the wheel's headers would be, for a reader that verifies what it takes from them.
    pub fn unverified_headers(&self, sha256: &str) -> PathBuf {
        self.entry(sha256).join("include")
    }

    /// The wheel's headers, unless they are missing or damaged.
    pub fn headers(&self, sha256: &str) -> Option<PathBuf> {
        verified(sha256, self.unverified_headers(sha256))
    }

    /// The libraries that were kept under `key`, unless they are missing or damaged.
    pub fn libraries(&self, key: &str) -> Option<PathBuf> {
        verified(key, self.unverified_libraries(key))
    }

    fn unverified_libraries(&self, key: &str) -> PathBuf {
        self.path("compilers").join(key).join("lib")
    }

    /// Whether there is an entry for the wheel, sound or not.
    pub fn has_entry(&self, sha256: &str) -> bool {
        self.entry(sha256).exists()
    }

    /// What earlier runs learned from the index. If the record is damaged, they learned nothing.
    pub fn seen(&self) -> Lock {
        let read = || {
            let text = fs::read_to_string(self.path("seen.lock")).ok()?;
            let (sum, body) = text.strip_prefix("# ")?.split_once('\n')?;
            Lock::parse("", body).ok().filter(|_| sum == digest::sha256(body.as_bytes()))
        };
        read().unwrap_or_default()
    }

    pub fn writer(&self) -> Result<Writer<'_>> {
        let open = || -> io::Result<File> {
            fs::create_dir_all(self.path("headers"))?;
            File::create(self.path("writer"))?;
            let lock = files::lock(&self.path("writer"))?;
            // Whatever is there was left by a run that was killed.
            let _ = fs::remove_dir_all(self.path("staging"));
            fs::create_dir_all(self.path("staging"))?;
            Ok(lock)
        };
        Ok(Writer { cache: self, _lock: open().map_err(|cause| self.unwritable(cause))? })
    }

    fn unwritable(&self, cause: io::Error) -> Error {
        let root = self.root.display();
        anyhow!(
            "cannot write to the cache {root}: {cause}. Name another with --cache or CTK_CODEGEN_CACHE"
        )
    }
}

impl Writer<'_> {
    /// An empty folder on the cache's file system, removed when it is dropped.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.cache.path("staging"))
            .map_err(|cause| self.cache.unwritable(cause))
    }

    /// Keeps the headers of the wheel, whose digest is `sha256`, and returns their folder.
    pub fn add(&self, file: &Path, sha256: &str) -> Result<PathBuf> {
        let include = self.cache.unverified_headers(sha256);
        self.keep(sha256, include, |draft| wheel::unpack_headers(file, draft))
    }

    /// Keeps the libraries that `fill` puts in a folder, and returns where they are.
    pub fn add_libraries(
        &self,
        key: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        self.keep(key, self.cache.unverified_libraries(key), fill)
    }

    /// Makes the entry that holds the folder `contents`, unless it is there and sound.
    fn keep(
        &self,
        key: &str,
        contents: PathBuf,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        if let Some(contents) = verified(key, contents.clone()) {
            return Ok(contents);
        }
        let scratch = self.scratch()?;
        let (draft, entry) = (scratch.path().join("entry"), contents.parent().unwrap_or(&contents));
        let filled = draft.join(contents.file_name().unwrap_or_default());
        fill(&filled)?;
        let publish = || {
            fs::write(draft.join("digest"), tree_digest(key, &filled)?)?;
            fs::create_dir_all(entry.parent().unwrap_or(entry))?;
            let _ = fs::rename(entry, scratch.path().join("damaged"));
            fs::rename(&draft, entry)
        };
        // Another thread may have brought the same file, as the wheel of another platform.
        match publish() {
            Err(_) if verified(key, contents.clone()).is_some() => {}
            outcome => outcome.map_err(|cause| self.cache.unwritable(cause))?,
        }
        Ok(contents)
    }

    pub fn remember(&self, mut learned: Lock) -> Result<()> {
        learned.fill_from(self.cache.seen());
        let body = learned.to_string();
        let text = format!("# {}\n{body}", digest::sha256(body.as_bytes()));
        files::replace(&self.cache.path("seen.lock"), &text)
    }
}

fn verified(key: &str, contents: PathBuf) -> Option<PathBuf> {
    let recorded = fs::read_to_string(contents.with_file_name("digest")).ok()?;
    (tree_digest(key, &contents).ok()? == recorded).then_some(contents)
}

/// Covers the wheel's digest too, so that an entry is sound only under its own name.
fn tree_digest(sha256: &str, include: &Path) -> io::Result<String> {
    let mut files = Vec::new();
    for entry in WalkDir::new(include) {
        let entry = entry?;
        let parts = entry.path().iter().skip(include.iter().count()).map(OsStr::to_string_lossy);
        match entry.file_type() {
            kind if kind.is_dir() => {}
            kind if kind.is_file() => files.push(Vec::from_iter(parts).join("/")),
            _ => return Err(io::ErrorKind::InvalidData.into()),
        }
    }
    files.sort();
    let line =
        |name: &String| Ok(format!("{} {name}\n", digest::sha256_of_file(&include.join(name))?));
    let lines: String = files.par_iter().map(line).collect::<io::Result<_>>()?;
    Ok(digest::sha256(format!("{sha256}\n{lines}").as_bytes()))
}
