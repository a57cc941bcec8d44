//! `--out` writes a crate that carries its own pins, from wheels or from an installed toolkit.

use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use anyhow::{Result, ensure};

use super::recorded::Recorded;
use super::{Args, named_releases, overlaid, summary, verdict};
use crate::cli::Options;
use crate::cli::{Outcome, print};
use crate::common::progress;
use crate::model::{Release, Toolkit};
use crate::output;
use crate::pipeline::{Pipeline, Product};
use crate::project::Project;
use crate::project::lock::{self, Lock};
use crate::project::manifest::DocSource;
use crate::reports::skipped;

pub fn run(args: &Args, options: &Options, mut project: Project, out: &Path) -> Result<Outcome> {
    let recorded = Recorded::read(out);
    let (ref args, mut implied) = recorded.fill_in(args, out)?;
    if let Some(name) = &args.name {
        project.manifest.identity.name = name.clone();
    }
    let project = &project;
    let selection = project.manifest.select(&args.lib, &args.target)?;
    output::vet(out)?;
    let pipeline = Pipeline::new(project, selection, args.text.unwrap_or(DocSource::Header))?;
    // The snapshots are read while libclang loads, which would leave a core idle.
    let (modelled, known) = thread::scope(|scope| {
        let known =
            scope.spawn(|| project.other_releases(&args.ctk, &pipeline.selection.library_names()));
        (models(args, options, &pipeline, out), known.join().unwrap_or_else(|it| resume_unwind(it)))
    });
    let (toolkits, pins) = modelled?;
    let product = Product::Crate { pins, known: known? };
    if args.check {
        let staleness = pipeline.check(&toolkits, &product, out)?;
        let names_releases = args.all || !args.ctk.is_empty() || args.cuda_home.is_some();
        if !names_releases && !out.join(lock::FILE_NAME).exists() {
            implied.push("--all".to_owned());
        }
        return verdict(out, staleness.count(), &staleness.to_string(), &implied);
    }
    let (written, bump) = pipeline.write(&toolkits, &product, out)?;
    if let Some(old) = recorded.choices().filter(|it| !it.is_empty())
        && Recorded::read(out).choices().as_ref() != Some(&old)
    {
        progress::note(format_args!("it was made with `{old}` before, which a run does not keep"));
    }
    let name = |toolkit: &Toolkit| match args.cuda_home {
        Some(_) => toolkit.release.minor_release().to_string(),
        None => toolkit.release.to_string(),
    };
    let lines = toolkits.iter().map(|toolkit| summary::contents(&name(toolkit), toolkit));
    let place = summary::shown(&out.join(skipped::FILE_NAME));
    let lines = lines.chain(toolkits.last().map(|it| summary::libraries(&name(it), it, &place)));
    print(&(lines.collect::<String>() + &summary::written(out, &written, bump)))?;
    // The process ends here, and freeing these piece by piece would only delay that.
    std::mem::forget((toolkits, product));
    Ok(Outcome::Done)
}

/// With their pins, if they come from wheels.
fn models(
    args: &Args,
    options: &Options,
    pipeline: &Pipeline,
    out: &Path,
) -> Result<(Vec<Toolkit>, Option<Lock>)> {
    if let Some(folder) = &args.cuda_home {
        ensure!(args.ctk.len() <= 1, "--cuda-home reads one release; give --ctk at most once");
        return Ok((vec![pipeline.installed(folder, args.ctk.first().copied())?], None));
    }
    let committed = &pipeline.project.manifest.releases;
    let own = Lock::read(&out.join(lock::FILE_NAME))?;
    let held: Vec<Release> = own.releases.keys().copied().collect();
    let mut fetcher = options.fetcher(pipeline.project)?;
    fetcher.prefer(own);

    let named = named_releases(&args.ctk, &mut fetcher, &[&held[..], committed].concat())?;
    let releases = if args.all || (args.check && named.is_empty() && held.is_empty()) {
        overlaid(committed, &named)
    } else if named.is_empty() {
        held
    } else {
        named
    };
    ensure!(
        !releases.is_empty(),
        "name a release with --ctk, such as `--ctk 13.3.0`; `codegen list` shows some"
    );
    let toolkits = pipeline.releases(&mut fetcher, &releases)?;
    Ok((toolkits, Some(fetcher.pins(&releases, &pipeline.selection)?)))
}
