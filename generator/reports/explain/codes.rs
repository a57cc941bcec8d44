//! Explains a status code, given its decimal or hexadecimal number, or its full or short name.

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::Serialize;

use crate::common::suggest::{folded, nearest};
use crate::model::{History, Release};
use crate::project::annotations::{AnnotationSet, Annotations};
use crate::reports::text;

/// The status codes that the generated crate adds, such as `LIBRARY_NOT_LOADED`.
#[path = "../../../support/codes.rs"]
mod loader;

/// Every status code of the chosen libraries, in the order of those libraries.
pub struct Catalogue<'a> {
    codes: Vec<Code<'a>>,
}

#[derive(Serialize)]
struct Code<'a> {
    library: &'a str,
    name: &'a str,
    value: i128,
    explanation: Option<&'a str>,
    hint: Option<&'a str>,
    history: String,
    /// Empty for the loader's codes, which every release has.
    #[serde(skip)]
    releases: Vec<Release>,
    /// The length of the prefix that all of the library's codes share, not counting `_`.
    #[serde(skip)]
    prefix: usize,
}

impl<'a> Catalogue<'a> {
    pub fn new(
        history: &History<'a>,
        libraries: &[&'a str],
        annotations: &'a AnnotationSet,
    ) -> Self {
        let mut all: Vec<Code> =
            libraries.iter().flat_map(|&name| codes(history, name, &annotations[name])).collect();
        all.extend(loader::LOADER_CODES.iter().map(|code| Code {
            library: "ctk-bindings",
            name: code.name,
            value: code.value.into(),
            explanation: code.explanation(),
            hint: code.hint(),
            history: "The bindings' own code, in every status type and release.".into(),
            releases: Vec::new(),
            prefix: 0,
        }));
        Self { codes: all }
    }

    /// The text to print, if `typed` is a status code. Unless `releases` is empty, the code must be
    /// in one of them.
    pub fn explain(&self, typed: &str, releases: &[Release]) -> Result<Option<String>> {
        let (value, name) = (number(typed), folded(typed));
        let is_meant =
            |code: &&Code| value.map_or_else(|| code.is_called(&name), |it| it == code.value);
        let (found, elsewhere): (Vec<_>, Vec<_>) =
            self.codes.iter().filter(is_meant).partition(|code| code.is_in(releases));
        match (found.is_empty(), elsewhere.first()) {
            (true, None) => Ok(None),
            (true, Some(Code { name, history, .. })) => {
                bail!(
                    "{name} is not in the chosen releases; choose another release, or none to search all. {history}"
                )
            }
            _ => text::render("explain.txt", &IndexMap::<_, _>::from([("codes", found)])).map(Some),
        }
    }

    /// The codes whose name or number is close to `typed`, to offer as suggestions.
    pub fn near(&self, typed: &str, releases: &[Release]) -> Vec<String> {
        let mut candidates: Vec<_> =
            self.codes.iter().filter(|code| code.is_in(releases)).collect();
        let Some(value) = number(typed) else {
            let names = candidates.iter().map(|code| code.name);
            return nearest(typed, names).into_iter().map(String::from).collect();
        };
        candidates.sort_by_key(|code| code.value.abs_diff(value));
        let close = candidates.iter().filter(|code| code.value.abs_diff(value) <= 10);
        close.take(4).map(|code| format!("{} ({})", code.name, code.value)).collect()
    }
}

impl Code<'_> {
    fn is_in(&self, releases: &[Release]) -> bool {
        let has = |release| self.releases.contains(release);
        releases.is_empty() || self.releases.is_empty() || releases.iter().any(has)
    }

    /// Whether `typed` is the code's whole name, or its name without the library's prefix, with or
    /// without the word "error".
    fn is_called(&self, typed: &str) -> bool {
        let name = folded(self.name);
        let short = name.get(self.prefix..).unwrap_or(&name);
        [&name, short, short.strip_prefix("error").unwrap_or(short)].contains(&typed)
            && !typed.is_empty()
    }
}

pub fn number(typed: &str) -> Option<i128> {
    let digits = typed.trim().replace('_', "").to_ascii_lowercase();
    match digits.strip_prefix("0x") {
        Some(hex) => i128::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}

fn codes<'a>(
    history: &History<'a>,
    library: &'a str,
    annotations: &'a Annotations,
) -> Vec<Code<'a>> {
    let Some(status) = annotations.status_type() else { return Vec::new() };
    let with_status = history.of(library).filter(|(_, api)| api.items.contains_key(status));
    let known: Vec<Release> = with_status.map(|(_, api)| api.release).collect();
    let mut releases_of = history.enumerators(library, status);
    releases_of.retain(|(name, _), _| !annotations.counters.contains_key(*name));
    let names: Vec<_> = releases_of.keys().map(|(name, _)| folded(name)).collect();
    let shared =
        |a: &String, b: &String| a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let prefix = names.iter().map(|name| shared(name, &names[0])).min().unwrap_or(0);
    let code = |((name, value), releases): ((&'a str, i128), Vec<Release>)| {
        let words = annotations.codes.get(name);
        Code {
            library,
            name,
            value,
            explanation: words.map(|words| words.explanation.as_str()),
            hint: words.and_then(|words| words.hint.as_deref()),
            history: lifetime(&releases, &known),
            releases,
            prefix,
        }
    };
    releases_of.into_iter().map(code).collect()
}

/// A sentence on which of the `known` releases added a code, and which removed it.
fn lifetime(releases: &[Release], known: &[Release]) -> String {
    let Some((first, last)) = releases.first().zip(releases.last()) else { return String::new() };
    let earlier = if known.first() == Some(first) { " or earlier" } else { "" };
    let gone = known.iter().find(|release| *release > last);
    let gone = gone.map(|release| format!("; gone in {release}")).unwrap_or_default();
    format!("Since {first}{earlier}{gone}.")
}
