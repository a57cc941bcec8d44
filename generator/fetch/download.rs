//! Downloads wheels and stores their verified headers in the cache, with as few runs of pip as
//! possible.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::cache::CacheWriter;
use super::pip::{self, PipResult, platform_tags};
use super::wheel;
use crate::common::{digest, parallel, progress};
use crate::model::Target;
use crate::project::lock::{self, Pin, WheelFile};

/// pip spends most of its time starting up and waiting for the network, so several pip processes
/// run at once.
const PARALLEL_RUNS: usize = 4;

pub struct WheelRequest {
    pub file: WheelFile,
    /// `None` for a wheel that is not pinned yet.
    pub sha256: Option<String>,
}

pub struct Fetched {
    pub file: WheelFile,
    pub pin: Pin,
    /// `None` for [`Pin::Absent`].
    pub include: Option<PathBuf>,
}

pub fn headers(cache: &CacheWriter, requests: &[WheelRequest]) -> Result<Vec<Fetched>> {
    let count = requests.len();
    let plural = if count == 1 { "" } else { "s" };
    progress::step(format_args!("Fetching {count} wheel{plural} with pip"));
    let style = ProgressStyle::with_template("{spinner} [{bar:30}] {pos}/{len} wheels, {elapsed}")?;
    let bar = ProgressBar::new(count as u64).with_style(style.progress_chars("=> "));
    bar.enable_steady_tick(Duration::from_millis(120));

    let pool = rayon::ThreadPoolBuilder::new().num_threads(PARALLEL_RUNS).build()?;
    // Only the batches after a failed one are left out, so every run reports the same error.
    let first_failure = AtomicUsize::new(usize::MAX);
    let fetch = |(index, batch)| match first_failure.load(Ordering::Relaxed) < index {
        true => Ok(Vec::new()),
        false => run(cache, batch, &bar)
            .inspect_err(|_| _ = first_failure.fetch_min(index, Ordering::Relaxed)),
    };
    let fetched =
        pool.install(|| parallel::try_map(batches(requests).into_iter().enumerate(), fetch));
    bar.finish_and_clear();
    Ok(fetched?.into_iter().flatten().collect())
}

/// Groups the requests. One run of pip can download for only one platform, and only one version of
/// each package.
fn batches(requests: &[WheelRequest]) -> Vec<Vec<&WheelRequest>> {
    let mut batches: Vec<Vec<&WheelRequest>> = Vec::new();
    for request in requests {
        let can_share_run = |other: &&WheelRequest| {
            other.file.platform == request.file.platform
                && other.file.wheel.name != request.file.wheel.name
        };
        match batches.iter_mut().find(|batch| batch.iter().all(can_share_run)) {
            Some(batch) => batch.push(request),
            None => batches.push(vec![request]),
        }
    }
    batches
}

fn run(
    cache: &CacheWriter,
    mut batch: Vec<&WheelRequest>,
    bar: &ProgressBar,
) -> Result<Vec<Fetched>> {
    let report = |line: &str| bar.suspend(|| progress::step(line));
    let folder = cache.scratch()?;
    let mut fetched = Vec::new();
    while let Some(first) = batch.first() {
        let requirements: Vec<_> =
            batch.iter().map(|request| request.file.wheel.to_string()).collect();
        let PipResult::NotFound { requirement, versions, log } =
            pip::download(&requirements, first.file.platform, folder.path(), &report)?
        else {
            break;
        };
        let index = requirements.iter().position(|asked| *asked == requirement);
        let WheelRequest { file, sha256 } =
            batch.remove(index.with_context(|| format!("pip cannot find {requirement}"))?);
        // Older releases do not list their CPU architectures, so an unpinned wheel may simply not
        // exist for this platform. Every release has wheels for Linux x86-64.
        if sha256.is_some()
            || file.platform == Target::LinuxX64
            || !log.shows_unpublished(&file.wheel, &platform_tags(file.platform))
        {
            bail!(not_found(file, &versions));
        }
        fetched.push(Fetched { file: file.clone(), pin: Pin::Absent, include: None });
        bar.inc(1);
    }
    for request in batch {
        let (path, sha256) = verified(request, folder.path())?;
        let file = request.file.clone();
        let include = cache.add(&path, &sha256).with_context(|| format!("cannot use {file}"))?;
        report(&format!("  fetched {file}"));
        fetched.push(Fetched { file, pin: Pin::Sha256(sha256), include: Some(include) });
        bar.inc(1);
    }
    Ok(fetched)
}

/// Downloads one wheel into `folder` without unpacking it.
pub fn whole(request: &WheelRequest, folder: &Path) -> Result<PathBuf> {
    let file = &request.file;
    let report = |line: &str| progress::step(line);
    match pip::download(&[file.wheel.to_string()], file.platform, folder, &report)? {
        PipResult::Saved => Ok(verified(request, folder)?.0),
        PipResult::NotFound { versions, .. } => bail!(not_found(file, &versions)),
    }
}

/// Finds the file that pip saved for the request, and returns it with its digest. Fails if the
/// digest differs from the pinned one.
pub fn verified(
    WheelRequest { file, sha256 }: &WheelRequest,
    folder: &Path,
) -> Result<(PathBuf, String)> {
    let (path, _) = wheel::find(folder, &file.wheel.name)?;
    let actual = digest::sha256_of_file(&path)?;
    let expected = sha256.as_ref().unwrap_or(&actual);
    ensure!(
        actual == *expected,
        "{file} does not match its pinned SHA-256 digest, so it was not used\n    \
         pinned:     {expected}\n    downloaded: {actual}\n\
         The download is damaged or the file was replaced. Run `pip cache purge` and try again, or \
         check the mirror. If you trust the new file, put its digest in {}",
        lock::FILE_NAME
    );
    Ok((path, actual))
}

fn not_found(file: &WheelFile, versions: &[String]) -> String {
    let offered = if versions.is_empty() { "none".to_owned() } else { versions.join(", ") };
    format!(
        "pip cannot find {file} (the versions it can find: {offered}). Check the network and the \
         index that `pip config list` shows, or choose another version with --lib NAME=VERSION or \
         under [overrides] in the manifest"
    )
}
