//! Spells how the crate tells a file's release and version, as the fields of its `Spec`.

use indexmap::IndexSet;

use crate::project::manifest::{Load, MajorClue, ReleaseProbe, VersionProbe};

pub fn release(load: &Load) -> String {
    match &load.release {
        None => "None".to_owned(),
        Some(ReleaseProbe::Pair(function)) => format!("Pair({function:?})"),
        Some(ReleaseProbe::Number(function)) => format!("Number({function:?}, &[])"),
        Some(ReleaseProbe::OwnNumber { function, first }) => {
            format!("Number({function:?}, &{:?})", Vec::from_iter(first))
        }
        Some(ReleaseProbe::Banner(text)) => format!("Banner({text:?})"),
    }
}

pub fn major(load: &Load) -> String {
    match &load.major {
        None => "None".to_owned(),
        Some(MajorClue::Property { function, first }) => {
            format!("Property({function:?}, &{:?})", Vec::from_iter(first))
        }
        Some(MajorClue::Banner { text, files }) => format!("Banner({text:?}, &{files:?})"),
    }
}

pub fn version(load: &Load) -> String {
    match &load.version {
        None => "None".to_owned(),
        Some(VersionProbe::Property(function)) => format!("Property({function:?})"),
        Some(VersionProbe::Number { function, weights }) => {
            format!("Number({function:?}, {weights:?})")
        }
        Some(VersionProbe::Returned { function, weights }) => {
            format!("Returned({function:?}, {weights:?})")
        }
        Some(VersionProbe::Triple(function)) => format!("Triple({function:?})"),
        Some(VersionProbe::Pointed(function)) => format!("Pointed({function:?})"),
        Some(VersionProbe::Filled { function, weights, offset, preset }) => {
            format!("Filled({function:?}, {weights:?}, {offset}, &{:?})", Vec::from_iter(preset))
        }
    }
}

pub fn is_in_struct(load: &Load) -> bool {
    matches!(load.version, Some(VersionProbe::Pointed(_) | VersionProbe::Filled { .. }))
}

pub fn own_major(load: &Load, major: Option<u16>) -> String {
    let Some(major) = major else { return "None".to_owned() };
    let names = load.linux.values().chain(load.windows.values()).flatten();
    let starts: IndexSet<_> = names.filter_map(|name| Some(around_major(load, name)?.0)).collect();
    format!("Some(({major}, &{:?}))", Vec::from_iter(starts))
}

/// The table with the names that the library's files have in this major version of its own.
pub fn for_version(load: &Load, major: Option<u16>) -> Load {
    let mut renamed = load.clone();
    let Load { linux, windows, companions, parts, pieces, major: clue, .. } = &mut renamed;
    let mut lists: Vec<&mut Vec<String>> = [linux, windows, companions, parts, pieces]
        .into_iter()
        .flat_map(|it| it.values_mut())
        .collect();
    if let Some(MajorClue::Banner { files, .. }) = clue {
        lists.push(files);
    }
    for name in lists.into_iter().flatten() {
        if let (Some(major), Some((start, end))) = (major, around_major(load, name)) {
            *name = format!("{start}{major}{end}");
        }
    }
    renamed
}

/// What comes before the library's own major number in a file's name, and what comes after.
fn around_major<'a>(load: &Load, name: &'a str) -> Option<(&'a str, &'a str)> {
    load.version_in_names.iter().find_map(|text| {
        let (start, rest) = name.split_at(name.rfind(text)? + text.len());
        let end = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        (end != rest).then_some((start, end))
    })
}
