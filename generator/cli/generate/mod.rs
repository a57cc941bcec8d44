//! `codegen` without a command generates a project's `generated/`, or a standalone crate.

mod committed;
mod moves;
mod recorded;
mod standalone;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueHint;

use super::{Outcome, print};
use crate::cli::Options;
use crate::fetch::Fetcher;
use crate::model::{Release, ReleaseSpec, Target};
use crate::project::manifest::{CrateName, DocSource};
use crate::project::{Home, Project};
pub use summary::{count, shown};

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Args {
    /// A release, such as 13.3.0. 13.3 means the pinned 13.3.x, else the newest. May repeat
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    ctk: Vec<ReleaseSpec>,

    /// Every release that the manifest commits
    #[arg(long)]
    all: bool,

    /// Write nothing; list what is stale, and exit with 1 if anything is
    #[arg(long)]
    check: bool,

    /// Write a standalone crate in DIR, and change nothing else [default outside a project: ./NAME]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// The standalone crate's name [default: the one it has, else the manifest's, else ctk-bindings]
    #[arg(long)]
    name: Option<CrateName>,

    /// Only these libraries, and those that they need; `codegen list` names them. A=VERSION picks a version
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    lib: Vec<String>,

    /// Only this target. May repeat [default: every target that the release ships for]
    #[arg(long, value_name = "TRIPLE", value_delimiter = ',')]
    target: Vec<Target>,

    /// Read an installed toolkit, conda prefix, site-packages or include folder, not wheels
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "all")]
    cuda_home: Option<PathBuf>,

    /// Whose words go into docs and explanations [default: what DIR has, or own for a new --out DIR; else the manifest's]
    #[arg(long, value_name = "WHOSE")]
    text: Option<DocSource>,

    /// Parse every library of every release again, the extra ones and the history too, whose wheels are large
    #[arg(long)]
    refresh: bool,

    /// Move a committed minor release to another patch or wheel even if that breaks its users
    #[arg(long)]
    allow_breaking: bool,
}

impl Args {
    fn names_releases(&self) -> bool {
        self.all || !self.ctk.is_empty() || self.cuda_home.is_some()
    }
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    match (Home::find(options.manifest.as_deref())?, &args.out) {
        (Some(home), None) => committed::run(args, options, home),
        (home, out) => {
            let named = || args.name.clone().unwrap_or_default().to_string().into();
            standalone::run(args, options, Project::open(home)?, &out.clone().unwrap_or_else(named))
        }
    }
}

/// `codegen --all` in that project.
pub fn all(options: &Options, home: Home) -> Result<Outcome> {
    committed::run(&Args { all: true, ..Args::default() }, options, home)
}

/// The releases that `--ctk` names, oldest first. A minor release means its first patch in `pinned`.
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

/// `base` with `named` added, each in the place of any other patch of it.
fn overlaid(base: &[Release], named: &[Release]) -> Vec<Release> {
    let stays = |release: &&Release| {
        named.iter().all(|named| named.minor_release() != release.minor_release())
    };
    let mut releases: Vec<Release> = base.iter().filter(stays).chain(named).copied().collect();
    releases.sort();
    releases
}

/// Ends a `--check`. `report` has a line for each of the `stale` files. The fix needs the option
/// `implied` beside those that were typed.
fn verdict(folder: &Path, stale: usize, report: &str, implied: Option<&str>) -> Result<Outcome> {
    if stale == 0 {
        print(&format!("{} is up to date\n", summary::shown(folder)))?;
        return Ok(Outcome::Done);
    }
    let stale = summary::count(stale, "stale file", "stale files");
    print(&format!("{report}{stale}; to fix, run `{}`\n", command_without_check(implied)))?;
    Ok(Outcome::Flagged)
}

fn command_without_check(implied: Option<&str>) -> String {
    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut words: Vec<String> = typed.filter(|word| word != "--check").collect();
    words.extend(implied.map(str::to_owned));
    let chooses = |word: &String| {
        ["--ctk", "--all", "--refresh", "--cuda-home", "--out"]
            .iter()
            .any(|flag| word.starts_with(flag))
    };
    if !words.iter().any(chooses) {
        words.insert(0, "--all".to_owned());
    }
    let quoted =
        |word: &String| match word.chars().all(|c| c.is_alphanumeric() || "-_./,=:".contains(c)) {
            true => format!(" {word}"),
            false => format!(" '{}'", word.replace('\'', r"'\''")),
        };
    format!("codegen{}", words.iter().map(quoted).collect::<String>())
}
