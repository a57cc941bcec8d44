//! `--out`: releases or an installed toolkit in, a crate that carries its own pins out.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Args, named_releases, overlaid, render, summary, verdict};
use crate::commands::{Outcome, print};
use crate::lock::{self, Lock};
use crate::lower::Flavor;
use crate::manifest::Text;
use crate::model::{Release, Toolkit};
use crate::output::{self, Ownership};
use crate::project::Project;
use crate::source::{Options, Source};

pub fn run(args: &Args, options: &Options, project: &Project, out: &Path) -> Result<Outcome> {
    let selection = project.manifest.select(&args.lib, &args.target)?;
    output::vet(out)?;
    let source = Source::new(project, selection, args.text.unwrap_or(Text::Header))?;
    let (toolkits, pins) = match &args.cuda_home {
        Some(folder) => {
            ensure!(args.ctk.len() <= 1, "--cuda-home reads one release; give --ctk at most once");
            (vec![source.folder(folder, args.ctk.first().copied())?], None)
        }
        None => from_wheels(args, options, &source, out)
            .map(|(toolkits, pins)| (toolkits, Some(pins)))?,
    };
    let mut files = render(&source, &toolkits, &project.snapshots()?, Flavor::Standalone)?.bindings;
    files.extend(pins.map(|pins| (lock::FILE_NAME.to_owned(), pins.to_string())));

    if args.check {
        let staleness = output::check(out, &files, Ownership::Out)?;
        return verdict(out, staleness.count(), &staleness.to_string());
    }
    let written = output::write(out, &files, Ownership::Out)?;
    let name = |toolkit: &Toolkit| match args.cuda_home {
        Some(_) => toolkit.release.line().to_string(),
        None => toolkit.release.to_string(),
    };
    let lines = toolkits.iter().map(|toolkit| summary::contents(&name(toolkit), toolkit));
    print(&(lines.collect::<String>() + &summary::written(out, written)))?;
    Ok(Outcome::Done)
}

fn from_wheels(
    args: &Args,
    options: &Options,
    source: &Source,
    out: &Path,
) -> Result<(Vec<Toolkit>, Lock)> {
    let committed = &source.project.manifest.releases;
    let own = Lock::read(&out.join(lock::FILE_NAME))?;
    let held: Vec<Release> = own.releases.keys().copied().collect();
    let mut fetcher = options.fetcher(source.project)?;
    fetcher.prefer(own);

    let named = named_releases(args, &mut fetcher, &[&held[..], committed].concat())?;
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
    let toolkits = source.releases(&mut fetcher, &releases)?;
    Ok((toolkits, fetcher.pins(&releases, &source.selection)?))
}
