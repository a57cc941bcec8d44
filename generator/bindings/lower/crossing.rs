//! Decides which libraries of other major releases may stand in for a module's own.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Input;
use super::loader::static_name;

/// The fields are those of the crate's `Crossing`.
#[derive(Serialize)]
pub struct Crossing {
    others: Vec<String>,
    known: BTreeSet<[u16; 3]>,
    driver: String,
}

pub fn of(input: &Input, library: &str, major: u16) -> Option<Crossing> {
    let mut majors = known(input, library);
    let known = majors.remove(&major)?;
    let others = majors.keys().rev().map(|&other| static_name(library, other)).collect();
    Some(Crossing { others, known, driver: static_name(&input.manifest.toolkit.driver, major) })
}

/// By major release, what a file would tell of itself in each release that has a snapshot. Empty
/// for a library that cannot come from another major.
pub fn known(input: &Input, library: &str) -> BTreeMap<u16, BTreeSet<[u16; 3]>> {
    let load = &input.manifest.libraries[library].load;
    let mut majors: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    // An independent library has one version in several majors, so that tells no release.
    if load.system || input.is_independent(library) {
        return majors;
    }
    for (toolkit, api) in input.history.of(library) {
        let told = match (&load.release, &load.version) {
            (Some(_), _) => Some([api.release.major, api.release.minor, 0]),
            (None, Some(_)) => {
                input.version(toolkit, library).map(|it| [it.major, it.minor, it.patch])
            }
            (None, None) => None,
        };
        if let Some(told) = told {
            majors.entry(api.release.major).or_default().insert(told);
        }
    }
    if majors.len() < 2 { BTreeMap::new() } else { majors }
}
