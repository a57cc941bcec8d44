//! Gets each wheel's headers from the cache, and downloads the wheels that are not cached.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::download::{self, WheelRequest};
use super::{Fetcher, Network};
use crate::common::{parallel, progress};
use crate::project::lock::{Lock, Pin, WheelFile};
use crate::project::manifest::WheelName;

impl Fetcher<'_> {
    /// Returns the include folder of each wheel file. A file that turns out not to exist gets no
    /// folder, and is pinned as absent.
    pub(super) fn folders(
        &mut self,
        mut files: BTreeSet<WheelFile>,
    ) -> Result<BTreeMap<WheelFile, PathBuf>> {
        let mut folders = BTreeMap::new();
        self.take_cached(&mut files, &mut folders);
        let Some(first) = files.first() else { return Ok(folders) };
        if self.network == Network::Offline {
            let (state, file) = match files.iter().find(|file| self.has_entry(file)) {
                Some(file) => ("has a damaged copy of", file),
                None => ("lacks", first),
            };
            bail!(
                "the cache {} {state} {file}, and --offline forbids downloading it (wheels to \
                 download: {}). Run once without --offline, or use --cache with a cache that has \
                 them",
                self.cache.root().display(),
                files.len()
            );
        }
        let cache = self.cache.clone();
        let writer = cache.writer()?;
        // Another run may have fetched the files while this run waited for the cache's lock.
        self.take_cached(&mut files, &mut folders);
        if files.is_empty() {
            return Ok(folders);
        }
        let requests: Vec<_> = files
            .into_iter()
            .map(|file| WheelRequest { sha256: self.sha256(&file), file })
            .collect();
        for WheelRequest { file, .. } in &requests {
            if self.has_entry(file) {
                progress::warning(format_args!(
                    "the cached headers of {file} are damaged; fetching them again"
                ));
            }
        }
        self.announce_size(&requests);
        let mut learned = Lock::default();
        for fetched in download::headers(&writer, &requests)? {
            learned.set_pin(&fetched.file, fetched.pin);
            folders.extend(fetched.include.map(|include| (fetched.file, include)));
        }
        writer.remember(learned.clone())?;
        self.lock.fill_from(learned);
        Ok(folders)
    }

    /// Prints the size of the download, counting the wheels whose size is in the manifest.
    fn announce_size(&self, requests: &[WheelRequest]) {
        let mut sizes: BTreeMap<&WheelName, u64> = BTreeMap::new();
        for name in requests.iter().map(|request| &request.file.wheel.name) {
            let size = self.manifest.components.values().find_map(|component| {
                let (major, _) = component.wheel.iter().find(|(_, wheel)| *wheel == name)?;
                component.megabytes.get(major)
            });
            size.into_iter().for_each(|&size| *sizes.entry(name).or_default() += u64::from(size));
        }
        if !sizes.is_empty() {
            let each = sizes.iter().map(|(name, size)| format!("{name} {size} MB"));
            progress::note(format_args!(
                "about {} MB to download ({}); only the headers are kept",
                sizes.values().sum::<u64>(),
                progress::list(each)
            ));
        }
    }

    /// Moves each file that has valid headers in the cache from `files` to `folders`.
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
                // A mirror may have added the file since, so ask again unless offline.
                Pin::Absent if self.network == Network::Allowed => return None,
                Pin::Absent => None,
            };
            Some((file.clone(), pin.clone(), include))
        };
        for (file, pin, include) in parallel::map(files.iter(), look).into_iter().flatten() {
            files.remove(&file);
            self.lock.set_pin(&file, pin);
            folders.extend(include.map(|include| (file, include)));
        }
    }
}
