//! Collects the functions that get no checked form, and writes the warnings about them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Error;

use crate::model::{Release, Signature};
use crate::project::annotations::{Annotations, roles};

/// The missing and faulty entries of one library's `[roles]` table.
#[derive(Default)]
pub struct RoleProblems {
    /// Suggested entries for the user to paste, keyed by the function's name and parameter types.
    proposed: BTreeMap<String, String>,
    /// Why an entry cannot be used, by function name.
    unusable: BTreeMap<String, String>,
    /// For each family entry, the first error and every function that the entry does not match.
    family_mismatches: BTreeMap<String, (String, BTreeSet<String>)>,
}

impl RoleProblems {
    /// Suggests one entry for each distinct list of types, even if releases name the parameters
    /// differently.
    pub fn propose(&mut self, name: &str, signature: &Signature) {
        let types: Vec<String> = signature.types().map(ToString::to_string).collect();
        let key = format!("{name}({}", types.join(","));
        self.proposed.entry(key).or_insert_with(|| roles::propose(name, signature));
    }

    pub fn unusable(&mut self, name: &str, release: Release, error: &Error) {
        self.unusable.entry(name.into()).or_insert(format!("`{name}` in {release}: {error}"));
    }

    /// Withdraws a warning from an earlier release. An entry is correct even if it names something
    /// that only later releases have.
    pub fn usable(&mut self, name: &str) {
        self.unusable.remove(name);
    }

    /// Records a warning rather than an error, because a family entry states no types, and a
    /// release newer than the table may have changed one of its functions.
    pub fn family_mismatch(&mut self, family: &str, name: &str, release: Release, error: &Error) {
        let first = || (format!("`{name}` in {release}: {error:#}"), BTreeSet::new());
        let (_, members) = self.family_mismatches.entry(family.to_owned()).or_insert_with(first);
        members.insert(name.to_owned());
    }

    /// Faults in built-in entries are left out, since the user did not write them. They are
    /// reported if `is_newer`, which means that the last release is newer than any the built-in
    /// entries were written for.
    pub fn warnings(
        mut self,
        library: &str,
        annotations: &Annotations,
        is_newer: bool,
    ) -> Vec<String> {
        let keys = annotations.roles.iter().flat_map(|table| table.keys());
        let own = keys.filter(|key| is_newer || annotations.is_own("roles", key));
        let own: BTreeSet<_> =
            own.map(|key| key.split_once('(').map_or(&**key, |(name, _)| name.trim())).collect();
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
                more => format!(", which also fails to match {more} more of its functions"),
            };
            format!(
                "no `checked` form for {reason}. Under [roles] in {file}, add an entry for its \
                 prototype, or correct the family `{family}`{others}"
            )
        });
        proposed.into_iter().chain(unusable).chain(family_mismatches).collect()
    }
}
