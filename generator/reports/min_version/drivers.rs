//! Finds the driver version that the toolkit's libraries require.

use std::cmp::Reverse;

use super::evidence::{Cause, Evidence, Requirement};
use crate::compat::MinVersion;
use crate::model::MinorRelease;

/// `toolkit` lists the requirements of the user's code on libraries that are not part of the
/// driver.
pub fn requirements<'a>(
    evidence: &Evidence<'a>,
    toolkit: &[Requirement<'a>],
) -> Vec<Requirement<'a>> {
    let on_driver =
        || toolkit.iter().filter(|requirement| opens_driver(evidence, requirement.library));
    let mut requirements = Vec::new();

    // A toolkit runs on any driver of its own major release, and on none of an earlier one.
    let order = |requirement: &&Requirement| {
        Reverse((
            requirement.version.release.major,
            requirement.version.is_exact,
            !requirement.is_guess,
        ))
    };
    requirements.extend(on_driver().min_by_key(order).map(|requirement| {
        let version = MinVersion {
            release: MinorRelease { minor: 0, ..requirement.version.release },
            ..requirement.version
        };
        let why = requirement.why.clone().filter(|_| requirement.is_guess);
        Requirement { kind: Cause::Toolkit, version, why, ..requirement.clone() }
    }));

    // Two things may need more than the first driver of that major release: new features of the
    // runtime, and PTX.
    let is_new_in_minor = |requirement: &&Requirement| {
        requirement.version.is_exact && requirement.version.release.minor > 0
    };
    for requirement in on_driver()
        .filter(is_new_in_minor)
        .filter(|requirement| wraps_driver(evidence, requirement.library))
    {
        let why = format!(
            "A new feature of the {} usually needs a driver of the same release.",
            requirement.library
        );
        requirements.push(requirement.clone().guessed(why));
    }
    let is_about_ptx = |requirement: &&Requirement| {
        requirement.kind == Cause::Function
            && requirement.mention.name.to_lowercase().contains("ptx")
    };
    let highest = toolkit.iter().map(|requirement| requirement.version).max();
    if let Some((requirement, version)) = on_driver().find(is_about_ptx).zip(highest) {
        let why = "A driver cannot load PTX that a newer toolkit produced.";
        requirements.push(Requirement { version, ..requirement.clone() }.guessed(why));
    }
    requirements
}

fn opens_driver(evidence: &Evidence, library: &str) -> bool {
    let libraries = &evidence.manifest.libraries;
    // NVTX has the driver's types in its headers, but loads no other library.
    let own = &libraries[library];
    if own.load.opens.as_ref().is_some_and(Vec::is_empty) && own.loads_first().is_empty() {
        return false;
    }
    let opened = |name: &str| libraries[name].load.opens.iter().flatten().map(String::as_str);
    let mut below =
        evidence.manifest.library_and_needs(library).flat_map(|name| opened(name).chain([name]));
    below.any(|name| evidence.is_part_of_driver(name))
}

/// Whether the library is another interface to the driver, as the runtime is. Its headers then come
/// from the same manifest component (wheel) as the driver's headers.
fn wraps_driver(evidence: &Evidence, library: &str) -> bool {
    let component = |name: &str| evidence.manifest.libraries[name].components.first();
    component(library) == component(&evidence.manifest.toolkit.driver)
}
