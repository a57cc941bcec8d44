//! Decides what the crate looks for at run time, from the manifest's `load` tables.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::Serialize;

use super::Input;
use crate::project::manifest::{Library, MajorClue, Manifest, PerMajor, ReleaseProbe, WheelName};

/// One `Library` static. The fields are those of the crate's `Spec`.
#[derive(Serialize)]
pub struct Static<'a> {
    ident: String,
    /// The names of each major release, where one static serves them all.
    aliases: Vec<String>,
    doc: String,
    /// `None` where another library loads it first, whatever the features.
    feature: Option<&'a str>,
    title: &'a str,
    major: Option<u16>,
    variables: Vec<String>,
    files: FileNames<'a>,
    other_files: FileNames<'a>,
    wheel_folder: Option<&'a String>,
    toolkit_folder: Option<&'a String>,
    companions: Vec<&'a str>,
    parts: Vec<&'a str>,
    homes: &'a [String],
    folders: Vec<&'a str>,
    needs: Vec<String>,
    probe: String,
    clue: String,
    hint: String,
}

#[derive(Serialize)]
struct FileNames<'a> {
    linux: Vec<&'a str>,
    windows: Vec<&'a str>,
}

pub fn statics<'a>(input: &Input<'a>) -> Vec<Static<'a>> {
    let mut statics = Vec::new();
    for (name, library) in &input.manifest.libraries {
        let majors = majors_with(input, name);
        let needed = majors_that_load(input, name);
        if !library.load.system {
            statics.extend(majors.union(&needed).map(|&major| Static {
                feature: (!needed.contains(&major)).then_some(name),
                ..of_toolkit(input, name, library, major)
            }));
        } else if !majors.is_empty() || !needed.is_empty() {
            let feature = needed.is_empty().then_some(name.as_str());
            statics
                .push(Static { feature, ..of_system(input, name, library, &(&majors | &needed)) });
        }
    }
    statics
}

fn majors_with(input: &Input, library: &str) -> BTreeSet<u16> {
    let toolkits = input.toolkits.iter().filter(|toolkit| toolkit.api(library).is_some());
    toolkits.map(|toolkit| toolkit.release.major).collect()
}

/// The majors in which some generated library has this one loaded before it, at any remove.
fn majors_that_load(input: &Input, library: &str) -> BTreeSet<u16> {
    let mut users: IndexSet<&str> = IndexSet::new();
    let mut next = Some(library);
    let mut visited = 0;
    while let Some(loaded) = next {
        let libraries = input.manifest.libraries.iter();
        let direct = libraries.filter(|(_, it)| needs(input.manifest, it).contains(loaded));
        users.extend(direct.map(|(name, _)| name.as_str()));
        next = users.get_index(visited).copied();
        visited += 1;
    }
    users.into_iter().flat_map(|user| majors_with(input, user)).collect()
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
    let load = &library.load;
    let ident = static_name(name, major);
    let variables =
        vec![format!("CTK_{ident}_PATH"), format!("CTK_{}_PATH", name.to_ascii_uppercase())];
    let wheel = wheel(input.manifest, library, major)
        .map(|wheel| format!("run `pip install {wheel}` in an active Python environment, "));
    Static {
        aliases: Vec::new(),
        doc: format!("The shared library `{name}` of CUDA {major}."),
        feature: Some(name),
        title: input.title(name),
        major: Some(major),
        files: file_names(library, |of| of == major),
        other_files: file_names(library, |of| of != major),
        wheel_folder: load.wheel_folder.get(&major),
        toolkit_folder: load.toolkit_folder.as_ref(),
        companions: select(&load.companions, |of| of == major),
        parts: select(&load.parts, |of| of == major),
        homes: &load.homes,
        folders: select(&load.folders, |of| of == major),
        needs: needs(input.manifest, library).iter().map(|it| static_name(it, major)).collect(),
        probe: probe(library),
        clue: clue(library),
        hint: format!(
            "Install it for CUDA {major}, {}or set {} to its file.",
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
        feature: Some(name),
        title: input.title(name),
        major: None,
        variables: aliases.iter().chain([&ident]).map(|name| format!("CTK_{name}_PATH")).collect(),
        files: file_names(library, |of| majors.contains(&of)),
        other_files: file_names(library, |_| false),
        wheel_folder: None,
        toolkit_folder: None,
        companions: select(&library.load.companions, |of| majors.contains(&of)),
        parts: select(&library.load.parts, |of| majors.contains(&of)),
        homes: &[],
        folders: Vec::new(),
        needs: Vec::new(),
        probe: probe(library),
        clue: clue(library),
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

fn wheel<'a>(manifest: &'a Manifest, library: &Library, major: u16) -> Option<&'a str> {
    library.load.wheel_folder.get(&major)?;
    manifest.components.get(library.components.first()?)?.wheel.get(&major).map(WheelName::as_str)
}

fn file_names(library: &Library, wanted: impl Fn(u16) -> bool) -> FileNames<'_> {
    let load = &library.load;
    FileNames { linux: select(&load.linux, &wanted), windows: select(&load.windows, &wanted) }
}

/// The names of the wanted major releases, newest first, each once.
fn select(names: &PerMajor<Vec<String>>, wanted: impl Fn(u16) -> bool) -> Vec<&str> {
    let lists = names.iter().rev().filter(|(major, _)| wanted(**major));
    let unique: IndexSet<_> = lists.flat_map(|(_, names)| names).collect();
    unique.into_iter().map(String::as_str).collect()
}

fn probe(library: &Library) -> String {
    match &library.load.release {
        None => "None".to_owned(),
        Some(ReleaseProbe::Pair(function)) => format!("Pair({function:?})"),
        Some(ReleaseProbe::Number(function)) => format!("Number({function:?}, &[])"),
        Some(ReleaseProbe::OwnNumber { function, first }) => {
            format!("Number({function:?}, &{:?})", Vec::from_iter(first))
        }
        Some(ReleaseProbe::Banner(text)) => format!("Banner({text:?})"),
    }
}

fn clue(library: &Library) -> String {
    match &library.load.major {
        None => "None".to_owned(),
        Some(MajorClue::Property { function, first }) => {
            format!("Property({function:?}, &{:?})", Vec::from_iter(first))
        }
        Some(MajorClue::Banner { text, files }) => format!("Banner({text:?}, &{files:?})"),
    }
}
