//! The per-user cache. It stores each wheel's headers under the wheel's digest, and verifies them
//! on every use.
//!
//! ```text
//! v1/headers/<the wheel's SHA-256>/include/   its headers
//! v1/headers/<the wheel's SHA-256>/digest     the SHA-256 of their names and contents
//! v1/compilers/<a digest of the wheels' names>/ `lib/`, with NVRTC or nvcc, and its `digest`
//! v1/compiled/<a digest of the input>.zip     what a compiler made of a user's kernels
//! v1/seen.lock                                pins from earlier downloads, for runs with no lock
//! v1/staging/                                 downloads in progress
//! ```
//!
//! Readers take no lock: each cache entry is created by one rename, and a valid one never changes.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use walkdir::WalkDir;

use super::wheel;
use crate::common::{digest, files, parallel};
use crate::project::lock::Lock;

#[derive(Clone)]
pub struct Cache {
    root: PathBuf,
}

/// Write access to the cache, which only one process has at a time.
pub struct CacheWriter<'a> {
    cache: &'a Cache,
    _lock: File,
}

impl Cache {
    /// Uses `folder` if given, else `CTK_CODEGEN_CACHE`, else the system's cache folder.
    pub fn new(folder: Option<&Path>) -> Result<Self> {
        let variable = env::var_os("CTK_CODEGEN_CACHE").filter(|value| !value.is_empty());
        let root = folder
            .map(Path::to_owned)
            .or(variable.map(PathBuf::from))
            .or_else(|| Some(dirs::cache_dir()?.join("ctk-codegen")))
            .context("found no home folder to keep the cache in; choose a folder with --cache")?;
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

    /// The path of the wheel's headers, which may be missing or damaged. The caller must verify
    /// whatever it reads there.
    pub fn unverified_headers(&self, sha256: &str) -> PathBuf {
        self.entry(sha256).join("include")
    }

    /// The folder of the wheel's headers, or `None` if they are missing or damaged.
    pub fn headers(&self, sha256: &str) -> Option<PathBuf> {
        verified(sha256, self.unverified_headers(sha256), digest::sha256_of_file)
    }

    /// The folder of the compiler stored under `key`, or `None` if it is missing or damaged.
    pub fn compiler(&self, key: &str) -> Option<PathBuf> {
        verified(key, self.unverified_compiler(key), digest::crc32_of_file)
    }

    fn unverified_compiler(&self, key: &str) -> PathBuf {
        self.path("compilers").join(key).join("lib")
    }

    /// The folder for the results of compiling. It may not exist yet.
    pub fn compiled(&self) -> PathBuf {
        self.path("compiled")
    }

    /// Whether the cache has a folder for the wheel, even a damaged one.
    pub fn has_entry(&self, sha256: &str) -> bool {
        self.entry(sha256).exists()
    }

    /// The releases and digests that earlier runs got from the package index. A damaged file counts
    /// as empty.
    pub fn seen(&self) -> Lock {
        let read = || {
            let text = fs::read_to_string(self.path("seen.lock")).ok()?;
            let (sum, body) = text.strip_prefix("# ")?.split_once('\n')?;
            Lock::parse("", body).ok().filter(|_| sum == digest::sha256(body.as_bytes()))
        };
        read().unwrap_or_default()
    }

    pub fn writer(&self) -> Result<CacheWriter<'_>> {
        let open = || -> io::Result<File> {
            fs::create_dir_all(self.path("headers"))?;
            File::create(self.path("writer"))?;
            let lock = files::lock(&self.path("writer"))?;
            // Any files in `staging` were left by a run that was killed.
            let _ = fs::remove_dir_all(self.path("staging"));
            fs::create_dir_all(self.path("staging"))?;
            Ok(lock)
        };
        Ok(CacheWriter { cache: self, _lock: open().map_err(|cause| self.unwritable(cause))? })
    }

    fn unwritable(&self, cause: io::Error) -> Error {
        let root = self.root.display();
        anyhow!(
            "cannot write to the cache {root}: {cause}. Choose another folder with --cache or \
             CTK_CODEGEN_CACHE"
        )
    }
}

impl CacheWriter<'_> {
    /// An empty folder on the cache's file system, removed when it is dropped.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.cache.path("staging"))
            .map_err(|cause| self.cache.unwritable(cause))
    }

    /// Stores the headers of the wheel file, whose digest is `sha256`, and returns their folder.
    pub fn add(&self, file: &Path, sha256: &str) -> Result<PathBuf> {
        let include = self.cache.unverified_headers(sha256);
        self.store(sha256, include, digest::sha256_of_file, |draft| {
            wheel::unpack_headers(file, draft)
        })
    }

    /// Stores the compiler that `fill` writes into a folder, and returns the stored folder.
    pub fn add_compiler(
        &self,
        key: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        self.store(key, self.cache.unverified_compiler(key), digest::crc32_of_file, fill)
    }

    /// Creates the cache entry whose files belong in the folder `contents`, unless a valid one
    /// exists.
    fn store(
        &self,
        key: &str,
        contents: PathBuf,
        checksum: Checksum,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        if let Some(contents) = verified(key, contents.clone(), checksum) {
            return Ok(contents);
        }
        let scratch = self.scratch()?;
        let (draft, entry) = (scratch.path().join("entry"), contents.parent().unwrap_or(&contents));
        let filled = draft.join(contents.file_name().unwrap_or_default());
        fill(&filled)?;
        let publish = || {
            fs::write(draft.join("digest"), tree_digest(key, &filled, checksum)?)?;
            fs::create_dir_all(entry.parent().unwrap_or(entry))?;
            let _ = fs::rename(entry, scratch.path().join("damaged"));
            fs::rename(&draft, entry)
        };
        // Another thread may have just cached the same wheel, since platforms can share a wheel
        // file.
        match publish() {
            Err(_) if verified(key, contents.clone(), checksum).is_some() => {}
            outcome => outcome.map_err(|cause| self.cache.unwritable(cause))?,
        }
        Ok(contents)
    }

    /// Adds the pins to those that [`Cache::seen`] returns.
    pub fn remember(&self, mut learned: Lock) -> Result<()> {
        learned.fill_from(self.cache.seen());
        let body = learned.to_string();
        let text = format!("# {}\n{body}", digest::sha256(body.as_bytes()));
        files::replace(&self.cache.path("seen.lock"), &text)
    }
}

/// Headers get SHA-256. A compiler has hundreds of megabytes, so it gets the faster CRC-32.
type Checksum = fn(&Path) -> io::Result<String>;

fn verified(key: &str, contents: PathBuf, checksum: Checksum) -> Option<PathBuf> {
    let recorded = fs::read_to_string(contents.with_file_name("digest")).ok()?;
    (tree_digest(key, &contents, checksum).ok()? == recorded).then_some(contents)
}

/// Hashes the names and contents of the files. The cache key is hashed too, so that a folder that
/// was copied under another key fails verification.
fn tree_digest(key: &str, include: &Path, checksum: Checksum) -> io::Result<String> {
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
    let line = |name: &String| Ok(format!("{} {name}\n", checksum(&include.join(name))?));
    let lines: String = parallel::map(&files, line).into_iter().collect::<io::Result<_>>()?;
    Ok(digest::sha256(format!("{key}\n{lines}").as_bytes()))
}
