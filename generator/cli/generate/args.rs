//! The options of `codegen` without a command, and the releases that they name.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;

use crate::fetch::Fetcher;
use crate::model::{Release, ReleaseSpec, Target};
use crate::project::manifest::{CrateName, DocSource};

#[derive(Clone, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Args {
    /// A release, such as 13.3.0. 13.3 means the pinned 13.3.x, or else the newest 13.3.x. May repeat
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    pub ctk: Vec<ReleaseSpec>,

    /// Generate every release that the manifest lists
    #[arg(long)]
    pub all: bool,

    /// Write nothing; list what is stale, and exit with 1 if anything is
    #[arg(long)]
    pub check: bool,

    /// Write a standalone crate in DIR, and change nothing else [default outside a project: ./NAME]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,

    /// The standalone crate's name [default: its present name, or the manifest's, or ctk-bindings]
    #[arg(long)]
    pub name: Option<CrateName>,

    /// Generate only these libraries and their dependencies; `codegen list` names them.
    /// NAME=VERSION picks a library's version
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub lib: Vec<String>,

    /// Generate only for this target. May repeat [default: every target that the release ships for]
    #[arg(long, value_name = "TRIPLE", value_delimiter = ',')]
    pub target: Vec<Target>,

    /// Read headers from an installed toolkit, conda prefix, site-packages or include folder,
    /// instead of from wheels
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "all")]
    pub cuda_home: Option<PathBuf>,

    /// Where doc comments come from: codegen's text (own) or the headers' comments (header)
    /// [default: own, unless the manifest or the crate in DIR records header]
    #[arg(long, value_name = "WHOSE")]
    pub text: Option<DocSource>,

    /// Ignore the snapshots, and parse every library of every release again, which may download
    /// gigabytes
    #[arg(long)]
    pub refresh: bool,

    /// Switch a release to another patch or wheel version even if that breaks the crate's users
    #[arg(long)]
    pub allow_breaking: bool,
}

impl Args {
    pub fn names_releases(&self) -> bool {
        self.all || !self.ctk.is_empty() || self.cuda_home.is_some()
    }
}

/// The releases that `--ctk` names, oldest first. `13.3` means the first 13.3.x in `pinned`.
pub fn named_releases(
    ctk: &[ReleaseSpec],
    fetcher: &mut Fetcher,
    pinned: &[Release],
) -> Result<Vec<Release>> {
    let resolved = ctk.iter().map(|&spec| fetcher.resolve(spec, pinned));
    let mut releases = resolved.collect::<Result<Vec<_>>>()?;
    releases.sort();
    releases.dedup();
    if let Some([a, b]) =
        releases.windows(2).find(|pair| pair[0].minor_release() == pair[1].minor_release())
    {
        bail!(
            "{a} and {b} would both be the module {}; name one of them",
            a.minor_release().module()
        );
    }
    Ok(releases)
}

/// `base` with `named` added, each of which replaces any other patch of the same minor release.
pub fn with_releases(base: &[Release], named: &[Release]) -> Vec<Release> {
    let stays = |release: &&Release| {
        named.iter().all(|named| named.minor_release() != release.minor_release())
    };
    let mut releases: Vec<Release> = base.iter().filter(stays).chain(named).copied().collect();
    releases.sort();
    releases
}
