//! Gets a release's headers, either from NVIDIA's wheels through the cache or from an installed
//! toolkit. When the cache has everything, this starts no process and needs no network.

mod binary;
mod cache;
mod cached;
mod compilers;
mod components;
mod download;
mod examine;
mod installed;
mod located;
pub mod metadata;
mod missing;
mod newer;
mod origins;
mod pip;
mod pip_log;
mod pip_process;
mod plan;
mod releases;
mod wheel;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::model::{Release, Target};
use crate::project::lock::{Lock, Pin, WheelFile};
use crate::project::manifest::{Manifest, Selection};
pub use binary::Binary;
pub use cache::Cache;
pub use examine::binaries_under;
pub use installed::installed;
pub use located::{HeaderSet, Located};
pub use newer::{Newer, version_rank};
pub use plan::{WheelPlan, WheelPlanner};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    Allowed,
    Offline,
}

pub struct Fetcher<'a> {
    manifest: &'a Manifest,
    /// The pins that the fetcher was created with, and those of everything it has fetched since.
    pub lock: Lock,
    pub cache: Cache,
    network: Network,
}

impl<'a> Fetcher<'a> {
    pub fn new(manifest: &'a Manifest, lock: Lock, cache: Cache, network: Network) -> Self {
        Self { manifest, lock, cache, network }
    }

    /// Adds these pins, replacing any that the fetcher has for the same files.
    pub fn prefer_pins(&mut self, mut pins: Lock) {
        pins.fill_from(std::mem::take(&mut self.lock));
        self.lock = pins;
    }

    pub fn is_cached(&self, file: &WheelFile) -> bool {
        self.sha256(file).is_some_and(|sha256| self.cache.headers(&sha256).is_some())
    }

    /// Whether the wheel's headers are in the cache or may be downloaded.
    pub fn can_get(&self, file: &WheelFile) -> bool {
        self.network == Network::Allowed || self.is_cached(file)
    }

    /// The cache folder for the headers of the library's main wheel, without its dependencies.
    /// Nothing is downloaded or verified, so the folder may not exist.
    pub fn cached_headers(
        &self,
        release: Release,
        selection: &Selection,
        library: &str,
        target: Target,
    ) -> Option<PathBuf> {
        let own = self.manifest.select(&[library.to_owned()], &[target]).ok()?;
        let own = Selection { versions: selection.versions.clone(), ..own };
        let units = self.planner(release).plan(&own).ok()?.units;
        let wheel = units.iter().find(|unit| unit.library == library)?.files.first()?;
        Some(self.cache.unverified_headers(&self.sha256(wheel)?))
    }

    pub fn planner(&self, release: Release) -> WheelPlanner<'_> {
        WheelPlanner { manifest: self.manifest, lock: &self.lock, release }
    }

    /// Locates the headers of each release, downloading and pinning any wheel that is not cached.
    pub fn headers(
        &mut self,
        releases: &[Release],
        selection: &Selection,
    ) -> Result<Vec<HeaderSet>> {
        let libraries = selection.libraries.iter();
        for folder in libraries.flat_map(|library| self.manifest.header_folders(library)) {
            ensure!(
                folder.is_dir(),
                "{} is not a folder; correct the component's `folder` in the manifest",
                folder.display()
            );
        }
        let mut files = BTreeSet::new();
        for &release in releases {
            self.load_release(release)?;
            files.extend(self.planner(release).plan(selection)?.files().into_iter().cloned());
        }
        let folders = self.folders(files)?;
        // Plan again, since the download may have shown that a wheel does not exist.
        let locate = |&release: &Release| {
            let WheelPlan { units, left_out } = self.planner(release).plan(selection)?;
            let mut set = HeaderSet { left_out, ..HeaderSet::new(release, None) };
            for plan::LibraryWheels { library, target, files } in units {
                let include_dirs =
                    files.iter().filter_map(|file| folders.get(file)).cloned().collect();
                set.add_if_complete(self.manifest, Located { library, target, include_dirs });
            }
            Ok(set)
        };
        releases.iter().map(locate).collect()
    }

    fn sha256(&self, file: &WheelFile) -> Option<String> {
        match self.lock.pin(file)? {
            Pin::Sha256(sha256) => Some(sha256.clone()),
            Pin::Absent => None,
        }
    }

    /// Whether the cache has a folder for the wheel, even a damaged one.
    fn has_entry(&self, file: &WheelFile) -> bool {
        self.sha256(file).is_some_and(|sha256| self.cache.has_entry(&sha256))
    }

    /// A lock with just the pins that the selection needs in these releases.
    pub fn pins(&self, releases: &[Release], selection: &Selection) -> Result<Lock> {
        let mut pins = Lock::default();
        for &release in releases {
            let planner = self.planner(release);
            pins.releases.insert(release, planner.contents().cloned().unwrap_or_default());
            // Plan without the digests, so that the files pinned as absent are listed too.
            let bare = WheelPlanner { lock: &pins, ..planner }.plan(selection)?;
            for file in bare.files() {
                self.lock.pin(file).into_iter().for_each(|pin| pins.set_pin(file, pin.clone()));
            }
        }
        Ok(pins)
    }
}
