//! Finds the macros that hold a library's own version, and a function that tells it.

mod forms;

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use super::entry::Major;
use crate::add_library::follow_ups::FollowUps;
use crate::add_library::names::mentions;
use crate::bindings::parse;
use crate::model::{Constant, Item, Scope, Value};
use crate::project::manifest::VersionProbe;

/// What is left of a name without these is the library's prefix, if it asks for the library's version.
const WORDS: [&str; 8] =
    ["_", "get", "library", "lib", "version", "properties", "property", "info"];

#[derive(Default)]
pub struct Version {
    /// With their values.
    pub macros: Option<([String; 3], [i128; 3])>,
    pub probe: Option<VersionProbe>,
}

type Weights = [NonZeroU16; 2];

pub fn find(scope: Scope, newest: &Major, follow_ups: &mut FollowUps) -> Version {
    let numbers = scope.api.on(scope.target).filter_map(|(name, item)| match item {
        Item::Constant(Constant { value: Value::Int(value), .. }) => Some((name, *value)),
        _ => None,
    });
    let numbers = BTreeMap::from_iter(numbers);
    let macros = macros(&numbers);
    let weights = macros.as_ref().and_then(|it| weights(&numbers, it, newest));

    let functions = scope.api.on(scope.target).filter_map(|(_, item)| match item {
        Item::Function(function) => Some(function),
        _ => None,
    });
    let functions = Vec::from_iter(functions);
    let plain = |name: &str| name.to_ascii_lowercase().replace('_', "");
    let is_about_library = |name: &str| {
        let rest = |mut name: String| {
            while let Some(shorter) = WORDS.iter().find_map(|word| name.strip_suffix(word)) {
                name.truncate(shorter.len());
            }
            name
        };
        let prefix = rest(plain(name));
        let sharing = functions.iter().filter(|it| plain(&it.symbol).starts_with(&prefix));
        sharing.count() * 2 > functions.len()
    };
    let main = newest.files.on(scope.target.os()).map(|set| &set.main);
    let probes = functions.iter().filter_map(|function| {
        let name = &function.symbol;
        let is_candidate = mentions(name, &["version", "propert"])
            && main.is_none_or(|it| it.exports.contains(name))
            && is_about_library(name);
        is_candidate.then(|| forms::probe(scope, name, &function.signature, weights))?
    });
    // The loader takes a lone number without a major for one of other weights.
    let has_major = macros.as_ref().is_some_and(|(_, [major, ..])| *major > 0);
    let is_lone = |it: &VersionProbe| {
        matches!(it, VersionProbe::Number { .. } | VersionProbe::Returned { .. })
    };
    let probes = probes.filter(|it| has_major || !is_lone(it));
    // Three numbers are better than one, whose weights the headers only suggest.
    let probe = probes.min_by_key(|it| is_lone(it) || matches!(it, VersionProbe::Filled { .. }));
    if probe.is_none() {
        follow_ups.insert(
            "cannot tell how it gives its version; `LIBRARY.version()` is `None` without a `load.version` key"
                .to_owned(),
        );
    }
    Version { macros, probe }
}

/// Three macros that differ only in MAJOR, MINOR and PATCH. The shortest are the library's own.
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

/// What the major and the minor are multiplied by in a macro that holds the version as one number.
fn weights(
    numbers: &BTreeMap<&str, i128>,
    (names, [major, minor, patch]): &([String; 3], [i128; 3]),
    Major { distribution, headers, .. }: &Major,
) -> Option<Weights> {
    let prefix = names[0].split('_').next()?;
    let sums = numbers.iter().filter(|(name, _)| {
        name.starts_with(prefix) && name.contains("VER") && names.iter().all(|it| it != *name)
    });
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|(name, _)| name.len());
    sums.into_iter().find_map(|(name, sum)| {
        let fits = |&[a, b]: &[i64; 2]| {
            a > b && b > 1 && i128::from(a) * major + i128::from(b) * minor + patch == *sum
        };
        // A macro that is a plain number gives them away only if no part is 0.
        let powers = [10, 100, 1000, 10_000];
        let guesses = powers.into_iter().flat_map(|a| powers.map(|b| [a, b]));
        let [a, b] = match Vec::from_iter(guesses.filter(fits))[..] {
            [only] => only,
            _ => {
                match headers.query(distribution, |job| parse::weights(job, name, names)).ok()?[..]
                {
                    [a, b, 1] => Some([a, b]).filter(fits)?,
                    _ => return None,
                }
            }
        };
        Some([NonZeroU16::new(a.try_into().ok()?)?, NonZeroU16::new(b.try_into().ok()?)?])
    })
}
