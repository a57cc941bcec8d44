//! Finds the macros that define a library's own version, and a function that reports it.

mod forms;

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use super::entry::{Major, OwnVersion};
use crate::add_library::follow_ups::FollowUps;
use crate::add_library::names::mentions;
use crate::bindings::parse;
use crate::model::{Item, Scope};
use crate::project::manifest::VersionProbe;
use forms::Weights;

/// Removing these suffixes from the name of a version function leaves the library's prefix. If more
/// is left, as in `fooGetDriverVersion`, the function reports the version of something else.
const SUFFIXES: [&str; 8] =
    ["_", "get", "library", "lib", "version", "properties", "property", "info"];

pub fn find(scope: Scope, newest: &Major, follow_ups: &mut FollowUps) -> OwnVersion {
    let numbers =
        scope.api.on(scope.target).filter_map(|(name, item)| Some((name, item.integer()?)));
    let numbers = BTreeMap::from_iter(numbers);
    let macros = macros(&numbers);
    let weights = macros.as_ref().and_then(|macros| weights(&numbers, macros, newest));

    let functions = scope.api.on(scope.target).filter_map(|(_, item)| match item {
        Item::Function(function) => Some(function),
        _ => None,
    });
    let functions = Vec::from_iter(functions);
    let normalize = |name: &str| name.to_ascii_lowercase().replace('_', "");
    let is_about_library = |name: &str| {
        let without_suffixes = |mut name: String| {
            while let Some(shorter) = SUFFIXES.iter().find_map(|word| name.strip_suffix(word)) {
                name.truncate(shorter.len());
            }
            name
        };
        let prefix = without_suffixes(normalize(name));
        let sharing =
            functions.iter().filter(|function| normalize(&function.symbol).starts_with(&prefix));
        sharing.count() * 2 > functions.len()
    };
    let main = newest.files.on(scope.target.os()).map(|files| &files.main);
    let probes = functions.iter().filter_map(|function| {
        let name = &function.symbol;
        let is_candidate = mentions(name, &["version", "propert"])
            && main.is_none_or(|main| main.exports.contains(name))
            && is_about_library(name);
        is_candidate.then(|| forms::probe(scope, name, &function.signature, weights))?
    });
    // The loader rejects a combined version number that decodes to major version 0, since that may
    // mean that the multipliers (`weights`) are wrong.
    let has_major = macros.as_ref().is_some_and(|(_, [major, ..])| *major > 0);
    let is_combined = |probe: &VersionProbe| {
        matches!(probe, VersionProbe::Number { .. } | VersionProbe::Returned { .. })
    };
    let probes = probes.filter(|probe| has_major || !is_combined(probe));
    // Prefer a function that reports major, minor and patch separately, because the multipliers in
    // a combined number are only inferred.
    let probe = probes
        .min_by_key(|probe| is_combined(probe) || matches!(probe, VersionProbe::Filled { .. }));
    if probe.is_none() {
        follow_ups.insert(
            "found no function that reports the library's version; `LIBRARY.version()` is `None` \
             until you set `load.version` in the manifest"
                .to_owned(),
        );
    }
    OwnVersion { macros, probe }
}

/// Finds three macros whose names differ only in MAJOR, MINOR and PATCH. If there are several such
/// sets, the one with the shortest names is taken to be the library's own.
fn macros(numbers: &BTreeMap<&str, i128>) -> Option<([String; 3], [i128; 3])> {
    let triples = numbers.keys().filter(|name| name.contains("MAJOR")).flat_map(|major| {
        ["PATCH", "PATCHLEVEL", "PATCH_LEVEL", "UPDATE"].into_iter().filter_map(|patch| {
            let names = ["MAJOR", "MINOR", patch].map(|word| major.replace("MAJOR", word));
            let [a, b, c] = names.each_ref().map(|name| numbers.get(name.as_str()).copied());
            Some((names, [a?, b?, c?]))
        })
    });
    triples.min_by_key(|(names, _)| names[0].len())
}

/// Infers the multipliers in a combined version number, such as
/// `1000 * major + 100 * minor + patch`, from a macro that defines that number.
fn weights(
    numbers: &BTreeMap<&str, i128>,
    (names, [major, minor, patch]): &([String; 3], [i128; 3]),
    Major { distribution, headers, .. }: &Major,
) -> Option<Weights> {
    let prefix = names[0].split('_').next()?;
    let combined = numbers.iter().filter(|(name, _)| {
        name.starts_with(prefix) && name.contains("VER") && names.iter().all(|part| part != *name)
    });
    let mut combined = Vec::from_iter(combined);
    combined.sort_by_key(|(name, _)| name.len());
    combined.into_iter().find_map(|(name, value)| {
        let matches = |&[a, b]: &[i64; 2]| {
            a > b && b > 1 && i128::from(a) * major + i128::from(b) * minor + patch == *value
        };
        // The value alone is ambiguous if a part is 0. Then clang evaluates the macro's formula.
        let powers = [10, 100, 1000, 10_000];
        let guesses = powers.into_iter().flat_map(|a| powers.map(|b| [a, b]));
        let [a, b] = match Vec::from_iter(guesses.filter(matches))[..] {
            [only] => only,
            _ => {
                match headers.query(distribution, |job| parse::weights(job, name, names)).ok()?[..]
                {
                    [a, b, 1] => Some([a, b]).filter(matches)?,
                    _ => return None,
                }
            }
        };
        Some([NonZeroU16::new(a.try_into().ok()?)?, NonZeroU16::new(b.try_into().ok()?)?])
    })
}
