//! Releases in, folders of headers out: from NVIDIA's wheels through the cache, or from an
//! installed toolkit. With a warm cache it starts no process and needs no network.

mod cache;
mod digest;
mod download;
mod installed;
mod located;
mod metadata;
mod pip;
mod plan;
mod releases;
mod wheel;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use crate::lock::{Contents, Lock, Pin, WheelFile};
use crate::manifest::{Manifest, Selection, Wanted};
use crate::model::{Release, Target};
use crate::progress;
pub use cache::Cache;
pub use digest::sha256;
use download::Request;
pub use installed::installed;
pub use located::{HeaderSet, Located};
use pip::Pip;
pub use plan::{Plan, Planner};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    Allowed,
    Offline,
}

pub struct Fetcher<'a> {
    manifest: &'a Manifest,
    /// The pins that it was given, and those that it has learned since.
    pub lock: Lock,
    pub cache: Cache,
    network: Network,
    pip: OnceLock<Pip>,
}

impl<'a> Fetcher<'a> {
    pub fn new(manifest: &'a Manifest, lock: Lock, cache: Cache, network: Network) -> Self {
        Self { manifest, lock, cache, network, pip: OnceLock::new() }
    }

    /// Puts these pins before those that it has.
    pub fn prefer(&mut self, mut pins: Lock) {
        pins.fill_from(std::mem::take(&mut self.lock));
        self.lock = pins;
    }

    pub fn is_cached(&self, file: &WheelFile) -> bool {
        self.sha256(file).is_some_and(|sha256| self.cache.headers(&sha256).is_some())
    }

