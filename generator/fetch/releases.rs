//! Resolves the release that the user named, and reads its list of components from the toolkit's
//! wheel.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::cache::CacheWriter;
use super::pip::{self, PipResult};
use super::{Fetcher, Network, metadata, wheel};
use crate::common::progress;
use crate::model::{Release, ReleaseSpec, Target};
use crate::project::lock::{Lock, ReleaseWheels};
use crate::project::manifest::Manifest;

impl Fetcher<'_> {
    /// Resolves `spec` to a patch release. For a minor release, a patch in `pinned` is preferred to
    /// the newest one.
    pub fn resolve(&mut self, spec: ReleaseSpec, pinned: &[Release]) -> Result<Release> {
        let minor = match spec {
            ReleaseSpec::Exact(release) => return Ok(release),
            ReleaseSpec::Minor(minor) => minor,
        };
        let is_patch = |release: &&Release| release.minor_release() == minor;
        if let Some(release) = pinned.iter().chain(self.manifest.prereleases.keys()).find(is_patch)
        {
            return Ok(*release);
        }
        let seen = self.cache.seen();
        let known = self.lock.releases.keys().chain(seen.releases.keys()).filter(is_patch);
        match known.filter(|release| !self.manifest.declined.contains_key(release)).max() {
            Some(newest) if self.network == Network::Offline => Ok(*newest),
            _ => self.look_up(spec),
        }
    }

    /// Makes sure that the lock lists the release's components, asking the package index if
    /// necessary.
    pub fn load_release(&mut self, release: Release) -> Result<()> {
        if self.lock.releases.get(&release).is_none_or(ReleaseWheels::is_empty)
            && !self.manifest.prereleases.contains_key(&release)
        {
            match self.cache.seen().releases.remove(&release) {
                Some(contents) => drop(self.lock.releases.insert(release, contents)),
                None => drop(self.look_up(ReleaseSpec::Exact(release))?),
            }
        }
        let major = release.major;
        ensure!(
            names_wheels(self.manifest, major),
            "the manifest names no wheels for {major}.x; choose another release, or add {major} \
             to its `wheel` and `load` tables"
        );
        Ok(())
    }

    fn look_up(&mut self, spec: ReleaseSpec) -> Result<Release> {
        if self.network == Network::Offline {
            let cached = self.cache.seen().releases.into_keys();
            let known: BTreeSet<_> = cached.chain(self.lock.releases.keys().copied()).collect();
            bail!(
                "{spec} is neither pinned nor cached, and --offline forbids looking it up. Run \
                 once without --offline, or choose one of {}",
                progress::list(known)
            );
        }
        let writer = self.cache.writer()?;
        let (release, contents) = ask_index(&writer, self.manifest, spec)?;
        let mut learned = Lock::default();
        learned.releases.insert(release, contents);
        // `codegen list` shows every remembered release, so remember only those that can be used.
        if names_wheels(self.manifest, release.major) {
            writer.remember(learned.clone())?;
        }
        self.lock.fill_from(learned);
        Ok(release)
    }
}

fn ask_index(
    cache: &CacheWriter,
    manifest: &Manifest,
    spec: ReleaseSpec,
) -> Result<(Release, ReleaseWheels)> {
    let name = &manifest.toolkit.wheel;
    let requirement = match spec {
        ReleaseSpec::Exact(release) => format!("{name}=={release}"),
        ReleaseSpec::Minor(minor) => format!("{name}=={minor}.*"),
    };
    progress::step(format_args!("Looking up {requirement} with pip"));
    // A release under `[declined]` is used if `--ctk` gives its full version, but is never chosen
    // for a minor release such as `--ctk 13.3`.
    let is_skipped =
        |release: &&Release| matches!(spec, ReleaseSpec::Minor(_)) && spec.admits(**release);
    let declined = Vec::from_iter(manifest.declined.keys().filter(is_skipped));
    let requirement =
        declined.iter().fold(requirement, |text, release| format!("{text},!={release}"));
    let folder = cache.scratch()?;
    // The wheel is tiny, so its download gets no progress line.
    let report = |line: &str| {
        if !line.trim_start().starts_with("downloading") {
            progress::step(line);
        }
    };
    if let PipResult::NotFound { versions, .. } =
        pip::download(&[requirement], Target::LinuxX64, folder.path(), &report)?
    {
        ensure!(
            declined.is_empty(),
            "the manifest lists {} under [declined], and the index has no other patch of {spec}; \
             to use a declined release anyway, give its full version",
            progress::list(&declined)
        );
        let exist = versions.iter().filter_map(|version| version.parse::<Release>().ok());
        // Older versions of pip list yanked releases too. Do not suggest the one that just failed.
        let exist = exist.filter(|&release| !spec.admits(release));
        let exist = progress::list(exist.filter(|release| names_wheels(manifest, release.major)));
        ensure!(
            !exist.is_empty(),
            "pip finds no release of {name}, so {spec} cannot be looked up. Check the network, \
             and the index that `pip config list` shows"
        );
        bail!("there is no release {spec}; the releases are {exist}");
    }
    let (path, version) = wheel::find(folder.path(), name)?;
    let release: Release = version.parse().ok().with_context(|| {
        format!(
            "{spec} is only published as the pre-release {version}; to use it, list its \
             components under [prereleases] in the manifest"
        )
    })?;
    let metadata =
        wheel::metadata(&path).with_context(|| format!("cannot use {name}=={version}"))?;
    let contents = metadata::contents(&metadata);
    ensure!(
        !contents.is_empty(),
        "{name}=={version} lists no components; name them under [prereleases] in the manifest"
    );
    Ok((release, contents))
}

fn names_wheels(manifest: &Manifest, major: u16) -> bool {
    manifest.components.values().any(|component| component.wheel.contains_key(&major))
}
