//! `codegen min-version` tells the oldest driver and toolkit that some Rust code runs on. It reads
//! only the code, snapshots and annotations.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Options, Outcome, print};
use crate::common::progress::{self, list};
use crate::model::{History, MinorRelease, Release, ReleaseSpec};
use crate::pipeline;
use crate::reports::needs::{self, Module, Needs};
use crate::reports::usage::{self, Mention, Usage};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Rust files, or folders with some
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The release whose module the code uses [default: those that it names, as v13_3]
    #[arg(long = "ctk", value_name = "VERSION")]
    release: Option<ReleaseSpec>,

    /// Who reads the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// For a program; see docs/diff.md
    Json,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let (project, usage) = (options.project()?, usage::read(&args.paths)?);
    let (manifest, store) = (&project.manifest, project.snapshots()?);
    let known = store.releases();
    let modules = modules(args.release, &usage, &known)?;

    // Names are dropped between major releases, so the last of each has nearly all that ever were.
    let lasts = known.chunk_by(|a, b| a.major == b.major).filter_map(<[_]>::last);
    let all = Vec::from_iter(manifest.libraries.keys().map(String::as_str));
    let used =
        usage.libraries(&store, &all, &Vec::from_iter(lasts.chain(modules.keys()).copied()))?;
    let libraries = manifest.with_needs(&used);
    let used = Vec::from_iter(all.into_iter().filter(|it| used.iter().any(|used| used == it)));
    if used.is_empty() {
        progress::warning("the code names nothing of any library that is known; check the path");
    }

    let toolkits = store.declarations_where(&libraries, |_| true)?;
    let annotations =
        project.annotations_without(&libraries, &["roles", "families", "summaries", "codes"])?;
    let history = History::new(&toolkits);
    let modules = toolkits.iter().filter_map(|toolkit| {
        let mention = modules.get(&toolkit.release)?.clone();
        let (part, may_cross) = (needs::used_part(toolkit, &usage), usage.has("allow_any_major"));
        Some(Module {
            mention,
            floors: pipeline::floors(manifest, &annotations, &history, part, may_cross),
        })
    });
    let modules = &Vec::from_iter(modules);
    let needs =
        Needs { usage: &usage, manifest, annotations: &annotations, history: &history, modules };
    let report = needs.report(&used);
    print(&match args.format {
        Format::Text => report.text()?,
        Format::Json => report.json()?,
    })?;
    Ok(Outcome::Done)
}

/// The releases whose modules the code uses, each with the place that says so.
fn modules(
    chosen: Option<ReleaseSpec>,
    usage: &Usage,
    known: &[Release],
) -> Result<BTreeMap<Release, Mention>> {
    let find = |minor: MinorRelease| {
        known.iter().copied().find(|it| it.minor_release() == minor).with_context(|| {
            format!("there is no snapshot of {minor}; run this in the project that generated it, or give --ctk one of {}", list(known))
        })
    };
    if let Some(minor) = chosen.map(ReleaseSpec::minor_release) {
        let unplaced = Mention { name: minor.module(), file: String::new(), line: 0 };
        return Ok([(find(minor)?, usage.mention(&minor.module()).unwrap_or(unplaced))].into());
    }
    // Other crates have modules like `v1_2` too.
    let is_ours = |minor: &MinorRelease| {
        known.iter().any(|it| (it.major..=it.major.saturating_add(1)).contains(&minor.major))
    };
    let named = usage.modules().into_iter().filter(|(minor, _)| is_ours(minor));
    named
        .map(|(minor, at)| {
            Ok((find(minor).with_context(|| format!("{at} names {}", at.name))?, at))
        })
        .collect()
}
