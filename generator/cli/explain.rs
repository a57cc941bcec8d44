//! `codegen explain` tells what each library means by a status code. It reads only snapshots and
//! annotations.

use anyhow::{Context, Result, ensure};

use super::{Outcome, print};
use crate::cli::Options;
use crate::common::progress::list;
use crate::model::{History, ReleaseSpec};
use crate::project::manifest::Manifest;
use crate::reports::explain::{self, Catalogue};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A number or a name: 700, 0x2bc, CUDA_ERROR_ILLEGAL_ADDRESS or illegal_address
    #[arg(allow_negative_numbers = true)]
    code: String,

    /// Only these libraries
    #[arg(long = "lib", value_name = "NAME", value_delimiter = ',')]
    libraries: Vec<String>,

    /// Only the codes of these releases
    #[arg(long = "ctk", value_name = "VERSION", value_delimiter = ',')]
    releases: Vec<ReleaseSpec>,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let project = options.project()?;
    let store = project.snapshots()?;
    let named = project.manifest.select(&args.libraries, &[])?.named_libraries;
    for library in &named {
        ensure!(
            store.has(library),
            "there is no snapshot of {library}; in a project, add it to the manifest's default \
             libraries and run `codegen --all`"
        );
    }
    // Every library has a status 1, so a bare number means the usual ones.
    let built_in = Manifest::embedded()?;
    let usual = project.manifest.select(&[], &[])?.libraries;
    let is_extra = |it: &String| {
        !usual.contains(it) && (project.manifest.is_extra(it) || built_in.is_extra(it))
    };
    let leaves_extras = named.is_empty() && explain::number(&args.code).is_some();
    let libraries = project.manifest.libraries.keys().filter(|it| !(leaves_extras && is_extra(it)));
    let libraries = libraries.filter(|library| named.is_empty() || named.contains(library));
    let libraries: Vec<_> = libraries.map(String::as_str).filter(|it| store.has(it)).collect();

    let known = store.releases();
    let release = |spec: &ReleaseSpec| {
        known.iter().copied().rfind(|&release| spec.admits(release)).with_context(|| {
            format!("there is no snapshot of {spec}; drop --ctk, or choose from {}", list(&known))
        })
    };
    let releases = args.releases.iter().map(release).collect::<Result<Vec<_>>>()?;

    let annotations = project.annotations(&libraries)?;
    let statuses = libraries.iter().filter_map(|&it| Some((it, annotations[it].status_type()?)));
    let statuses: Vec<_> = statuses.collect();
    let toolkits = known.iter().map(|&release| store.enums(release, &statuses));
    let toolkits = toolkits.collect::<Result<Vec<_>>>()?;
    let catalogue = Catalogue::new(&History::new(&toolkits), &libraries, &annotations);
    print(&catalogue.explain(&args.code, &releases)?)?;
    Ok(Outcome::Done)
}