    pub fn planner(&self, release: Release) -> Planner<'_> {
        Planner { manifest: self.manifest, lock: &self.lock, release }
    }

    /// The release that `wanted` means. A line means its release among `pinned`, else its newest.
    pub fn resolve(&mut self, wanted: Wanted, pinned: &[Release]) -> Result<Release> {
        let line = match wanted {
            Wanted::Exact(release) => return Ok(release),
            Wanted::Line(line) => line,
        };
        let on_line = |release: &&Release| release.line() == line;
        if let Some(release) = pinned.iter().chain(self.manifest.prereleases.keys()).find(on_line) {
            return Ok(*release);
        }
        let seen = self.cache.seen();
        match self.lock.releases.keys().chain(seen.releases.keys()).filter(on_line).max() {
            Some(newest) if self.network == Network::Offline => Ok(*newest),
            _ => self.look_up(wanted),
        }
    }

    /// Makes sure that the lock says what the release is made of.
    pub fn describe(&mut self, release: Release) -> Result<()> {
        if self.lock.releases.get(&release).is_none_or(Contents::is_empty)
            && !self.manifest.prereleases.contains_key(&release)
        {
            match self.cache.seen().releases.remove(&release) {
                Some(contents) => drop(self.lock.releases.insert(release, contents)),
                None => drop(self.look_up(Wanted::Exact(release))?),
            }
        }
        let major = release.major;
        ensure!(
            releases::names_wheels(self.manifest, major),
            "the manifest names no wheels for {major}.x; choose another release, or add {major} to \
             its `wheel` and `load` tables"
        );
        Ok(())
    }

    fn look_up(&mut self, wanted: Wanted) -> Result<Release> {
        if self.network == Network::Offline {
            let known: BTreeSet<_> = self
                .cache
                .seen()
                .releases
                .into_keys()
                .chain(self.lock.releases.keys().copied())
                .collect();
            bail!(
                "{wanted} is neither pinned nor cached, and --offline forbids looking it up. Run \
                 once without --offline, or choose one of {}",
                progress::list(known)
            );
        }
        let writer = self.cache.writer()?;
        let (release, contents) = releases::look_up(self.pip()?, &writer, self.manifest, wanted)?;
        let mut learned = Lock::default();
        learned.releases.insert(release, contents);
        writer.remember(learned.clone())?;
        self.lock.fill_from(learned);
        Ok(release)
    }

    /// The headers of each release, downloaded and pinned where they are not yet.
    pub fn headers(
        &mut self,
        releases: &[Release],
        selection: &Selection,
    ) -> Result<Vec<HeaderSet>> {
        let mut files = BTreeSet::new();
        for &release in releases {
            self.describe(release)?;
            files.extend(self.planner(release).plan(selection)?.files().into_iter().cloned());
        }
        let folders = self.folders(files)?;
        // Planned again, since a wheel may have turned out not to exist.
        let locate = |&release: &Release| {
            let Plan { units, left_out, .. } = self.planner(release).plan(selection)?;
            let mut set = HeaderSet { release, located: Vec::new(), left_out };
            for plan::Unit { library, target, files } in units {
                let include_dirs =
                    files.iter().filter_map(|file| folders.get(file)).cloned().collect();
                set.offer(self.manifest, Located { library, target, include_dirs });
            }
            Ok(set)
        };
        releases.iter().map(locate).collect()
    }

    fn folders(&mut self, mut files: BTreeSet<WheelFile>) -> Result<BTreeMap<WheelFile, PathBuf>> {
        let mut folders = BTreeMap::new();
        self.take_cached(&mut files, &mut folders);
        let Some(first) = files.first() else { return Ok(folders) };
        let damaged = |file: &&WheelFile| {
            self.sha256(file).is_some_and(|sha256| self.cache.has_entry(&sha256))
        };
        if self.network == Network::Offline {
            let (state, file) = files
                .iter()
                .find(damaged)
                .map_or(("lacks", first), |file| ("has a damaged copy of", file));
            bail!(
                "the cache {} {state} {file}, and --offline forbids downloading it ({} in all). Run \
                 once without --offline, or name a warm cache with --cache",
                self.cache.root().display(),
                files.len()
            );
        }
        let cache = self.cache.clone();
        let writer = cache.writer()?;
        // Another run may have fetched them while this one waited for the cache.
        self.take_cached(&mut files, &mut folders);
        if files.is_empty() {
            return Ok(folders);
        }
        let requests: Vec<_> =
            files.into_iter().map(|file| Request { sha256: self.sha256(&file), file }).collect();
        for Request { file, sha256 } in &requests {
            if sha256.as_ref().is_some_and(|sha256| cache.has_entry(sha256)) {
                progress::warning(format_args!(
                    "the cached headers of {file} are damaged; fetching them again"
                ));
            }
        }
        let mut learned = Lock::default();
        for fetched in download::headers(self.pip()?, &writer, &requests)? {
            learned.set_pin(&fetched.file, fetched.pin);
            folders.extend(fetched.include.map(|include| (fetched.file, include)));
        }
        writer.remember(learned.clone())?;
        self.lock.fill_from(learned);
        Ok(folders)
    }

    /// Moves the files whose headers are sound in the cache from `files` to `folders`.
    fn take_cached(
        &mut self,
        files: &mut BTreeSet<WheelFile>,
        folders: &mut BTreeMap<WheelFile, PathBuf>,
    ) {
        let unpinned = files.iter().any(|file| self.lock.pin(file).is_none());
        let seen = if unpinned { self.cache.seen() } else { Lock::default() };
        let look = |file: &WheelFile| {
            let pin = self.lock.pin(file).or(seen.pin(file))?;
            let include = match pin {
                Pin::Sha256(sha256) => Some(self.cache.headers(sha256)?),
                // A mirror may gain the file, so ask again where that is possible.
                Pin::Absent if self.network == Network::Allowed => return None,
                Pin::Absent => None,
            };
            Some((file.clone(), pin.clone(), include))
        };
        for (file, pin, include) in files.par_iter().filter_map(look).collect::<Vec<_>>() {
            files.remove(&file);
            self.lock.set_pin(&file, pin);
            folders.extend(include.map(|include| (file, include)));
        }
    }

    /// Downloads the whole of a component's wheel into `folder`, for those who need its libraries.
    pub fn whole_wheel(
        &mut self,
        release: Release,
        component: &str,
        platform: Target,
        folder: &Path,
    ) -> Result<PathBuf> {
        self.describe(release)?;
        let (wheel, _) = self
            .planner(release)
            .wheel(component)
            .with_context(|| format!("{release} has no {component} component"))?;
        let file = WheelFile { wheel, platform };
        ensure!(self.network == Network::Allowed, "--offline forbids downloading {file}");
        std::fs::create_dir_all(folder)?;
        let scratch = tempfile::tempdir_in(folder)?;
        let saved = download::whole(
            self.pip()?,
            &Request { sha256: self.sha256(&file), file },
            scratch.path(),
        )?;
        let kept = folder.join(saved.file_name().unwrap_or_default());
        std::fs::rename(saved, &kept)?;
        Ok(kept)
    }

    fn sha256(&self, file: &WheelFile) -> Option<String> {
        match self.lock.pin(file)? {
            Pin::Sha256(sha256) => Some(sha256.clone()),
            Pin::Absent => None,
        }
    }

    fn pip(&self) -> Result<&Pip> {
        match self.pip.get() {
            Some(pip) => Ok(pip),
            None => Pip::find().map(|pip| self.pip.get_or_init(|| pip)),
        }
    }

    /// A lock with just the pins that the selection needs in these releases.
    pub fn pins(&self, releases: &[Release], selection: &Selection) -> Result<Lock> {
        let mut pins = Lock::default();
        for &release in releases {
            let planner = self.planner(release);
            pins.releases.insert(release, planner.contents().cloned().unwrap_or_default());
            // Planned without digests, so that the files known to be absent are listed too.
            let bare = Planner { lock: &pins, ..planner }.plan(selection)?;
            for file in bare.files() {
                self.lock.pin(file).into_iter().for_each(|pin| pins.set_pin(file, pin.clone()));
            }
        }
        Ok(pins)
    }
}
