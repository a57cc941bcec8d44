//! Works out a new library's manifest entry and annotations from its wheel or its folder.
//!
//! It goes by trial. Headers are parsed to see which compile, and a draft of the entry goes through
//! the pipeline to see what it binds. Nothing of the library is ever run.

mod annotations;
mod entry;
mod files;
mod headers;
mod lenders;
mod lines;
mod source;
mod status;
mod trial;
mod version;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;

use crate::bindings::pipeline::Pipeline;
use crate::clang::library;
use crate::common::progress;
use crate::fetch::Fetcher;
use crate::model::{Item, Os, Target, TargetSet, Toolkit};
use crate::project::manifest::{DocSource, Selection};
use crate::project::{Home, Project};
use entry::{Entry, Major};
pub use source::{Source, WheelSpec};

pub struct Addition {
    /// The manifest's whole text, with the entry.
    pub manifest: String,
    /// The entry alone.
    pub tables: String,
    pub annotations: String,
    pub functions: usize,
    pub untold: Untold,
}

/// A sentence for each thing that the files did not tell, or that was left out, and what to do.
pub type Untold = IndexSet<String>;

pub fn library(
    project: &Project,
    home: &Home,
    fetcher: &mut Fetcher,
    name: &str,
    source: &Source,
) -> Result<Addition> {
    let manifest = &project.manifest;
    let text = home.manifest_text()?;
    let mut entry = Entry::new(manifest, &text, name)?;
    // Before the downloads, which may take minutes.
    library::load()?;
    let mut untold = Untold::new();
    for supply in source::supplies(manifest, home, fetcher, source, &mut untold)? {
        let headers = headers::choose(manifest, fetcher, name, &supply, &mut untold)?;
        let files = files::choose(manifest, name, &supply, &headers.functions, &mut untold);
        entry.needs.extend(headers.may_need.iter().cloned());
        entry.majors.push(Major { supply, headers, files });
    }

    let draft = Project::from_text(home.clone(), &entry.added_to(&text)?)?;
    let toolkits = models(&draft, fetcher, &mut entry, &mut untold)?;
    let apis = toolkits.iter().filter_map(|toolkit| toolkit.api(name));
    let items = apis.flat_map(|api| api.items.values()).flat_map(|it| it.values());
    let lent = items.filter_map(|item| match item {
        Item::Import { library } => Some(library.clone()),
        _ => None,
    });
    entry.needs = BTreeSet::from_iter(lent);

    let (newest, toolkit) = (&entry.majors[0], &toolkits[0]);
    let api = toolkit.api(name).filter(|api| api.function_count() > 0);
    let Some(api) = api else {
        bail!(
            "none of the {} functions of {} can be bound; docs/libraries.md lists what Rust cannot call",
            newest.headers.functions.len(),
            newest.supply.origin
        );
    };
    let scope = toolkit.scope(api, newest.supply.target);
    let status = status::find(scope, &mut untold);
    let version = version::find(scope, newest, &mut untold);
    let annotations = annotations::text(api, status, &newest.files, &mut untold);
    entry.version = version;

    let text = entry.added_to(&text)?;
    Project::from_text(home.clone(), &text)?;
    let functions = api.function_count();
    Ok(Addition { manifest: text, tables: entry.tables(), annotations, functions, untold })
}

/// What the draft binds in each major release. Headers that fail only for Windows cost it that system.
fn models(
    draft: &Project,
    fetcher: &Fetcher,
    entry: &mut Entry,
    untold: &mut Untold,
) -> Result<Vec<Toolkit>> {
    progress::step("Parsing the headers");
    let mut fetcher = fetcher.with_manifest(&draft.manifest);
    let all = draft.manifest.select(&[entry.name.to_owned()], &[])?;
    let pipeline = Pipeline::new(draft, all.clone(), DocSource::Own)?;
    let on = |targets| Selection { targets, named_libraries: Vec::new(), ..all.clone() };
    let mut toolkits = Vec::new();
    for Major { supply, files, .. } in &mut entry.majors {
        let (release, first) = ([supply.release], TargetSet::from(supply.target));
        let has_both = files.on(Os::Linux).is_some() && files.on(Os::Windows).is_some();
        let both = if has_both { first | Target::WindowsX64.into() } else { first };
        // So that no failed download is taken for a fault in the headers.
        fetcher.headers(&release, &on(both))?;
        let parsed = pipeline.releases_of(&on(both), &mut fetcher, &release).or_else(|error| {
            ensure!(has_both, error);
            let parsed = pipeline.releases_of(&on(first), &mut fetcher, &release)?;
            files.windows = None;
            untold.insert(format!(
                "Windows is left out, since its headers do not compile: {}",
                trial::fault(&error)
            ));
            Ok(parsed)
        });
        toolkits.extend(parsed?);
    }
    Ok(toolkits)
}

/// The first few names, and how many more there are.
fn some_of<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 4;
    let names = Vec::from_iter(names);
    let shown = progress::list(names.iter().take(SHOWN).map(|it| it.as_ref().escape_debug()));
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Whether the name has one of these lower-case words in it, in any case.
fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    words.iter().any(|word| name.contains(word))
}
