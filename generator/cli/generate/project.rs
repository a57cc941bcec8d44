//! Refreshes a project's `generated/`, lock and manifest.
//!
//! Everything is made in memory first. The manifest is written last, so a run that stops early leaves
//! the list of releases as it was, and running the same command again finishes the work.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::args::{Args, named_releases, with_releases};
use super::{check, summary};
use crate::bindings::moves::{self, Move};
use crate::bindings::pipeline::{Pipeline, Product};
use crate::bindings::trust::{self, ReleasePlan, ReleaseRole, StoredSnapshots};
use crate::cli::options::Options;
use crate::cli::outcome::{Outcome, print, shown};
use crate::common::{files, progress};
use crate::fetch::Fetcher;
use crate::model::Release;
use crate::project::lock::Lock;
use crate::project::manifest::{self, Selection};
use crate::project::{Home, Project};

pub fn run(args: &Args, options: &Options, home: Home) -> Result<Outcome> {
    let _project_lock = home.lock_folder()?;
    let project = Project::open(Some(home.clone()))?;
    let manifest = &project.manifest;
    check_arguments(args, &project)?;
    check_folder(&home)?;
    let pipeline = Pipeline::new(&project, manifest.committed()?, manifest.text)?;
    let stored = StoredSnapshots::read(&home, &pipeline)?;

    let mut fetcher = options.fetcher(&project)?;
    let named = named_releases(&args.ctk, &mut fetcher, &manifest.releases)?;
    let releases = with_releases(&manifest.releases, &named);
    ensure!(
        !releases.is_empty(),
        "the manifest lists no release; add one with `codegen --ctk 13.3.0`"
    );
    let history = manifest.history_except(&releases);
    let all = [&releases[..], &history].concat();
    let plans = all.iter().map(|release| {
        let role = match history.contains(release) {
            true => ReleaseRole::History,
            false if args.all || named.is_empty() || named.contains(release) => {
                ReleaseRole::Requested
            }
            false => ReleaseRole::Committed,
        };
        ReleasePlan::new(&pipeline, &mut fetcher, &stored, (*release, role), args.refresh)
    });
    let plans = plans.collect::<Result<Vec<_>>>()?;
    let (folder, needs_all) = (home.generated(), !args.names_releases() && !args.refresh);
    let outdated = outdated_snapshots(&folder, &plans);
    if args.check && !outdated.is_empty() {
        return check::report(&folder, outdated.len(), &outdated.concat(), needs_all);
    }
    let mut toolkits = trust::models(&pipeline, &mut fetcher, &stored, &plans)?;
    let history_models = toolkits.split_off(releases.len());
    let origins = trust::origins(&pipeline, &fetcher, &plans)?;

    let mut moves = moves::to_other_patches(&pipeline, &stored.toolkits, &toolkits)?;
    moves.extend(moves::to_other_wheels(&stored, &toolkits, &origins));
    let added = Vec::from_iter(releases.iter().copied().filter(|it| stored.release(*it).is_none()));
    stored.check_damaged(&origins)?;
    let known = project.built_in_except(&all, &pipeline.selection.library_names())?;
    let product = Product::Tree { origins, history: history_models, known };
    if !args.check {
        moves.iter().try_for_each(|step| check_move(step, &pipeline, args.allow_breaking))?;
    }
    let mut lock = fetcher.pins(&releases, &pipeline.selection)?;
    lock.fill_from(fetcher.pins(&history, &manifest.historical()?)?);
    lock.fill_from(on_demand_pins(&home, &pipeline, &fetcher, &releases)?);
    let edits = edits(&home, &lock.to_string(), &named)?;

    if args.check {
        let staleness = pipeline.check(&toolkits, &product, &folder)?;
        let edited: String =
            edits.iter().map(|(path, _)| format!("stale: {}\n", shown(path))).collect();
        let stale = staleness.count() + edits.len();
        return check::report(&folder, stale, &format!("{staleness}{edited}"), needs_all);
    }
    let (written, bump) = pipeline.write(&toolkits, &product, &folder)?;
    for (path, text) in &edits {
        files::replace(path, text)?;
    }
    let reported = if args.all || args.refresh { &releases } else { &named };
    let mut report = summary::releases(&toolkits, reported, &moves, &pipeline.annotations);
    report += &summary::questions(&pipeline, &toolkits, &added)?;
    report.extend(edits.iter().map(|(path, _)| format!("Updated {}\n", shown(path))));
    print(&(report + &summary::written(&folder, &written, bump)))?;
    Ok(Outcome::Done)
}

fn check_arguments(args: &Args, project: &Project) -> Result<()> {
    let name = &project.manifest.identity.name;
    let narrowing = [
        ("--lib", !args.lib.is_empty(), "`default_libraries`"),
        ("--target", !args.target.is_empty(), "`targets`"),
        ("--text", args.text.is_some_and(|text| text != project.manifest.text), "`text`"),
        ("--name", args.name.as_ref().is_some_and(|it| it != name), "`name` under [crate]"),
    ];
    // A misspelt library is reported first, since --out would not fix it.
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
fn check_folder(home: &Home) -> Result<()> {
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

/// A line for each snapshot that `--check` reports as stale without downloading its large wheel.
fn outdated_snapshots(folder: &Path, plans: &[ReleasePlan]) -> Vec<String> {
    let lines = plans.iter().flat_map(|ReleasePlan { release, outdated, .. }| {
        outdated.iter().map(move |library| {
            let path = shown(&folder.join(format!("api/{release}/{library}.txt")));
            format!("stale: {path} (missing, damaged, or made from other wheels or settings)\n")
        })
    });
    lines.collect()
}

/// Prints the breaking changes of a switch to another patch release or wheel version. If there are
/// any, fails unless `--allow-breaking` was given.
fn check_move(step: &Move, pipeline: &Pipeline, allow_breaking: bool) -> Result<()> {
    let Some(report) = step.breakage(&pipeline.annotations)? else { return Ok(()) };
    print(&report)?;
    let problem = format!("moving {} breaks users of the crate", step.description);
    let release = step.to.release;
    let how_to_decline = (step.from.release < release).then(|| {
        format!(
            ". To stay where you are, and stop `codegen outdated` from offering it, add \
             `\"{release}\" = \"the reason\"` under [declined] in the manifest"
        )
    });
    ensure!(
        allow_breaking,
        "{problem}, as listed, so nothing was changed. Generate it as a separate crate with \
         --out DIR, or give --allow-breaking{}",
        how_to_decline.unwrap_or_default()
    );
    progress::warning(problem);
    Ok(())
}

/// The lock's existing pins for libraries that are generated only on request, with `--lib`. A pin
/// is kept as long as one of `releases` uses its wheel.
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
