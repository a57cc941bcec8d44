//! Decides which shared libraries the generated crate looks for at run time, from the manifest's
//! `load` tables.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::Serialize;

use super::includes::{self, Includes};
use super::{Input, features, probes};
use crate::project::manifest::{Library, Load, Manifest, PerMajor, WheelName};

/// The template's values for one `Library` static. Most fields are those of `Spec` in `support/`.
#[derive(Default, Serialize)]
pub struct Static<'a> {
    ident: String,
    /// One alias of the static for each major release, if all major releases share the static.
    aliases: Vec<String>,
    doc: String,
    /// The `cfg` predicate that is true if the Cargo feature of this library, or of a library that
    /// depends on it, is enabled.
    cfg: String,
    /// The library's Cargo feature. `None` if the library has no bindings, and is only loaded as a
    /// dependency.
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
    homes: &'a [String],
    folders: Vec<String>,
    needs: Vec<String>,
    release_probe: Option<String>,
    major_probe: Option<String>,
    version_probe: Option<String>,
    own_major: String,
    cross_major: Option<CrossMajor>,
    own_major_only: Option<&'a String>,
    includes: Option<Includes<'a>>,
    hint: String,
}

/// The same library in other major CUDA releases, which the loader may fall back to if the one for
/// the bindings' major release is not installed.
#[derive(Serialize)]
struct CrossMajor {
    others: Vec<String>,
    known: Option<[[u16; 2]; 2]>,
    may_not_report: bool,
    module: Option<String>,
    driver: String,
}

#[derive(Default, Serialize)]
struct FileNames {
    linux: Vec<String>,
    windows: Vec<String>,
}

pub fn statics<'a>(input: &Input<'a>) -> Vec<Static<'a>> {
    let mut statics = Vec::new();
    let libraries = &input.manifest.libraries;
    let all_needs = Vec::from_iter(libraries.values().map(|it| needs(input.manifest, it)));
    for (name, library) in libraries {
        let users = users(input, name, &all_needs);
        let majors: BTreeSet<u16> =
            users.iter().flat_map(|user| searched_majors(input, user)).collect();
        let with_features = |item: Static<'a>| {
            let overlaps = |majors: BTreeSet<u16>| match item.major {
                Some(major) => majors.contains(&major),
                None => !majors.is_empty(),
            };
            let users = users.iter().copied().filter(|user| overlaps(searched_majors(input, user)));
            let cfg = features::any_of(input.manifest, users);
            let feature = overlaps(module_majors(input, name)).then_some(name.as_str());
            Static { cfg, feature, ..item }
        };
        if !library.load.system {
            let each = majors.iter().map(|&major| toolkit_static(input, name, library, major));
            statics.extend(each.map(with_features));
        } else if !majors.is_empty() {
            statics.push(with_features(driver_static(input, name, library, &majors)));
        }
    }
    statics
}

/// The major releases in which the crate has bindings for the library.
fn module_majors(input: &Input, library: &str) -> BTreeSet<u16> {
    let toolkits = input.toolkits.iter().filter(|toolkit| toolkit.api(library).is_some());
    toolkits.map(|toolkit| toolkit.release.major).collect()
}

/// The major releases in which the library has bindings, and those that the loader may fall back
/// to.
fn searched_majors(input: &Input, library: &str) -> BTreeSet<u16> {
    let mut majors = module_majors(input, library);
    if !majors.is_empty() {
        majors.extend(crossable_majors(input, library));
    }
    majors
}

/// The major releases that can stand in for each other. An independently versioned library must
/// have one major version of its own in all of them.
fn crossable_majors(input: &Input, library: &str) -> BTreeSet<u16> {
    let own = |major| input.catalog.own_major(input.toolkits, library, major);
    let versions = BTreeSet::from_iter(module_majors(input, library).into_iter().map(own));
    let has_one_version = matches!(Vec::from_iter(versions)[..], [Some(_)]);
    match input.catalog.is_independent(library) && !has_one_version {
        true => BTreeSet::new(),
        false => input.catalog.crossable_majors(library),
    }
}

/// The major version of an independently versioned library. In a major release of CUDA that has no
/// bindings, the loader looks for the version that the bindings have.
fn own_major(input: &Input, library: &str, major: u16) -> Option<u16> {
    let majors = module_majors(input, library);
    let major = if majors.contains(&major) { major } else { *majors.first()? };
    input.catalog.own_major(input.toolkits, library, major)
}

/// The library itself, and every library whose loading may load it, directly or indirectly.
/// `all_needs` has the [`needs`] of each library of the manifest.
fn users<'a>(
    input: &Input<'a>,
    library: &'a str,
    all_needs: &[IndexSet<&str>],
) -> IndexSet<&'a str> {
    let mut users = IndexSet::from([library]);
    if library == input.manifest.toolkit.driver {
        users.extend(input.libraries().filter(|name| !crossable_majors(input, name).is_empty()));
    }
    let mut visited = 0;
    while let Some(&loaded) = users.get_index(visited) {
        let libraries = input.manifest.libraries.keys().zip(all_needs);
        let direct = libraries.filter(|(_, needs)| needs.contains(loaded));
        users.extend(direct.map(|(name, _)| name.as_str()));
        visited += 1;
    }
    users
}

/// The libraries to load before `library`: those that it opens by file name, such as the driver,
/// and then its other dependencies.
fn needs<'a>(manifest: &Manifest, library: &'a Library) -> IndexSet<&'a str> {
    let opens: Vec<_> = match &library.load.opens {
        Some(opens) => opens.iter().collect(),
        None => library.needs.iter().filter(|name| manifest.libraries[*name].load.system).collect(),
    };
    opens.into_iter().chain(library.loads_first()).map(String::as_str).collect()
}

