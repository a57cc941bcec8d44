//! `codegen list` shows the releases, libraries and targets, and what is cached. It never runs pip.

use anyhow::Result;

use super::options::Options;
use super::outcome::{Outcome, print};
use crate::common::progress;
use crate::fetch::Fetcher;
use crate::model::{Release, Target};
use crate::project::manifest::{Manifest, Selection};

pub fn run(options: &Options) -> Result<Outcome> {
    let project = options.project()?;
    let manifest = &project.manifest;
    let mut fetcher = options.fetcher(&project)?;
    fetcher.lock.fill_from(fetcher.cache.seen());

    let origin = project
        .home
        .as_ref()
        .map_or("built in".to_owned(), |home| home.manifest.display().to_string());
    let sections = [
        format!("manifest: {origin}\ncache:    {}\n", fetcher.cache.root().display()),
        releases(manifest, &fetcher)?,
        libraries(manifest),
        targets(manifest),
    ];
    print(&sections.join("\n"))?;
    Ok(Outcome::Done)
}

fn releases(manifest: &Manifest, fetcher: &Fetcher) -> Result<String> {
    let selection = manifest.select(&[], &[])?;
    let known = fetcher.lock.releases.keys().chain(manifest.prereleases.keys());
    let mut releases: Vec<Release> =
        known.chain(&manifest.releases).chain(&manifest.history).copied().collect();
    releases.sort();
    releases.dedup();
    let history = manifest.history_except(&manifest.releases);
    let row = |release: Release| {
        Ok([
            release.to_string(),
            release.minor_release().module(),
            match history.contains(&release) {
                true => "history".to_owned(),
                false => yes_or_no(manifest.releases.contains(&release)),
            },
            cached(fetcher, release, &selection)?,
            progress::list(fetcher.planner(release).targets().into_iter().map(Target::short_name)),
        ])
    };
    let rows = releases.into_iter().map(row).collect::<Result<Vec<_>>>()?;
    Ok(table(["RELEASE", "MODULE", "COMMITTED", "CACHED", "TARGETS"], rows))
}

/// Whether the default libraries could be generated offline.
fn cached(fetcher: &Fetcher, release: Release, selection: &Selection) -> Result<String> {
    let plan = fetcher.planner(release).plan(selection)?;
    let files = plan.files();
    Ok(match files.iter().filter(|file| fetcher.is_cached(file)).count() {
        0 => "no".to_owned(),
        cached if cached == files.len() => "yes".to_owned(),
        cached => format!("{cached} of {} wheels", files.len()),
    })
}

fn libraries(manifest: &Manifest) -> String {
    let rows = manifest.libraries.iter().map(|(name, library)| {
        let default = yes_or_no(manifest.default_libraries.contains(name));
        [
            name.clone(),
            library.title.clone(),
            default,
            library.aliases.join(", "),
            library.needs.join(", "),
        ]
    });
    table(["LIBRARY", "TITLE", "DEFAULT", "ALIASES", "NEEDS"], rows)
}

fn targets(manifest: &Manifest) -> String {
    let row = |target: Target| {
        [
            target.to_string(),
            target.short_name().to_owned(),
            yes_or_no(manifest.targets.contains(&target)),
        ]
    };
    table(["TARGET", "SHORT NAME", "DEFAULT"], Target::ALL.map(row))
}

fn yes_or_no(yes: bool) -> String {
    if yes { "yes" } else { "no" }.to_owned()
}

pub(super) fn table<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: Vec<[String; N]> = [head.map(str::to_owned)].into_iter().chain(rows).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; N]| {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
