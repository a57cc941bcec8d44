//! `codegen explain` tells what each library means by a status code, or what any other name is.
//! It reads only snapshots and annotations.

use anyhow::{Result, ensure};

use super::options::Options;
use super::outcome::{Outcome, print};
use crate::common::progress::list;
use crate::common::suggest::folded;
use crate::model::snapshot::Store;
use crate::model::{History, ReleaseSpec, Toolkit};
use crate::project::manifest::Manifest;
use crate::reports::explain::{self, Catalogue, Subjects};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A status code, as 700, 0x2bc or illegal_address, or any function, type or constant
    #[arg(allow_negative_numbers = true)]
    code: String,

    /// Only these libraries
    #[arg(long = "lib", value_name = "NAME", value_delimiter = ',')]
    libraries: Vec<String>,

    /// Only what these releases have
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
    // Every library has a status 1, so a bare number means the usual ones.
    let built_in = Manifest::embedded()?;
    let usual = project.manifest.select(&[], &[])?.libraries;
    let is_extra = |it: &String| {
        !usual.contains(it) && (project.manifest.is_extra(it) || built_in.is_extra(it))
    };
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
            "the path names the module of {minor}, and --ctk another release; drop one of them"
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

    // One pass over the snapshots serves for a code and for any other name.
    let annotations =
        project.annotations_without(&libraries, &["roles", "families", "summaries"])?;
    let sought = |it: &str| Vec::from_iter(annotations[it].status_type().into_iter().chain(name));
    let wanted = libraries.iter().map(|&it| (it, sought(it))).filter(|it| !it.1.is_empty());
    // The newest tables, which stay whole, tell each library's prefix and the nearest codes.
    let may_mean = explain::may_mean(typed);
    let toolkits = store.sifted_excerpts(&Vec::from_iter(wanted), |release, name, value| {
        releases.contains(&release) || may_mean(name, value)
    })?;
    let catalogue = Catalogue::new(&History::new(&toolkits), &libraries, &annotations);
    if let Some(text) = catalogue.explain(typed, &releases)? {
        return print(&text).map(|()| Outcome::Done);
    }

    let (mut toolkits, newest) = (&toolkits, releases.iter().max().or(known.last()));
    let mut subjects = Subjects::find(toolkits, &libraries, |it| Some(it) == name);
    let whole;
    if name.is_some() && subjects.libraries().is_empty() {
        // Only a whole release can tell a name in another letter case, or the nearest ones.
        whole = store.declarations_where(&libraries, |release| Some(&release) == newest)?;
        let typed = folded(typed);
        toolkits = &whole;
        subjects =
            Subjects::find(toolkits, &libraries, |it| !typed.is_empty() && folded(it) == typed);
    }
    let libraries = subjects.libraries();
    ensure!(
        !libraries.is_empty(),
        explain::unknown(typed, catalogue.near(typed, &releases), toolkits)
    );
    let (toolkits, annotations) = rayon::join(
        || read_about(&store, &subjects, toolkits),
        || project.annotations_without(&libraries, &["roles", "families", "codes"]),
    );
    print(&subjects.explain(typed, &toolkits?, &releases, &annotations?)?)?;
    Ok(Outcome::Done)
}

/// One symbol leads to its function, and only that to the symbols of the other releases.
fn read_about(store: &Store, subjects: &Subjects, seen: &[Toolkit]) -> Result<Vec<Toolkit>> {
    let wanted = subjects.to_read(seen);
    let toolkits = store.excerpts(&wanted)?;
    match subjects.to_read(&toolkits) {
        more if more == wanted => Ok(toolkits),
        more => store.excerpts(&more),
    }
}
