//! Implements `codegen explain`, which describes a status code, function, type or constant.

mod codes;
mod definition;
mod names;

use anyhow::{Error, anyhow};
use indexmap::IndexSet;

use super::text::printable;
use super::usage::{CORE_SYS, c_names, module_release};
use crate::common::suggest::{folded, nearest};
use crate::model::{MinorRelease, Toolkit};
pub use codes::{Catalogue, number};
pub use names::Subjects;

/// Edit distances are slow to compute, so only this many of the likeliest names are compared with
/// the input.
const CANDIDATES: usize = 200;

/// Strips the Rust path and the trailing `()` from a pasted name.
pub fn bare(typed: &str) -> &str {
    typed.rsplit("::").next().unwrap_or(typed).trim().trim_end_matches("()")
}

/// The release that a pasted Rust path refers to, such as 13.3 for `v13_3::driver::cuInit`.
pub fn release_in_path(typed: &str) -> Option<MinorRelease> {
    let (path, _) = typed.rsplit_once("::")?;
    let named = path.split("::").find_map(|segment| module_release(segment.trim()));
    named.or(path.contains("ctk_core::sys").then_some(CORE_SYS))
}

/// The error for an unknown name or number. It suggests `codes`, and then the most similar names in
/// `toolkits`.
pub fn unknown(typed: &str, codes: Vec<String>, toolkits: &[Toolkit]) -> Error {
    let toolkits = if number(typed).is_some() { &[] } else { toolkits };
    let letters = Vec::from_iter(folded(typed).chars().take(100));
    let runs = Vec::from_iter(letters.windows(3).map(String::from_iter));
    let mut names = Vec::from_iter(
        toolkits.iter().flat_map(|it| &it.apis).flat_map(c_names).map(|it| it.subject()),
    );
    names.dedup();
    names.sort_by_cached_key(|name| {
        let name = folded(name);
        (runs.iter().filter(|run| !name.contains(*run)).count(), name.len())
    });
    let names = nearest(typed, names.into_iter().take(CANDIDATES)).into_iter().map(printable);
    let suggestions = Vec::from_iter(codes.into_iter().chain(names).collect::<IndexSet<_>>());

    let others = if number(typed).is_some() { "" } else { ", nor any function, type or constant" };
    let advice = match suggestions.is_empty() {
        true => {
            "check the spelling and --lib, or search a newer release with `codegen diff`".into()
        }
        false => format!("did you mean one of these?\n    {}", suggestions.join("\n    ")),
    };
    anyhow!("no status code is `{}`{others}; {advice}", printable(typed))
}
