//! Refreshes a project's `generated/`, lock and manifest.
//!
//! Everything is made in memory first. The manifest is written last, so a run that stops early has
//! committed to nothing, and the same command finishes it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Args, moves, named_releases, overlaid, summary, verdict};
use crate::bindings::pipeline::{Pipeline, Product};
use crate::bindings::trust::{self, Committed, Standing, Work};
use crate::cli::{Options, Outcome, print};
use crate::common::files;
use crate::fetch::Fetcher;
use crate::model::Release;
use crate::model::snapshot::Origins;
use crate::project::lock::Lock;
use crate::project::manifest::{self, Selection};
use crate::project::{Home, Project};

pub fn run(args: &Args, options: &Options, home: Home) -> Result<Outcome> {
    let _held = home.lock_folder()?;
    let project = Project::open(Some(home.clone()))?;
    let manifest = &project.manifest;
    vet_arguments(args, &project)?;
    vet_folder(&home)?;
    let pipeline = Pipeline::new(&project, manifest.committed()?, manifest.text)?;
    let before = Committed::read(home.snapshots(), &pipeline)?;

    let mut fetcher = options.fetcher(&project)?;
    let named = named_releases(&args.ctk, &mut fetcher, &manifest.releases)?;
    let releases = overlaid(&manifest.releases, &named);
    ensure!(
        !releases.is_empty(),
        "the manifest commits no release; add one with `codegen --ctk 13.3.0`"
    );
    let asked = if args.all || named.is_empty() { &releases } else { &named };
    let history = manifest.history_except(&releases);
    let stored = [&releases[..], &history].concat();
    let work = stored.iter().map(|&release| {
        let standing = match release {
            _ if asked.contains(&release) => Standing::Asked,
            _ if history.contains(&release) => Standing::History,
            _ => Standing::Committed,
        };
        trust::plan(args.refresh, &pipeline, &mut fetcher, &before, release, standing)
    });
    let work = work.collect::<Result<Vec<_>>>()?;
    let folder = home.generated();
    if args.check && work.iter().any(|it| !it.no_longer_trusted.is_empty()) {
        return untrusted(&folder, &work);
    }
    let mut toolkits = trust::models(&pipeline, &mut fetcher, &before, &work)?;
    let of_history = toolkits.split_off(releases.len());
    let mut origins = Origins::new();
    for Work { release, selection, unproven, .. } in &work {
        let proven = pipeline
            .origins(selection, &fetcher, *release)?
            .into_iter()
            .filter(|it| !unproven.contains(&it.0));
        origins.extend(proven.map(|(library, origin)| ((*release, library), origin)));
    }

    let mut moves = moves::find(&pipeline, &before.toolkits, &toolkits)?;
    moves.extend(moves::of_wheels(&before, &home.lock()?, &toolkits, &origins)?);
    let added = Vec::from_iter(releases.iter().copied().filter(|it| before.release(*it).is_none()));
    before.vet_damaged(&origins)?;
    let known = project.built_in_except(&stored, &pipeline.selection.library_names())?;
    let product = Product::Tree { origins, history: of_history, known };
    if !args.check {
        moves::vet(&moves, &pipeline.annotations, args.allow_breaking)?;
    }
    let mut lock = fetcher.pins(&releases, &pipeline.selection)?;
    lock.fill_from(fetcher.pins(&history, &manifest.select(&[], &[])?)?);
    lock.fill_from(on_demand_pins(&home, &pipeline, &fetcher, &releases)?);
    let edits = edits(&home, &lock.to_string(), &named)?;

    if args.check {
        let staleness = pipeline.check(&toolkits, &product, &folder)?;
        let edited: String =
            edits.iter().map(|(path, _)| format!("stale: {}\n", summary::shown(path))).collect();
        return verdict(
            &folder,
            staleness.count() + edits.len(),
            &format!("{staleness}{edited}"),
            None,
        );
    }
    let (written, bump) = pipeline.write(&toolkits, &product, &folder)?;
    for (path, text) in &edits {
        files::replace(path, text)?;
    }
    let reported = if args.all || args.refresh { &releases } else { &named };
    let mut report = summary::releases(&toolkits, reported, &moves, &pipeline.annotations);
    report += &summary::questions(&pipeline, &toolkits, &added)?;
    report.extend(edits.iter().map(|(path, _)| format!("Updated {}\n", summary::shown(path))));
    print(&(report + &summary::written(&folder, &written, bump)))?;
    Ok(Outcome::Done)
}

fn vet_arguments(args: &Args, project: &Project) -> Result<()> {
    let name = &project.manifest.identity.name;
    let narrowing = [
        ("--lib", !args.lib.is_empty(), "`default_libraries`"),
        ("--target", !args.target.is_empty(), "`targets`"),
        ("--text", args.text.is_some_and(|text| text != project.manifest.text), "`text`"),
        ("--name", args.name.as_ref().is_some_and(|it| it != name), "`name` under [crate]"),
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
        args.all || args.check || args.refresh || !args.ctk.is_empty(),
        "name a release with --ctk, such as `--ctk 13.3.0`, or give --all or --check"
    );
    Ok(())
}

/// Other tools use the name `generated/` too, and their files should not mix with ours.
fn vet_folder(home: &Home) -> Result<()> {
    let folder = home.generated();
    let mut entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let is_ours = [Home::CRATE, "explanations", ".codegen-files"]
        .iter()
        .any(|name| folder.join(name).exists())
        || !home.snapshots().files.is_empty();
    ensure!(
        is_ours || entries.all(|entry| entry.file_name().as_encoded_bytes().starts_with(b".")),
        "{} holds files that codegen did not write; move them, or put the manifest in a folder of its own",
        folder.display()
    );
    Ok(())
}

/// Ends a `--check` that could tell more only by downloading those libraries.
fn untrusted(folder: &Path, work: &[Work]) -> Result<Outcome> {
    let mut lines = Vec::new();
    for Work { release, no_longer_trusted, .. } in work {
        lines.extend(no_longer_trusted.iter().map(|library| {
            let path = summary::shown(&folder.join(format!("api/{release}/{library}.txt")));
            format!("stale: {path} (missing, damaged, or made from other wheels or settings)\n")
        }));
    }
    verdict(folder, lines.len(), &lines.concat(), None)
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
