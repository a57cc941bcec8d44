//! Turns the manifest's `load.release`, `load.major` and `load.version` keys into Rust source for
//! the variants of `VersionProbe` in `support/probe.rs`.

use indexmap::IndexSet;

use crate::project::manifest::{Load, MajorProbe, ReleaseProbe, VersionProbe};

pub fn release(load: &Load) -> Option<String> {
    Some(match load.release.as_ref()? {
        ReleaseProbe::Pair(function) => format!("Pair({function:?})"),
        ReleaseProbe::Number(function) => format!("Number({function:?}, [1000, 10])"),
        ReleaseProbe::OwnNumber { function, first } => {
            format!("ReleaseByNumber({function:?}, &{:?})", Vec::from_iter(first))
        }
        ReleaseProbe::Banner(text) => {
            format!("Banner {{ text: {text:?}, files: &[], from_end: true }}")
        }
    })
}

pub fn major(load: &Load) -> Option<String> {
    Some(match load.major.as_ref()? {
        MajorProbe::Property { function, first } => {
            format!("MajorByProperty({function:?}, &{:?})", Vec::from_iter(first))
        }
        MajorProbe::Banner { text, files } => {
            format!("Banner {{ text: {text:?}, files: &{files:?}, from_end: false }}")
        }
    })
}

pub fn version(load: &Load) -> Option<String> {
    Some(match load.version.as_ref()? {
        VersionProbe::Property(function) => format!("Property({function:?})"),
        VersionProbe::Number { function, weights } => format!("Number({function:?}, {weights:?})"),
        VersionProbe::Returned { function, weights } => {
            format!("Returned({function:?}, {weights:?})")
        }
        VersionProbe::Triple(function) => format!("Triple({function:?})"),
        VersionProbe::Pointed(function) => format!("Pointed({function:?})"),
        VersionProbe::Filled { function, weights, offset, preset } => format!(
            "Filled {{ function: {function:?}, weights: {weights:?}, offset: {offset}, preset: &{:?} }}",
            Vec::from_iter(preset)
        ),
    })
}

/// The Rust source for `Spec::own_major`: the major version of a library that is versioned apart
/// from the toolkit, and the text that comes before that number in the library's file names.
pub fn own_major(load: &Load, major: Option<u16>) -> String {
    let Some(major) = major else { return "None".to_owned() };
    let names = load.linux.values().chain(load.windows.values()).flatten();
    let prefixes: IndexSet<_> =
        names.filter_map(|name| Some(around_major(load, name)?.0)).collect();
    format!("Some(({major}, &{:?}))", Vec::from_iter(prefixes))
}

/// A copy of `load` with `major` as the version number in its file names. `major` is the library's
/// version, not the CUDA release's.
pub fn for_version(load: &Load, major: Option<u16>) -> Load {
    let mut renamed = load.clone();
    let Load { linux, windows, companions, parts, pieces, major: probe, .. } = &mut renamed;
    let mut lists: Vec<&mut Vec<String>> = [linux, windows, companions, parts, pieces]
        .into_iter()
        .flat_map(|by_major| by_major.values_mut())
        .collect();
    if let Some(MajorProbe::Banner { files, .. }) = probe {
        lists.push(files);
    }
    for name in lists.into_iter().flatten() {
        if let (Some(major), Some((start, end))) = (major, around_major(load, name)) {
            *name = format!("{start}{major}{end}");
        }
    }
    renamed
}

/// Splits a file name into the text before and after the library's major version, such as the 9 in
/// `libcudnn.so.9`.
fn around_major<'a>(load: &Load, name: &'a str) -> Option<(&'a str, &'a str)> {
    load.version_in_names.iter().find_map(|text| {
        let (start, rest) = name.split_at(name.rfind(text)? + text.len());
        let end = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        (end != rest).then_some((start, end))
    })
}
