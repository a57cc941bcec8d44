//! Inspects a wheel or a folder that is not in the manifest yet, for `add-library`.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::download::{self, WheelRequest};
use super::pip::{self, PipResult};
use super::{Binary, Fetcher, Network, wheel};
use crate::common::progress;
use crate::model::{Release, Target};
use crate::project::lock::{Lock, Pin, Wheel, WheelFile};
use crate::project::manifest::{Manifest, Version, WheelName};

/// The contents of one platform's wheel file.
pub struct WheelContents {
    pub version: Version,
    pub bytes: u64,
    /// The one-line description from the wheel's metadata.
    pub summary: String,
    /// The cache's folder with the wheel's headers.
    pub include: PathBuf,
    pub binaries: Vec<Binary>,
}

impl Fetcher<'_> {
    /// Downloads the newest version that satisfies `bound`, such as `==1.2`, and caches its headers
    /// for the run that generates the bindings. If no version does, the inner error lists the
    /// versions that exist.
    pub fn examine(
        &mut self,
        name: &WheelName,
        bound: &str,
        platform: Target,
    ) -> Result<Result<WheelContents, Vec<String>>> {
        ensure!(
            self.network == Network::Allowed,
            "add-library has to download {name}, because the cache keeps no shared libraries; run \
             without --offline"
        );
        let cache = self.cache.clone();
        let writer = cache.writer()?;
        let (folder, wanted) = (writer.scratch()?, format!("{name}{bound}"));
        progress::step(format_args!("Fetching {wanted} for {} with pip", platform.short_name()));
        let report = |line: &str| progress::step(line);
        if let PipResult::NotFound { versions, .. } =
            pip::download(&[wanted], platform, folder.path(), &report)?
        {
            return Ok(Err(versions));
        }
        let version = Version::try_from(wheel::find(folder.path(), name)?.1)?;
        let wheel = Wheel { name: name.clone(), version: version.clone() };
        let file = WheelFile { wheel, platform };
        let request = WheelRequest { sha256: self.sha256(&file), file: file.clone() };
        let (path, sha256) = download::verified(&request, folder.path())?;
        let read = || -> Result<WheelContents> {
            let metadata = wheel::metadata(&path)?;
            let summary = metadata.lines().find_map(|line| line.strip_prefix("Summary:"));
            Ok(WheelContents {
                version,
                bytes: path.metadata()?.len(),
                summary: summary.unwrap_or_default().to_owned(),
                include: writer.add(&path, &sha256)?,
                binaries: wheel::binaries(&path, folder.path())?,
            })
        };
        let examined = read().with_context(|| format!("cannot use {file}"))?;
        let mut learned = Lock::default();
        learned.set_pin(&file, Pin::Sha256(sha256));
        writer.remember(learned.clone())?;
        self.lock.fill_from(learned);
        Ok(Ok(examined))
    }

    /// The include folder of one component, or `None` if the release lacks it for the target.
    pub fn component(
        &mut self,
        release: Release,
        component: &str,
        target: Target,
    ) -> Result<Option<PathBuf>> {
        if let Some(folder) = &self.manifest.components[component].folder {
            return Ok(Some(folder.clone()));
        }
        let selection = self.manifest.select(&[], &[])?;
        let Ok(file) = self.planner(release).file(component, target, &selection) else {
            return Ok(None);
        };
        Ok(self.folders([file].into())?.into_values().next())
    }

    /// A fetcher for another manifest, with the same cache and pins.
    pub fn with_manifest<'b>(&self, manifest: &'b Manifest) -> Fetcher<'b> {
        Fetcher::new(manifest, self.lock.clone(), self.cache.clone(), self.network)
    }
}

/// The shared libraries of an installation, searched as deep as `targets/<platform>/lib`.
pub fn binaries_under(root: &Path) -> Vec<Binary> {
    let entries = WalkDir::new(root).max_depth(4).sort_by_file_name().into_iter().flatten();
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path();
        if !Binary::is_library_name(entry.file_name().to_str()?) || !path.is_file() {
            return None;
        }
        let name = path.strip_prefix(root).ok()?.to_str()?.replace('\\', "/");
        Binary::read(name, &File::open(path).ok()?)
    };
    entries.filter_map(read).collect()
}
