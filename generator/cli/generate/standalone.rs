//! `--out` writes a standalone crate, either from wheels, which its lock file then pins, or from an
//! installed toolkit.

use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use anyhow::{Result, ensure};

use super::args::{Args, named_releases, with_releases};
use super::{banner, check, summary};
use crate::bindings::pipeline::{Pipeline, Product};
use crate::cli::options::Options;
use crate::cli::outcome::{Outcome, print, shown};
use crate::model::{Release, ReleaseSpec, Toolkit};
use crate::output;
use crate::project::Project;
use crate::project::lock::{self, Lock};
use crate::project::manifest::DocSource;
use crate::reports::skipped;

pub fn run(args: &Args, options: &Options, mut project: Project, out: &Path) -> Result<Outcome> {
    let recorded = banner::read(out)?;
    let args = &banner::fill_in(args.clone(), &recorded);
    if let Some(name) = &args.name {
        project.manifest.identity.name = name.clone();
    }
    let project = &project;
    let selection = project.manifest.select(&args.lib, &args.target)?;
    output::ensure_usable(out)?;
    let mut pipeline = Pipeline::new(project, selection, args.text.unwrap_or(DocSource::Own))?;
    // Loading libclang uses one core, so the other releases' snapshots are read meanwhile.
    let (modelled, known) = thread::scope(|scope| {
        let known =
            scope.spawn(|| project.other_releases(&args.ctk, &pipeline.selection.library_names()));
        let modelled = match &args.cuda_home {
            Some(folder) => installed(&pipeline, folder, &args.ctk, &recorded.ctk),
            None => from_wheels(args, &recorded.ctk, options, &pipeline, out),
        };
        (modelled, known.join().unwrap_or_else(|panic| resume_unwind(panic)))
    });
    let (toolkits, pins) = modelled?;
    if args.cuda_home.is_some() && args.target.is_empty() {
        // The default targets may depend on the host, so the crate records them as `--target`
        // options.
        pipeline.selection.named_targets = toolkits.iter().flat_map(Toolkit::targets).collect();
    }
    let product =
        Product::Crate { banner: banner::write(&pipeline, &toolkits)?, pins, known: known? };
    if args.check {
        let staleness = pipeline.check(&toolkits, &product, out)?;
        let has_releases = args.names_releases() || !recorded.ctk.is_empty();
        return check::report(out, staleness.count(), &staleness.to_string(), !has_releases);
    }
    let (written, bump) = pipeline.write(&toolkits, &product, out)?;
    let name = |toolkit: &Toolkit| match args.cuda_home {
        Some(_) => toolkit.release.minor_release().to_string(),
        None => toolkit.release.to_string(),
    };
    let lines = toolkits.iter().map(|toolkit| summary::contents(&name(toolkit), toolkit));
    let place = shown(&out.join(skipped::FILE_NAME));
    let lines = lines.chain(toolkits.last().map(|it| summary::libraries(&name(it), it, &place)));
    print(&(lines.collect::<String>() + &summary::written(out, &written, bump)))?;
    // The process ends here, and dropping these large models would only delay the exit.
    std::mem::forget((toolkits, product));
    Ok(Outcome::Done)
}

/// The releases' models, with their pins if they come from wheels.
type Models = (Vec<Toolkit>, Option<Lock>);

fn installed(
    pipeline: &Pipeline,
    folder: &Path,
    typed: &[ReleaseSpec],
    recorded: &[ReleaseSpec],
) -> Result<Models> {
    ensure!(typed.len() <= 1, "--cuda-home reads one release; give --ctk at most once");
    let toolkit = match (pipeline.installed(folder, typed.first().copied()), typed, recorded) {
        // The toolkit may have been upgraded, so the recorded release is only a fallback, for a
        // folder that has two major releases or no header with a version.
        (Err(error), [], &[release]) => pipeline.installed(folder, Some(release)).or(Err(error)),
        (toolkit, ..) => toolkit,
    };
    Ok((vec![toolkit?], None))
}

fn from_wheels(
    args: &Args,
    recorded: &[ReleaseSpec],
    options: &Options,
    pipeline: &Pipeline,
    out: &Path,
) -> Result<Models> {
    ensure!(
        args.names_releases() || recorded.is_empty() || output::is_recorded(out, lock::FILE_NAME)?,
        "{} was made from an installed toolkit, and does not record where that is; name it with \
         --cuda-home",
        out.display()
    );
    let committed = &pipeline.project.manifest.releases;
    let own = Lock::read(&out.join(lock::FILE_NAME))?;
    let held: Vec<Release> = own.releases.keys().copied().collect();
    let mut fetcher = options.fetcher(pipeline.project)?;
    fetcher.prefer_pins(own);

    let has_lost_its_lock = !args.names_releases() && held.is_empty();
    let ctk = if has_lost_its_lock { recorded } else { &args.ctk };
    let named = named_releases(ctk, &mut fetcher, &[&held[..], committed].concat())?;
    let releases = if args.all || (args.check && named.is_empty() && held.is_empty()) {
        with_releases(committed, &named)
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
