//! Refreshes a project's `generated/`, lock and manifest.
//!
//! Everything is made in memory first. The manifest is written last, so a run that stops early has
//! committed to nothing, and the same command finishes it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::{Args, moves, named_releases, overlaid, summary, verdict};
use crate::cli::Options;
use crate::cli::{Outcome, print};
use crate::common::files;
use crate::fetch::Fetcher;
use crate::model::snapshot::Store;
use crate::model::{Release, Toolkit};
use crate::pipeline::{Pipeline, Product};
use crate::project::lock::Lock;
use crate::project::manifest::{self, DocSource, Selection};
use crate::project::{Home, Project};

pub fn run(args: &Args, options: &Options, home: Home) -> Result<Outcome> {
    let _held = home.hold()?;
    let project = Project::open(Some(home.clone()))?;
    let manifest = &project.manifest;
    vet_arguments(args, &project)?;
    vet_folder(&home)?;
    let pipeline = Pipeline::new(&project, manifest.select(&[], &[])?, manifest.text)?;
    let before = read_all(&home.snapshots()?, &pipeline)?;

    let mut fetcher = options.fetcher(&project)?;
    let named = named_releases(args, &mut fetcher, &manifest.releases)?;
    let releases = overlaid(&manifest.releases, &named);
    ensure!(
        !releases.is_empty(),
        "the manifest commits no release; add one with `codegen --ctk 13.3.0`"
    );
    // Snapshots hold no comments, so the headers' words need the headers of every release.
    let every = args.all || named.is_empty() || pipeline.doc_source == DocSource::Header;
    let refreshed = if every { &releases } else { &named };
    let toolkits = models(&pipeline, &mut fetcher, &releases, refreshed, &before)?;

    let moves = moves::find(&pipeline, &before, &toolkits)?;
    if !args.check {
        moves::vet(&moves, &pipeline.annotations, args.allow_breaking)?;
    }
    let mut lock = fetcher.pins(&releases, &pipeline.selection)?;
    lock.fill_from(on_demand_pins(&home, &pipeline, &fetcher, &releases)?);
    let edits = edits(&home, &lock.to_string(), &named)?;

    let folder = home.generated();
    if args.check {
        let staleness = pipeline.check(&toolkits, &Product::Tree, &folder)?;
        let edited: String =
            edits.iter().map(|(path, _)| format!("stale: {}\n", summary::shown(path))).collect();
        return verdict(&folder, staleness.count() + edits.len(), &format!("{staleness}{edited}"));
    }
    let written = pipeline.write(&toolkits, &Product::Tree, &folder)?;
    for (path, text) in &edits {
        files::replace(path, text)?;
    }
    let reported = if args.all { &releases } else { &named };
    let mut report = summary::releases(&toolkits, reported, &moves, &pipeline.annotations);
    report.extend(edits.iter().map(|(path, _)| format!("Updated {}\n", summary::shown(path))));
    print(&(report + &summary::written(&folder, written)))?;
    Ok(Outcome::Done)
}

fn vet_arguments(args: &Args, project: &Project) -> Result<()> {
    let narrowing = [
        ("--lib", !args.lib.is_empty(), "`default_libraries`"),
        ("--target", !args.target.is_empty(), "`targets`"),
        ("--text", args.text.is_some_and(|text| text != project.manifest.text), "`text`"),
    ];
    // A name that is wrong anywhere is the more useful thing to hear of.
    project.manifest.select(&args.lib, &args.target)?;
    if let Some((flag, _, key)) = narrowing.into_iter().find(|(_, given, _)| *given) {
        bail!(
            "generated/ always follows the manifest, so {flag} needs --out DIR; or change {key} in the manifest"
        );
    }
    ensure!(
        args.cuda_home.is_none(),
        "generated/ comes only from pinned wheels, so --cuda-home needs --out DIR"
    );
    ensure!(
        args.all || args.check || !args.ctk.is_empty(),
        "name a release with --ctk, such as `--ctk 13.3.0`, or give --all or --check"
    );
    Ok(())
}

