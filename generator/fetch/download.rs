//! Downloads wheels and puts their verified headers in the cache, in as few runs of pip as will do.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::cache::Writer;
use super::pip::{Outcome, Pip, platform_tags};
use super::wheel;
use crate::common::digest;
use crate::common::progress;
use crate::model::Target;
use crate::project::lock::{self, Pin, WheelFile};

/// pip spends its time starting up and waiting for the network, so a few run side by side.
const PARALLEL_RUNS: usize = 4;

pub struct Request {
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

pub fn headers(pip: &Pip, cache: &Writer, requests: &[Request]) -> Result<Vec<Fetched>> {
    let count = requests.len();
    progress::step(format_args!(
        "Fetching {count} wheel{} with pip",
        if count == 1 { "" } else { "s" }
    ));
    let style = ProgressStyle::with_template("{spinner} [{bar:30}] {pos}/{len} wheels, {elapsed}")?;
    let bar = ProgressBar::new(count as u64).with_style(style.progress_chars("=> "));
    bar.enable_steady_tick(Duration::from_millis(120));

    let queue = Mutex::new(batches(requests).into_iter());
    let next = || queue.lock().ok()?.next();
    let work = || -> Result<Vec<Fetched>> {
        let mut fetched = Vec::new();
        while let Some(batch) = next() {
            // After a failure the other threads start nothing new.
            fetched
                .extend(run(pip, cache, batch, &bar).inspect_err(|_| while next().is_some() {})?);
        }
        Ok(fetched)
    };
    let results: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..PARALLEL_RUNS).map(|_| scope.spawn(work)).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    bar.finish_and_clear();
    Ok(results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// One run of pip serves one platform, and one version of each package.
fn batches(requests: &[Request]) -> Vec<Vec<&Request>> {
    let mut batches: Vec<Vec<&Request>> = Vec::new();
    for request in requests {
        let fits = |other: &&Request| {
            other.file.platform == request.file.platform
                && other.file.wheel.name != request.file.wheel.name
        };
        match batches.iter_mut().find(|batch| batch.iter().all(fits)) {
            Some(batch) => batch.push(request),
            None => batches.push(vec![request]),
        }
    }
    batches
}

fn run(
    pip: &Pip,
    cache: &Writer,
    mut batch: Vec<&Request>,
    bar: &ProgressBar,
) -> Result<Vec<Fetched>> {
    let say = |line: &str| bar.suspend(|| progress::step(line));
    let folder = cache.scratch()?;
    let mut fetched = Vec::new();
    while let Some(first) = batch.first() {
        let requirements: Vec<_> =
            batch.iter().map(|request| request.file.wheel.to_string()).collect();
        let Outcome::NotFound { requirement, versions, log } =
            pip.download(&requirements, first.file.platform, folder.path(), &say)?
        else {
            break;
        };
        let index = requirements.iter().position(|asked| *asked == requirement);
        let Request { file, sha256 } =
            batch.remove(index.with_context(|| format!("pip cannot find {requirement}"))?);
        // Older releases do not say which machines they ship for, but all ship for Linux x86-64.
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
        say(&format!("  fetched {file}"));
        fetched.push(Fetched { file, pin: Pin::Sha256(sha256), include: Some(include) });
        bar.inc(1);
    }
    Ok(fetched)
}

/// Downloads one wheel into `folder` and keeps it whole.
pub fn whole(pip: &Pip, request: &Request, folder: &Path) -> Result<PathBuf> {
    let file = &request.file;
    let report = |line: &str| progress::step(line);
    match pip.download(&[file.wheel.to_string()], file.platform, folder, &report)? {
        Outcome::Saved => Ok(verified(request, folder)?.0),
        Outcome::NotFound { versions, .. } => bail!(not_found(file, &versions)),
    }
}

/// The file that pip saved for the request and its digest, which is the pinned one.
pub fn verified(Request { file, sha256 }: &Request, folder: &Path) -> Result<(PathBuf, String)> {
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
         index that `pip config list` shows, or name another version, with --lib NAME=VERSION or under [overrides] in the manifest"
    )
}
