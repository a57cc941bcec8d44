//! `codegen explain`: a status code in, what each library means by it out. It reads only
//! snapshots and annotations.

use anyhow::{Context, Result, ensure};

use super::{Outcome, print};
use crate::explain::Catalogue;
use crate::manifest::Wanted;

use crate::progress::list;
use crate::source::Options;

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
    releases: Vec<Wanted>,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let project = options.project()?;
    let store = project.snapshots()?;
    let named = project.manifest.select(&args.libraries, &[])?.named_libraries;
    let has_snapshot = |library: &str| store.texts.keys().any(|(_, held)| held == library);
    for library in &named {
        ensure!(
            has_snapshot(library),
            "there is no snapshot of {library}; in a project, add it to the manifest's default \
             libraries and run `codegen --all`"
        );
    }
    let libraries = project.manifest.libraries.keys();
    let libraries = libraries.filter(|library| named.is_empty() || named.contains(library));
    let libraries: Vec<_> = libraries.map(String::as_str).filter(|it| has_snapshot(it)).collect();

    let known = store.releases();
    let release = |wanted: &Wanted| {
        known.iter().copied().rfind(|&release| wanted.admits(release)).with_context(|| {
            format!("there is no snapshot of {wanted}; drop --ctk, or choose from {}", list(&known))
        })
    };
    let releases = args.releases.iter().map(release).collect::<Result<Vec<_>>>()?;

    let annotations = project.annotations(&libraries)?;
    let catalogue = Catalogue::new(&store, &libraries, &annotations)?;
    print(&catalogue.explain(&args.code, &releases)?)?;
    Ok(Outcome::Done)
}