fn toolkit_static<'a>(
    input: &Input<'a>,
    name: &'a str,
    library: &'a Library,
    major: u16,
) -> Static<'a> {
    let own_major = own_major(input, name, major);
    let load = &probes::for_version(&library.load, own_major);
    let ident = static_name(name, major);
    let variables =
        vec![format!("CTK_{ident}_PATH"), format!("CTK_{}_PATH", name.to_ascii_uppercase())];
    let wheel = wheel(input.manifest, library, major)
        .map(|wheel| own_major.map_or(wheel.to_owned(), |own| format!("\"{wheel}=={own}.*\"")))
        .map(|wheel| format!("run `pip install {wheel}` in an active Python environment, "));
    Static {
        doc: format!("The shared library `{name}` of CUDA {major}."),
        major: Some(major),
        other_files: file_names(load, |other| other != major),
        wheel_folder: library.load.wheel_folder.get(&major),
        toolkit_folder: library.load.toolkit_folder.as_ref(),
        homes: &library.load.homes,
        folders: select(&load.folders, |other| other == major),
        needs: needs(input.manifest, library).iter().map(|need| static_name(need, major)).collect(),
        own_major: probes::own_major(load, own_major),
        cross_major: cross_major(input, name, major)
            .filter(|_| !module_majors(input, name).is_empty()),
        own_major_only: library.load.own_major_only.as_ref(),
        includes: includes::of(input.manifest, &library.load, major),
        hint: format!(
            "Install {} for CUDA {major}, {}or set {} to its file.",
            input.title(name),
            wheel.unwrap_or_default(),
            variables[1]
        ),
        ident,
        variables,
        ..files_and_probes(input.title(name), load, |other| other == major)
    }
}

/// A process has one display driver, so all major releases share one static for each library that
/// the driver installs.
fn driver_static<'a>(
    input: &Input<'a>,
    name: &'a str,
    library: &'a Library,
    majors: &BTreeSet<u16>,
) -> Static<'a> {
    let ident = name.to_ascii_uppercase();
    let aliases: Vec<_> = majors.iter().rev().map(|&major| static_name(name, major)).collect();
    Static {
        doc: format!("The shared library `{name}`, which the display driver installs."),
        variables: aliases.iter().chain([&ident]).map(|name| format!("CTK_{name}_PATH")).collect(),
        own_major: probes::own_major(&library.load, None),
        hint: format!(
            "Install NVIDIA's display driver; no toolkit or wheel has this library. In a \
             container, pass the GPU in. If the file is elsewhere, set CTK_{ident}_PATH to it."
        ),
        ident,
        aliases,
        ..files_and_probes(input.title(name), &library.load, |major| majors.contains(&major))
    }
}

/// The fields that toolkit and driver libraries have in common, for the major releases that
/// `wanted` accepts.
fn files_and_probes<'a>(title: &'a str, load: &Load, wanted: impl Fn(u16) -> bool) -> Static<'a> {
    let is_dll = |name: &String| name.to_ascii_lowercase().ends_with(".dll");
    let (windows, linux) = select(&load.pieces, &wanted).into_iter().partition(is_dll);
    Static {
        title,
        files: file_names(load, &wanted),
        companions: select(&load.companions, &wanted),
        parts: select(&load.parts, &wanted),
        pieces: FileNames { linux, windows },
        release_probe: probes::release(load),
        major_probe: probes::major(load),
        version_probe: probes::version(load),
        ..Static::default()
    }
}

/// The name in `src/libraries.rs` of the static for a library in one major release.
pub fn static_name(library: &str, major: u16) -> String {
    format!("{}_{major}", library.to_ascii_uppercase())
}

fn cross_major(input: &Input, library: &str, major: u16) -> Option<CrossMajor> {
    let mut majors = crossable_majors(input, library);
    majors.remove(&major).then(|| {
        let mut modules = input.toolkits.iter().filter(|toolkit| toolkit.api(library).is_some());
        let newest = modules.rfind(|toolkit| toolkit.release.major == major);
        CrossMajor {
            others: majors.iter().rev().map(|&other| static_name(library, other)).collect(),
            known: input.catalog.known_versions(library, major),
            may_not_report: input.catalog.may_not_report(library, major),
            module: newest.map(|toolkit| toolkit.release.minor_release().module()),
            driver: static_name(&input.manifest.toolkit.driver, major),
        }
    })
}

fn wheel<'a>(manifest: &'a Manifest, library: &Library, major: u16) -> Option<&'a str> {
    library.load.wheel_folder.get(&major)?;
    manifest.components.get(library.components.first()?)?.wheel.get(&major).map(WheelName::as_str)
}

fn file_names(load: &Load, wanted: impl Fn(u16) -> bool) -> FileNames {
    FileNames { linux: select(&load.linux, &wanted), windows: select(&load.windows, &wanted) }
}

/// The names listed for the major releases that `wanted` accepts, newest release first, without
/// duplicates.
fn select(names: &PerMajor<Vec<String>>, wanted: impl Fn(u16) -> bool) -> Vec<String> {
    let lists = names.iter().rev().filter(|(major, _)| wanted(**major));
    let unique: IndexSet<_> = lists.flat_map(|(_, names)| names).collect();
    unique.into_iter().cloned().collect()
}
