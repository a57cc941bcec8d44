//! `codegen min-version` reports the oldest driver and toolkit that some Rust code runs on. It reads
//! only the code, snapshots and annotations.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::code::Code;
use super::{Options, Outcome, print};
use crate::common::{parallel, progress};
use crate::compat::Catalog;
use crate::model::snapshot::Store;
use crate::model::{History, ReleaseSpec};
use crate::project::manifest::Manifest;
use crate::reports::min_version::{self, ChosenBy, Evidence, ModuleChoice, Report, UsedModule};

#[derive(clap::Args)]
pub struct Args {
    /// Rust files, or folders that contain Rust files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Skip the files and folders whose path ends with PATH
    #[arg(long, value_name = "PATH")]
    exclude: Vec<PathBuf>,

    /// The release that the code is built for [default: from the paths in the code, such as
    /// v13_3::]
    #[arg(long = "ctk", value_name = "VERSION")]
    release: Option<ReleaseSpec>,

    /// The output format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: ReportFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReportFormat {
    /// Text for a terminal
    Text,
    /// JSON for a program; see docs/reference/commands.md
    Json,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let project = options.project()?;
    let (manifest, store) = (&project.manifest, project.all_snapshots()?);
    let Code { usage, libraries: used } = Code::read(&args.paths, &args.exclude, &project, &store)?;
    let chosen = args.release.map(ReleaseSpec::minor_release);
    let choices = min_version::choose_modules(chosen, &usage, manifest, &store.releases())?;
    require_snapshots(&used, &choices, manifest, &store)?;

    let libraries = manifest.with_needs(&used);
    let toolkits = store.declarations_where(&libraries, |_| true)?;
    let annotations =
        project.annotations_without(&libraries, &["roles", "families", "summaries", "codes"])?;
    let history = History::new(&toolkits);
    let catalog = Catalog::new(manifest, &annotations, &history);
    let modules = parallel::map(&choices, |choice| {
        let own =
            toolkits.iter().filter(|toolkit| toolkit.release.minor_release() == choice.release);
        Vec::from_iter(
            own.map(|toolkit| UsedModule::new(choice.clone(), toolkit, &catalog, &usage)),
        )
    });
    let evidence = Evidence {
        usage: &usage,
        manifest,
        annotations: &annotations,
        history: &history,
        modules: &Vec::from_iter(modules.into_iter().flatten()),
        chosen,
        newest: store.releases().last().map(|release| release.minor_release()).unwrap_or_default(),
    };
    let report = Report::new(&evidence, &used);
    if used.is_empty() && report.is_empty() {
        progress::warning(
            "the code uses no declaration of any known library; check the path, and if a \
             dependency calls CUDA for the code, add its source as another path",
        );
    }
    print(&match args.format {
        ReportFormat::Text => report.text()?,
        ReportFormat::Json => report.json()?,
    })?;
    Ok(Outcome::Done)
}

/// Fails unless each used library has a snapshot for each release that the code is built for. A
/// built-in snapshot does not count if the project defines the library itself, or takes it from
/// other wheels.
fn require_snapshots(
    used: &[String],
    choices: &[ModuleChoice],
    manifest: &Manifest,
    store: &Store,
) -> Result<()> {
    let built_in = Store::built_in();
    for library in used.iter().filter(|name| manifest.own_versioned_component(name).is_none()) {
        let has = |store: &Store, choice: &ModuleChoice| {
            let mut keys = store.files.keys();
            keys.any(|(release, name)| name == library && release.minor_release() == choice.release)
        };
        let is_missing = |choice: &ModuleChoice| {
            choice.source != ChosenBy::Guessed && has(&built_in, choice) && !has(store, choice)
        };
        ensure!(
            store.has(library) && !choices.iter().any(is_missing),
            "the code uses {library}, but this project has no snapshot of it; add it to \
             `default_libraries` in the manifest, and run `codegen --all`"
        );
    }
    Ok(())
}
