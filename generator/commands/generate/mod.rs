//! `codegen` without a command: releases in, a project's `generated/` or a standalone crate out.

mod committed;
mod moves;
mod standalone;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueHint;

use super::{Outcome, print};
use crate::fetch::Fetcher;
use crate::lower::{Flavor, Input};
use crate::manifest::{Text, Wanted};
use crate::model::{Release, Target, Toolkit};
use crate::progress;
use crate::project::{Home, Project};
use crate::render::{self, Rendered};
use crate::snapshot::Store;
use crate::source::{Options, Source};

#[derive(Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Args {
    /// A release, such as 13.3.0. 13.3 means the pinned 13.3.x, else the newest. May repeat
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    ctk: Vec<Wanted>,

    /// Every release that the manifest commits
    #[arg(long)]
    all: bool,

    /// Write nothing; list what is stale, and exit with 1 if anything is
    #[arg(long)]
    check: bool,

    /// Write a standalone crate in DIR, and change nothing else [default outside a project: ./ctk-bindings]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// Only these libraries, and those that they need; `codegen list` names them. A=VERSION picks a version
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    lib: Vec<String>,

    /// Only this target. May repeat [default: every target that the release ships for]
    #[arg(long, value_name = "TRIPLE", value_delimiter = ',')]
    target: Vec<Target>,

    /// Read an installed toolkit, conda prefix, site-packages or include folder, not wheels
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "all")]
    cuda_home: Option<PathBuf>,

    /// Whose words go into docs and explanations [default: header for --out, else the manifest's]
    #[arg(long, value_name = "WHOSE")]
    text: Option<Text>,

    /// Move a committed minor release to another patch even if that breaks its users
    #[arg(long)]
    allow_breaking: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    match (Home::find(options.manifest.as_deref())?, &args.out) {
        (Some(home), None) => committed::run(args, options, home),
        (home, out) => {
            let out = out.as_deref().unwrap_or(Path::new("ctk-bindings"));
            standalone::run(args, options, &Project::open(home)?, out)
        }
    }
}

/// The releases that `--ctk` names, oldest first. A line means its first release in `pinned`.
fn named_releases(args: &Args, fetcher: &mut Fetcher, pinned: &[Release]) -> Result<Vec<Release>> {
    let resolved = args.ctk.iter().map(|&wanted| fetcher.resolve(wanted, pinned));
    let mut releases = resolved.collect::<Result<Vec<_>>>()?;
    releases.sort();
    releases.dedup();
    if let Some([a, b]) = releases.windows(2).find(|pair| pair[0].line() == pair[1].line()) {
        bail!("{a} and {b} would both be the module {}; name one of them", a.line().module());
    }
    Ok(releases)
}

/// `base` with `named` added, each in the place of any release of its line.
fn overlaid(base: &[Release], named: &[Release]) -> Vec<Release> {
    let stays = |release: &&Release| named.iter().all(|named| named.line() != release.line());
    let mut releases: Vec<Release> = base.iter().filter(stays).chain(named).copied().collect();
    releases.sort();
    releases
}

fn render(
    source: &Source,
    toolkits: &[Toolkit],
    history: &Store,
    flavor: Flavor,
) -> Result<Rendered> {
    let Source { project, annotations, text, .. } = source;
    let input =
        Input { manifest: &project.manifest, annotations, toolkits, history, text: *text, flavor };
    let rendered = render::render(&input)?;
    rendered.warnings.iter().for_each(progress::warning);
    Ok(rendered)
}

/// Ends a `--check`. `report` has a line for each of the `stale` files.
fn verdict(folder: &Path, stale: usize, report: &str) -> Result<Outcome> {
    if stale == 0 {
        print(&format!("{} is up to date\n", summary::shown(folder)))?;
        return Ok(Outcome::Done);
    }
    let stale = summary::count(stale, "stale file", "stale files");
    print(&format!("{report}{stale}; to mend, run `{}`\n", mending_command()))?;
    Ok(Outcome::Flagged)
}

/// The command that is running, without `--check`.
fn mending_command() -> String {
    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut words: Vec<String> = typed.filter(|word| word != "--check").collect();
    let chooses = |word: &String| {
        ["--ctk", "--all", "--cuda-home", "--out"].iter().any(|flag| word.starts_with(flag))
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
