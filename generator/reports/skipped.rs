//! Lists the declarations that have no binding, for a standalone crate, which has no snapshots to
//! record them.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::text::printable;
use crate::common::progress;
use crate::model::{Item, MinorRelease, Toolkit};

pub const FILE_NAME: &str = "skipped.txt";

/// The list names only minor releases, because installed headers do not state a patch release.
pub fn list(toolkits: &[Toolkit]) -> String {
    let mut libraries: IndexMap<&str, BTreeMap<_, BTreeSet<MinorRelease>>> = IndexMap::new();
    for api in toolkits.iter().flat_map(|toolkit| &toolkit.apis) {
        for (name, variants) in &api.items {
            for (targets, item) in variants.variants() {
                let Item::Skipped { reason } = item else { continue };
                let only = (targets != api.targets).then_some(targets);
                let skipped = libraries.entry(&api.library).or_default();
                skipped
                    .entry((name, reason, only))
                    .or_default()
                    .insert(api.release.minor_release());
            }
        }
    }
    let mut text = String::from("The declarations that have no binding, each with the reason.\n");
    for (library, skipped) in libraries {
        text += &format!("\n[{library}]\n");
        for ((name, reason, only), releases) in skipped {
            let releases = releases.iter().filter(|_| releases.len() < toolkits.len());
            let targets = only.into_iter().flatten().map(|target| target.short_name().to_string());
            let limits = progress::list(releases.map(ToString::to_string).chain(targets));
            let limits = if limits.is_empty() { limits } else { format!(" (only {limits})") };
            text += &(printable(&format!("{name}: {reason}{limits}")) + "\n");
        }
    }
    text
}
