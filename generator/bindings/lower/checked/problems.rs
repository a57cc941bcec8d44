//! Collects the functions that get no checked form, and words the warnings about them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Error;

use crate::model::{Release, Signature};
use crate::project::annotations::{Annotations, roles};

/// What one library's table lacks.
#[derive(Default)]
pub struct RoleProblems {
    /// Entries to paste, by name and types.
    proposed: BTreeMap<String, String>,
    /// By function.
    unusable: BTreeMap<String, String>,
    /// By family: the first fault, and every member that has one.
    family_mismatches: BTreeMap<String, (String, BTreeSet<String>)>,
}

impl RoleProblems {
    /// Once for each list of types, whatever the releases call the parameters.
    pub fn propose(&mut self, name: &str, signature: &Signature) {
        let types: Vec<String> = signature.types().map(ToString::to_string).collect();
        let key = format!("{name}({}", types.join(","));
        self.proposed.entry(key).or_insert_with(|| roles::propose(name, signature));
    }

    pub fn unusable(&mut self, name: &str, release: Release, error: &Error) {
        self.unusable.entry(name.into()).or_insert(format!("`{name}` in {release}: {error}"));
    }

    /// Releases come oldest first, and an entry is right though it names what only later ones have.
    pub fn usable(&mut self, name: &str) {
        self.unusable.remove(name);
    }

    /// Only a warning: a family knows no types, and a release that is newer than the table may
    /// have changed a member.
    pub fn family_mismatch(&mut self, family: &str, name: &str, release: Release, error: &Error) {
        let first = || (format!("`{name}` in {release}: {error:#}"), BTreeSet::new());
        self.family_mismatches
            .entry(family.to_owned())
            .or_insert_with(first)
            .1
            .insert(name.to_owned());
    }

    /// A built-in entry is not the user's to correct, unless `is_newer` says that it has never met
    /// the last release.
    pub fn warnings(
        mut self,
        library: &str,
        annotations: &Annotations,
        is_newer: bool,
    ) -> Vec<String> {
        let keys = annotations.roles.iter().flat_map(|table| table.keys());
        let own = keys.filter(|key| is_newer || annotations.is_own("roles", key));
        let own: BTreeSet<_> =
            own.map(|key| key.split_once('(').map_or(&**key, |it| it.0.trim())).collect();
        self.unusable.retain(|name, _| own.contains(&**name));
        self.family_mismatches.retain(|family, _| own.contains(&**family));
        let file = format!("annotations/{library}.toml");
        let lines: String = self.proposed.values().map(|line| format!("\n{line}")).collect();
        let proposed = (!lines.is_empty()).then(|| {
            format!(
                "these functions have no `checked` form yet. Paste them under [roles] in {file}, \
                 and give each pointer the role that its documentation calls for:{lines}"
            )
        });
        let unusable = self.unusable.values().map(|reason| {
            format!("no `checked` form for {reason}; correct its entry under [roles] in {file}")
        });
        let family_mismatches = self.family_mismatches.iter().map(|(family, (reason, members))| {
            let others = match members.len() - 1 {
                0 => String::new(),
                more => format!(", which does not fit {more} more of its members either"),
            };
            format!(
                "no `checked` form for {reason}. Under [roles] in {file}, give it an entry by its \
                 prototype, or correct the family `{family}`{others}"
            )
        });
        proposed.into_iter().chain(unusable).chain(family_mismatches).collect()
    }
}
