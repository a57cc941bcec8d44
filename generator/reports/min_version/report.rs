//! Combines all requirements into one minimum for the driver and one for the toolkit, and prints
//! them.
//!
//! docs/reference/commands.md documents the JSON output as stable. Keys may be added, but none may be changed or
//! removed.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::evidence::{Cause, Evidence, Requirement};
use super::{dependencies, drivers, functions, structs, values};
use crate::compat::MinVersion;
use crate::reports::text;
use crate::reports::usage::Mention;

#[derive(Serialize)]
pub struct Report<'a> {
    format: u32,
    driver: Option<Limit<'a>>,
    toolkit: Option<Limit<'a>>,
    /// The functions that the code calls only after `is_available()` has returned true.
    optional: Vec<ReportedName<'a>>,
    /// The libraries that are not checked, because their versions are independent of CUDA's.
    not_judged: Vec<&'a str>,
}

#[derive(Serialize)]
struct Limit<'a> {
    #[serde(flatten)]
    minimum: Minimum,
    set_by: Vec<ReportedName<'a>>,
    /// The names that require an older release, newest first.
    others: Vec<ReportedName<'a>>,
    /// The lower minimum that applies if the code's `is_available()` checks cover every call of the
    /// functions that they check.
    conditional: Option<Minimum>,
}

#[derive(Serialize)]
struct Minimum {
    release: String,
    or_earlier: bool,
}

#[derive(Serialize)]
struct ReportedName<'a> {
    #[serde(flatten)]
    mention: Mention,
    library: &'a str,
    kind: Cause,
    #[serde(flatten)]
    minimum: Minimum,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    guess: bool,
}

impl<'a> Report<'a> {
    /// `libraries` names the libraries that the user's code uses.
    pub fn new(evidence: &Evidence<'a>, libraries: &'a [String]) -> Self {
        let usage = evidence.usage;
        let (mut requirements, mut not_judged) = (dependencies::requirements(evidence), Vec::new());
        for library in libraries {
            match evidence.manifest.own_versioned_component(library) {
                Some(_) => not_judged.push(library.as_str()),
                None => {
                    requirements.extend(functions::requirements(evidence, library));
                    requirements.extend(values::requirements(evidence, library));
                    requirements.extend(structs::requirements(evidence, library));
                }
            }
            requirements.extend(functions::modules(evidence, library));
        }
        // If the library itself first shipped in the required release, no earlier release can work.
        for Requirement { library, version, .. } in &mut requirements {
            let component = evidence.manifest.libraries[*library].components.first();
            let first = component.and_then(|name| evidence.manifest.components[name].since);
            version.is_exact |= first.is_some_and(|first| first.minor_release() == version.release);
        }

        let is_checked = |requirement: &Requirement| {
            requirement.kind == Cause::Function
                && usage.checks_availability(&requirement.mention.name)
        };
        let (checked, mut requirements): (Vec<_>, Vec<_>) =
            requirements.into_iter().partition(is_checked);
        let if_guarded = driver_and_toolkit(evidence, requirements.clone());
        let mut optional = Vec::new();
        for requirement in highest_per_name(checked) {
            match usage.unguarded(&requirement.mention.name) {
                Some(mention) => requirements.push(Requirement { mention, ..requirement }.guessed(
                    "The code checks `is_available()`, but this use is not clearly inside that check.",
                )),
                None => optional.push(entry(requirement)),
            }
        }
        let [driver, toolkit] = driver_and_toolkit(evidence, requirements);
        let (driver, toolkit) = (limit(driver, &if_guarded[0]), limit(toolkit, &if_guarded[1]));
        Self { format: 1, driver, toolkit, optional, not_judged }
    }

    pub fn is_empty(&self) -> bool {
        self.driver.is_none() && self.toolkit.is_none()
    }

    pub fn text(&self) -> Result<String> {
        text::render("min-version.txt", self)
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

/// Splits the requirements into those on the driver and those on the toolkit, highest first.
fn driver_and_toolkit<'a>(
    evidence: &Evidence<'a>,
    requirements: Vec<Requirement<'a>>,
) -> [Vec<Requirement<'a>>; 2] {
    let (mut driver, toolkit): (Vec<_>, Vec<_>) = requirements
        .into_iter()
        .partition(|requirement| evidence.is_part_of_driver(requirement.library));
    driver.extend(drivers::requirements(evidence, &toolkit));
    [driver, toolkit].map(highest_per_name)
}

/// Keeps the highest requirement of each name, and sorts the result with the highest first.
fn highest_per_name(mut requirements: Vec<Requirement>) -> Vec<Requirement> {
    requirements.sort_by_key(|requirement| (Reverse(requirement.version), requirement.is_guess));
    let mut seen = HashSet::new();
    requirements.retain(|Requirement { mention, kind, .. }| {
        let file = (*kind == Cause::Image).then(|| mention.file.clone());
        seen.insert((mention.name.clone(), file))
    });
    requirements
}

fn limit<'a>(
    mut requirements: Vec<Requirement<'a>>,
    if_guarded: &[Requirement],
) -> Option<Limit<'a>> {
    let version = requirements.first()?.version;
    let lower = if_guarded
        .first()
        .map(|requirement| requirement.version)
        .filter(|lower| lower.release < version.release);
    let others = requirements
        .split_off(requirements.partition_point(|requirement| requirement.version == version));
    let [set_by, others] =
        [requirements, others].map(|requirements| requirements.into_iter().map(entry).collect());
    Some(Limit { minimum: minimum(version), set_by, others, conditional: lower.map(minimum) })
}

fn minimum(version: MinVersion) -> Minimum {
    Minimum { release: version.release.to_string(), or_earlier: !version.is_exact }
}

fn entry(
    Requirement { library, kind, version, mention, why, is_guess }: Requirement,
) -> ReportedName {
    ReportedName { mention, library, kind, minimum: minimum(version), why, guess: is_guess }
}
