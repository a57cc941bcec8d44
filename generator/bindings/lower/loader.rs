//! Decides what the crate looks for at run time, from the manifest's `load` tables.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::Serialize;

use super::includes::{self, Includes};
use super::{Input, features, probes};
use crate::project::manifest::{Library, Load, Manifest, PerMajor, WheelName};

/// One `Library` static. The fields are those of the crate's `Spec`.
#[derive(Serialize)]
pub struct Static<'a> {
    ident: String,
    /// The names of each major release, where one static serves them all.
    aliases: Vec<String>,
    doc: String,
    /// Holds where its own feature is on, or that of a library that loads it first.
    cfg: String,
    /// `None` if it has no module, and is only loaded for others.
    feature: Option<&'a str>,
    title: &'a str,
    major: Option<u16>,
    variables: Vec<String>,
    files: FileNames,
    other_files: FileNames,
    wheel_folder: Option<&'a String>,
    toolkit_folder: Option<&'a String>,
    companions: Vec<String>,
    parts: Vec<String>,
    pieces: FileNames,
    /// These two tell whether it needs code that few libraries do.
    has_pieces: bool,
    has_struct_version: bool,
    homes: &'a [String],
    folders: Vec<String>,
    needs: Vec<String>,
    probe: String,
    clue: String,
    teller: String,
    own_major: String,
    crossing: Option<CrossMajor>,
    includes: Option<Includes<'a>>,
    hint: String,
}

/// The libraries of other major releases that the loader may use when a module's own is missing.
#[derive(Serialize)]
struct CrossMajor {
    others: Vec<String>,
    known: BTreeSet<[u16; 3]>,
    driver: String,
}

#[derive(Serialize)]
struct FileNames {
    linux: Vec<String>,
    windows: Vec<String>,
}

pub fn statics<'a>(input: &Input<'a>) -> Vec<Static<'a>> {
    let mut statics = Vec::new();
    for (name, library) in &input.manifest.libraries {
        let loaders = loaders(input, name);
        let majors: BTreeSet<u16> = loaders.iter().flat_map(|it| searched(input, it)).collect();
        let gated = |it: Static<'a>| {
            let has_module = |library: &&str| {
                majors_with(input, library).iter().any(|&of| it.major.is_none_or(|it| it == of))
            };
            let searches = |library: &&str| {
                searched(input, library).iter().any(|&of| it.major.is_none_or(|it| it == of))
            };
            let cfg = features::any_of(input.manifest, loaders.iter().copied().filter(searches));
            Static { cfg, feature: Some(name.as_str()).filter(has_module), ..it }
        };
        if !library.load.system {
            statics.extend(majors.iter().map(|&it| gated(of_toolkit(input, name, library, it))));
        } else if !majors.is_empty() {
            statics.push(gated(of_system(input, name, library, &majors)));
        }
    }
    statics
}

fn majors_with(input: &Input, library: &str) -> BTreeSet<u16> {
    let toolkits = input.toolkits.iter().filter(|toolkit| toolkit.api(library).is_some());
    toolkits.map(|toolkit| toolkit.release.major).collect()
}

/// The majors that a library has modules in, and those that may stand in for them.
fn searched(input: &Input, library: &str) -> BTreeSet<u16> {
    let mut majors = majors_with(input, library);
    if !majors.is_empty() {
        majors.extend(input.catalog.cross_major_versions(library).into_keys());
    }
    majors
}

/// The library, and those that have it loaded before them, at any remove.
fn loaders<'a>(input: &Input<'a>, library: &'a str) -> IndexSet<&'a str> {
    let mut users = IndexSet::from([library]);
    if library == input.manifest.toolkit.driver {
        users.extend(
            input.libraries().filter(|it| !input.catalog.cross_major_versions(it).is_empty()),
        );
    }
    let mut visited = 0;
    while let Some(&loaded) = users.get_index(visited) {
        let libraries = input.manifest.libraries.iter();
        let direct = libraries.filter(|(_, it)| needs(input.manifest, it).contains(loaded));
        users.extend(direct.map(|(name, _)| name.as_str()));
        visited += 1;
    }
    users
}

/// What is loaded before a library: the parts of the driver that it opens, then other libraries.
fn needs<'a>(manifest: &Manifest, library: &'a Library) -> IndexSet<&'a str> {
    let opens: Vec<_> = match &library.load.opens {
        Some(opens) => opens.iter().collect(),
        None => library.needs.iter().filter(|it| manifest.libraries[*it].load.system).collect(),
    };
    opens.into_iter().chain(library.loads_first()).map(String::as_str).collect()
}