/// Other tools use the name `generated/` too, and their files should not mix with ours.
fn vet_folder(home: &Home) -> Result<()> {
    let folder = home.generated();
    let mut entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let is_ours = ["ctk-bindings", "explanations", ".codegen-files"]
        .iter()
        .any(|name| folder.join(name).exists())
        || !home.snapshots()?.texts.is_empty();
    ensure!(
        is_ours || entries.all(|entry| entry.file_name().as_encoded_bytes().starts_with(b".")),
        "{} holds files that codegen did not write; move them, or put the manifest in a folder of its own",
        folder.display()
    );
    Ok(())
}

fn read_all(store: &Store, pipeline: &Pipeline) -> Result<Vec<Toolkit>> {
    let libraries: Vec<&str> =
        pipeline.project.manifest.libraries.keys().map(String::as_str).collect();
    store.releases().into_iter().map(|release| store.toolkit(release, &libraries)).collect()
}

/// Parses the `refreshed` releases, and any other whose snapshots no longer follow the manifest.
fn models(
    pipeline: &Pipeline,
    fetcher: &mut Fetcher,
    releases: &[Release],
    refreshed: &[Release],
    before: &[Toolkit],
) -> Result<Vec<Toolkit>> {
    let (mut kept, mut to_parse) = (Vec::new(), Vec::new());
    for &release in releases {
        match before
            .iter()
            .find(|toolkit| toolkit.release == release && !refreshed.contains(&release))
        {
            Some(toolkit) if is_current(toolkit, pipeline, fetcher)? => kept.push(toolkit.clone()),
            _ => to_parse.push(release),
        }
    }
    let mut toolkits = pipeline.releases(fetcher, &to_parse)?;
    if pipeline.doc_source == DocSource::Own {
        // A parsed release must render as it will later from its snapshots.
        toolkits.iter_mut().for_each(|toolkit| toolkit.comments.clear());
    }
    toolkits.extend(kept);
    toolkits.sort_by_key(|toolkit| toolkit.release);
    Ok(toolkits)
}

/// Whether the snapshots cover the libraries and targets of the manifest, from pinned wheels.
fn is_current(toolkit: &Toolkit, pipeline: &Pipeline, fetcher: &Fetcher) -> Result<bool> {
    let plan = fetcher.planner(toolkit.release).plan(&pipeline.selection)?;
    let planned = plan.units.iter().map(|unit| (&unit.library, unit.target));
    let held = toolkit
        .apis
        .iter()
        .flat_map(|api| api.targets.into_iter().map(|target| (&api.library, target)));
    Ok(planned.eq(held) && plan.files().into_iter().all(|file| fetcher.lock.pin(file).is_some()))
}

/// The project's pins for the libraries that only `--lib` asks for, while a release still uses them.
fn on_demand_pins(
    home: &Home,
    pipeline: &Pipeline,
    fetcher: &Fetcher,
    releases: &[Release],
) -> Result<Lock> {
    let libraries = pipeline.project.manifest.libraries.keys().cloned().collect();
    let mut pins =
        fetcher.pins(releases, &Selection { libraries, ..pipeline.selection.clone() })?;
    let own = home.lock()?;
    pins.sha256.retain(|wheel, _| own.sha256.contains_key(wheel));
    Ok(pins)
}

/// The new text of the lock and of the manifest, where it differs from the old.
fn edits(home: &Home, lock: &str, named: &[Release]) -> Result<Vec<(PathBuf, String)>> {
    let mut edits = Vec::new();
    if !files::read(&home.lock_path())?.is_some_and(|old| files::same_text(&old, lock)) {
        edits.push((home.lock_path(), lock.to_owned()));
    }
    let old = home.manifest_text()?;
    let new = manifest::with_releases(&old, named)?;
    if new != old {
        edits.push((home.manifest.clone(), new));
    }
    Ok(edits)
}
