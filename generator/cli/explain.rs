//! `codegen explain` says what each library means by a status code, or what any other name is.
//! It reads only snapshots and annotations.

use anyhow::{Result, ensure};

use super::options::Options;
use super::outcome::{Outcome, print};
use crate::common::progress::list;
use crate::common::suggest::folded;
use crate::model::{History, ReleaseSpec};
use crate::project::manifest::Manifest;
use crate::reports::explain::{self, Catalogue, Subjects};

#[derive(clap::Args)]
pub struct Args {
    /// A status code, as 700, 0x2bc or illegal_address, or any function, type or constant
    #[arg(allow_negative_numbers = true)]
    code: String,

    /// Search only these libraries
    #[arg(long = "lib", value_name = "NAME", value_delimiter = ',')]
    libraries: Vec<String>,

    /// Search only these releases
    #[arg(long = "ctk", value_name = "VERSION", value_delimiter = ',')]
    releases: Vec<ReleaseSpec>,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let project = options.project()?;
    let store = project.all_snapshots()?;
    let named = project.manifest.select(&args.libraries, &[])?.named_libraries;
    for library in &named {
        ensure!(
            store.has(library),
            "there is no snapshot of {library}; in a project, add it to the manifest's default \
             libraries and run `codegen --all`"
        );
    }
    // Small status codes exist in every library, so without `--lib` a number is looked up only in
    // the default libraries.
    let built_in = Manifest::embedded()?;
    let usual = project.manifest.select(&[], &[])?.libraries;
    let extras = [project.manifest.extras(), built_in.extras()].concat();
    let is_extra = |it: &String| !usual.contains(it) && extras.contains(&it.as_str());
    let typed = explain::bare(&args.code);
    let name = Some(typed).filter(|_| explain::number(typed).is_none());
    let leaves_extras = named.is_empty() && name.is_none();
    let libraries = project.manifest.libraries.keys().filter(|it| !(leaves_extras && is_extra(it)));
    let libraries = libraries.filter(|library| named.is_empty() || named.contains(library));
    let libraries: Vec<_> = libraries.map(String::as_str).filter(|it| store.has(it)).collect();

    let known = store.releases();
    let mut chosen = args.releases.clone();
    if let Some(minor) = explain::release_in_path(&args.code) {
        ensure!(
            chosen.iter().all(|spec| spec.minor_release() == minor),
            "the Rust path is for release {minor}, but --ctk names another release; drop one of \
             them"
        );
        chosen = vec![ReleaseSpec::Minor(minor)];
    }
    let mut releases = Vec::new();
    for spec in chosen {
        ensure!(
            known.iter().any(|&release| spec.admits(release)),
            "there is no snapshot of {spec}; name no release, or choose from {}",
            list(&known)
        );
        releases.extend(known.iter().filter(|&&release| spec.admits(release)));
    }

    let annotations = project.annotations_without(&libraries, &["roles", "families"])?;
    let statuses = libraries.iter().filter_map(|&it| Some((it, annotations[it].status_type()?)));
    let statuses = store.single_items(&Vec::from_iter(statuses))?;
    let catalogue = Catalogue::new(&History::new(&statuses), &libraries, &annotations);
    if let Some(text) = catalogue.explain(typed, &releases)? {
        return print(&text).map(|()| Outcome::Done);
    }

    let mut mentioning = Vec::new();
    for &library in libraries.iter().filter(|_| name.is_some()) {
        mentioning.extend(store.mentions(library, typed)?.then_some(library));
    }
    let (newest, every_release);
    let mut toolkits = &store.declarations_where(&mentioning, |_| true)?;
    let mut subjects = Subjects::find(toolkits, &libraries, |spelling| spelling == typed);
    if subjects.libraries().is_empty() {
        // The name may be in another letter case, or misspelt. Only one release is searched for a
        // match, to save time.
        let release = releases.iter().max().or(known.last()).filter(|_| name.is_some());
        newest = store.declarations_where(&libraries, |other| Some(&other) == release)?;
        let wanted = folded(typed);
        subjects =
            Subjects::find(&newest, &libraries, |it| !wanted.is_empty() && folded(it) == wanted);
        ensure!(
            !subjects.libraries().is_empty(),
            explain::unknown(typed, catalogue.near(typed, &releases), &newest)
        );
        every_release = store.declarations_where(&subjects.libraries(), |_| true)?;
        toolkits = &every_release;
    }
    print(&subjects.explain(typed, toolkits, &releases, &annotations)?)?;
    Ok(Outcome::Done)
}