fn of_toolkit<'a>(
    input: &Input<'a>,
    name: &'a str,
    library: &'a Library,
    major: u16,
) -> Static<'a> {
    let own_major = input.catalog.own_major(input.toolkits, name, major);
    let load = &probes::for_version(&library.load, own_major);
    let ident = static_name(name, major);
    let variables =
        vec![format!("CTK_{ident}_PATH"), format!("CTK_{}_PATH", name.to_ascii_uppercase())];
    let wheel = wheel(input.manifest, library, major)
        .map(|wheel| own_major.map_or(wheel.to_owned(), |own| format!("\"{wheel}=={own}.*\"")))
        .map(|wheel| format!("run `pip install {wheel}` in an active Python environment, "));
    Static {
        aliases: Vec::new(),
        doc: format!("The shared library `{name}` of CUDA {major}."),
        cfg: String::new(),
        feature: None,
        title: input.title(name),
        major: Some(major),
        files: file_names(load, |of| of == major),
        other_files: file_names(load, |of| of != major),
        wheel_folder: library.load.wheel_folder.get(&major),
        toolkit_folder: library.load.toolkit_folder.as_ref(),
        companions: select(&load.companions, |of| of == major),
        parts: select(&load.parts, |of| of == major),
        pieces: pieces(load, |of| of == major),
        has_pieces: !load.pieces.is_empty(),
        has_struct_version: probes::is_in_struct(load),
        homes: &library.load.homes,
        folders: select(&load.folders, |of| of == major),
        needs: needs(input.manifest, library).iter().map(|it| static_name(it, major)).collect(),
        probe: probes::release(load),
        clue: probes::major(load),
        teller: probes::version(load),
        own_major: probes::own_major(load, own_major),
        crossing: cross_major(input, name, major).filter(|_| !majors_with(input, name).is_empty()),
        includes: includes::of(input.manifest, &library.load, major),
        hint: format!(
            "Install {} for CUDA {major}, {}or set {} to its file.",
            input.title(name),
            wheel.unwrap_or_default(),
            variables[1]
        ),
        ident,
        variables,
    }
}

/// A process has one display driver, so all major releases share its libraries.
fn of_system<'a>(
    input: &Input<'a>,
    name: &'a str,
    library: &'a Library,
    majors: &BTreeSet<u16>,
) -> Static<'a> {
    let ident = name.to_ascii_uppercase();
    let aliases: Vec<_> = majors.iter().rev().map(|&major| static_name(name, major)).collect();
    Static {
        doc: format!("The shared library `{name}`, which the display driver installs."),
        cfg: String::new(),
        feature: None,
        title: input.title(name),
        major: None,
        variables: aliases.iter().chain([&ident]).map(|name| format!("CTK_{name}_PATH")).collect(),
        files: file_names(&library.load, |of| majors.contains(&of)),
        other_files: file_names(&library.load, |_| false),
        wheel_folder: None,
        toolkit_folder: None,
        companions: select(&library.load.companions, |of| majors.contains(&of)),
        parts: select(&library.load.parts, |of| majors.contains(&of)),
        pieces: pieces(&library.load, |of| majors.contains(&of)),
        has_pieces: !library.load.pieces.is_empty(),
        has_struct_version: probes::is_in_struct(&library.load),
        homes: &[],
        folders: Vec::new(),
        needs: Vec::new(),
        probe: probes::release(&library.load),
        clue: probes::major(&library.load),
        teller: probes::version(&library.load),
        own_major: probes::own_major(&library.load, None),
        crossing: None,
        includes: None,
        hint: format!(
            "Install NVIDIA's display driver; no toolkit or wheel has this library. In a \
             container, pass the GPU in. If the file is elsewhere, set CTK_{ident}_PATH to it."
        ),
        ident,
        aliases,
    }
}

/// What `src/libraries.rs` calls a library of one major release.
pub fn static_name(library: &str, major: u16) -> String {
    format!("{}_{major}", library.to_ascii_uppercase())
}

fn cross_major(input: &Input, library: &str, major: u16) -> Option<CrossMajor> {
    let mut majors = input.catalog.cross_major_versions(library);
    let known = majors.remove(&major)?;
    let others = majors.keys().rev().map(|&other| static_name(library, other)).collect();
    Some(CrossMajor { others, known, driver: static_name(&input.manifest.toolkit.driver, major) })
}

fn wheel<'a>(manifest: &'a Manifest, library: &Library, major: u16) -> Option<&'a str> {
    library.load.wheel_folder.get(&major)?;
    manifest.components.get(library.components.first()?)?.wheel.get(&major).map(WheelName::as_str)
}

fn file_names(load: &Load, wanted: impl Fn(u16) -> bool) -> FileNames {
    FileNames { linux: select(&load.linux, &wanted), windows: select(&load.windows, &wanted) }
}

fn pieces(load: &Load, wanted: impl Fn(u16) -> bool) -> FileNames {
    let is_dll = |name: &String| name.to_ascii_lowercase().ends_with(".dll");
    let (windows, linux) = select(&load.pieces, wanted).into_iter().partition(is_dll);
    FileNames { linux, windows }
}

/// The names of the wanted major releases, newest first, each once.
fn select(names: &PerMajor<Vec<String>>, wanted: impl Fn(u16) -> bool) -> Vec<String> {
    let lists = names.iter().rev().filter(|(major, _)| wanted(**major));
    let unique: IndexSet<_> = lists.flat_map(|(_, names)| names).collect();
    unique.into_iter().cloned().collect()
}
