//! Joins all needs into a limit for the driver and one for the toolkit, and prints them.
//!
//! The JSON form is promised in docs/diff.md. Keys may be added, but none may change or go.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::context::{Context, Kind, Need};
use super::{dependencies, drivers, functions, structs, values};
use crate::compat::MinVersion;
use crate::reports::text;
use crate::reports::usage::Mention;

#[derive(Serialize)]
pub struct Report<'a> {
    format: u32,
    driver: Option<Limit<'a>>,
    toolkit: Option<Limit<'a>>,
    /// The functions that the code calls only after `is_available()` has said that it can.
    optional: Vec<Entry<'a>>,
    /// The libraries with versions of their own.
    not_judged: Vec<&'a str>,
}

#[derive(Serialize)]
struct Limit<'a> {
    #[serde(flatten)]
    minimum: Minimum,
    set_by: Vec<Entry<'a>>,
    /// The names that need less, the newest first.
    others: Vec<Entry<'a>>,
    /// The lower limit that holds if every function that the code asks about is really guarded.
    conditional: Option<Minimum>,
}

#[derive(Serialize)]
struct Minimum {
    release: String,
    or_earlier: bool,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    mention: Mention,
    library: &'a str,
    kind: Kind,
    #[serde(flatten)]
    minimum: Minimum,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    guess: bool,
}

impl<'a> Report<'a> {
    /// `libraries` are those that the code uses.
    pub fn new(context: &Context<'a>, libraries: &'a [String]) -> Self {
        let usage = context.usage;
        let (mut needs, mut not_judged) = (dependencies::needs(context), Vec::new());
        for library in libraries {
            match context.manifest.own_versioned_component(library) {
                Some(_) => not_judged.push(library.as_str()),
                None => {
                    needs.extend(functions::needs(context, library));
                    needs.extend(values::needs(context, library));
                    needs.extend(structs::needs(context, library));
                }
            }
            needs.extend(functions::modules(context, library));
        }
        // The manifest knows when a library itself is new.
        for Need { library, floor, .. } in &mut needs {
            let component = context.manifest.libraries[*library].components.first();
            let first = component.and_then(|name| context.manifest.components[name].since);
            floor.is_exact |= first.is_some_and(|first| first.minor_release() == floor.release);
        }

        let is_asked =
            |need: &Need| need.kind == Kind::Function && usage.asks_about(&need.mention.name);
        let (asked, mut needs): (Vec<_>, Vec<_>) = needs.into_iter().partition(is_asked);
        let if_guarded = by_part(context, needs.clone());
        let mut optional = Vec::new();
        for need in distinct(asked) {
            match usage.unguarded(&need.mention.name) {
                Some(mention) => needs.push(Need { mention, ..need }.guessed(
                    "The code asks `is_available()`, but this use is not plainly inside that check.",
                )),
                None => optional.push(entry(need)),
            }
        }
        let [driver, toolkit] = by_part(context, needs);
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

/// The needs of the driver and those of the toolkit, each with the highest first.
fn by_part<'a>(context: &Context<'a>, needs: Vec<Need<'a>>) -> [Vec<Need<'a>>; 2] {
    let (mut driver, toolkit): (Vec<_>, Vec<_>) =
        needs.into_iter().partition(|need| context.is_part_of_driver(need.library));
    driver.extend(drivers::needs(context, &toolkit));
    [driver, toolkit].map(distinct)
}

/// Keeps the highest need of each name, and puts the highest first.
fn distinct(mut needs: Vec<Need>) -> Vec<Need> {
    needs.sort_by_key(|need| (Reverse(need.floor), need.is_guess));
    let mut seen = HashSet::new();
    needs.retain(|Need { mention, kind, .. }| {
        let file = (*kind == Kind::Image).then(|| mention.file.clone());
        seen.insert((mention.name.clone(), file))
    });
    needs
}

fn limit<'a>(mut needs: Vec<Need<'a>>, if_guarded: &[Need]) -> Option<Limit<'a>> {
    let floor = needs.first()?.floor;
    let lower =
        if_guarded.first().map(|need| need.floor).filter(|lower| lower.release < floor.release);
    let others = needs.split_off(needs.partition_point(|need| need.floor == floor));
    let [set_by, others] = [needs, others].map(|needs| needs.into_iter().map(entry).collect());
    Some(Limit { minimum: minimum(floor), set_by, others, conditional: lower.map(minimum) })
}

fn minimum(floor: MinVersion) -> Minimum {
    Minimum { release: floor.release.to_string(), or_earlier: !floor.is_exact }
}

fn entry(Need { library, kind, floor, mention, why, is_guess }: Need) -> Entry {
    Entry { mention, library, kind, minimum: minimum(floor), why, guess: is_guess }
}
