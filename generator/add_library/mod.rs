//! Implements `codegen add-library`, which works out a new library's manifest entry and annotations
//! from its wheel or its folder.
//!
//! It parses the headers to see which of them compile, and then parses them with a draft manifest
//! entry to see what gets bound. No code of the library is ever run.

mod annotations;
mod dependencies;
mod entry;
mod files;
mod follow_ups;
mod headers;
mod names;
mod source;
mod status;
mod toml_writer;
mod trial;
mod version;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use crate::bindings::pipeline::Pipeline;
use crate::clang::library;
use crate::common::progress;
use crate::fetch::Fetcher;
use crate::model::{Item, Os, Target, TargetSet, Toolkit};
use crate::project::manifest::{DocSource, Selection};
use crate::project::{Home, Project};
use entry::{Entry, Major};
use follow_ups::FollowUps;
pub use source::{LibrarySource, WheelSpec};

pub struct Addition {
    /// The whole text of the manifest, including the new library's tables.
    pub manifest: String,
    /// The text of the new library's `[components]` and `[libraries]` tables alone.
    pub tables: String,
    pub annotations: String,
    pub functions: usize,
    pub follow_ups: FollowUps,
}

pub fn library(
    project: &Project,
    home: &Home,
    fetcher: &mut Fetcher,
    name: &str,
    source: &LibrarySource,
) -> Result<Addition> {
    let manifest = &project.manifest;
    let text = home.manifest_text()?;
    let mut entry = Entry::new(manifest, &text, name)?;
    // Report a missing libclang before the downloads, which may take minutes.
    library::load()?;
    let mut follow_ups = FollowUps::new();
    for distribution in source::distributions(manifest, home, fetcher, source, &mut follow_ups)? {
        let headers = headers::choose(manifest, fetcher, name, &distribution, &mut follow_ups)?;
        let files =
            files::choose(manifest, name, &distribution, &headers.functions, &mut follow_ups);
        entry.needs.extend(headers.may_need.iter().cloned());
        entry.majors.push(Major { distribution, headers, files });
    }

    let draft = Project::from_text(home.clone(), &entry.added_to(&text)?)?;
    let toolkits = models(&draft, fetcher, &mut entry, &mut follow_ups)?;
    let apis = toolkits.iter().filter_map(|toolkit| toolkit.api(name));
    let imported_from = apis.flat_map(|api| api.all()).filter_map(|item| match item {
        Item::Import { library } => Some(library.clone()),
        _ => None,
    });
    entry.needs = BTreeSet::from_iter(imported_from);

    let (newest, toolkit) = (&entry.majors[0], &toolkits[0]);
    let Some(api) = toolkit.api(name).filter(|api| api.function_count() > 0) else {
        bail!(
            "none of the {} functions of {} can be called from Rust, so nothing was added; see \
             \"What is skipped\" in docs/reference/libraries.md",
            newest.headers.functions.len(),
            newest.distribution.origin
        );
    };
    let scope = toolkit.scope(api, newest.distribution.target);
    let status = status::find(scope, &mut follow_ups);
    let version = version::find(scope, newest, &mut follow_ups);
    let annotations = annotations::text(api, status, &newest.files, &mut follow_ups);
    entry.version = version;

    let text = entry.added_to(&text)?;
    Project::from_text(home.clone(), &text)?;
    let functions = api.function_count();
    Ok(Addition { manifest: text, tables: entry.tables(), annotations, functions, follow_ups })
}

/// Parses the new library for each major release, using the draft manifest. If the headers fail to
/// compile only for Windows, the Windows files are removed from `entry`.
fn models(
    draft: &Project,
    fetcher: &Fetcher,
    entry: &mut Entry,
    follow_ups: &mut FollowUps,
) -> Result<Vec<Toolkit>> {
    progress::step("Parsing the headers");
    let mut fetcher = fetcher.with_manifest(&draft.manifest);
    let all = draft.manifest.select(&[entry.name.to_owned()], &[])?;
    let pipeline = Pipeline::new(draft, all.clone(), DocSource::Own)?;
    let on = |targets| Selection { targets, named_libraries: Vec::new(), ..all.clone() };
    let mut toolkits = Vec::new();
    for Major { distribution, files, .. } in &mut entry.majors {
        let (release, first) = ([distribution.release], TargetSet::from(distribution.target));
        let has_both = files.on(Os::Linux).is_some() && files.on(Os::Windows).is_some();
        let both = if has_both { first | Target::WindowsX64.into() } else { first };
        // Download first, so that a failed download is not mistaken for an error in the headers.
        fetcher.headers(&release, &on(both))?;
        let parsed = pipeline.releases_of(&on(both), &mut fetcher, &release).or_else(|error| {
            ensure!(has_both, error);
            let parsed = pipeline.releases_of(&on(first), &mut fetcher, &release)?;
            files.windows = None;
            follow_ups.insert(format!(
                "Windows is left out, because the headers do not compile for it: {}",
                trial::clang_message(&error)
            ));
            Ok(parsed)
        });
        toolkits.extend(parsed?);
    }
    Ok(toolkits)
}
