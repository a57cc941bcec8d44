//! Collects the functions that get no `checked` wrapper, and writes the warnings about them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Error;

use crate::model::{Release, Signature};
use crate::project::annotations::{Annotations, roles};

/// The missing and faulty entries of one library's `[roles]` table.
#[derive(Default)]
pub struct RoleProblems {
    /// Suggested `[roles]` entries for the user to paste, keyed by the function's name and
    /// parameter types.
    proposed: BTreeMap<String, String>,
    /// Why a `[roles]` entry cannot be used, by function name.
    unusable: BTreeMap<String, String>,
    /// For each `[roles]` entry that covers several functions (a family): the first error, and the
    /// functions that do not match the entry.
    family_mismatches: BTreeMap<String, (String, BTreeSet<String>)>,
}

impl RoleProblems {
    /// Suggests one `[roles]` entry for each distinct list of parameter types that the function
    /// has, even if releases name the parameters differently.
    pub fn propose(&mut self, name: &str, signature: &Signature) {
        let types: Vec<String> = signature.types().map(ToString::to_string).collect();
        let key = format!("{name}({}", types.join(","));
        self.proposed.entry(key).or_insert_with(|| roles::propose(name, signature));
    }

    pub fn unusable(&mut self, name: &str, release: Release, error: &Error) {
        self.unusable.entry(name.into()).or_insert(format!("`{name}` in {release}: {error}"));
    }

    /// Withdraws the warning that an earlier release caused for the function `name`. A `[roles]`
    /// entry is correct even if it names an item that only later releases declare.
    pub fn usable(&mut self, name: &str) {
        self.unusable.remove(name);
    }

    /// Records that the function `name` does not match a `[roles]` entry that covers several
    /// functions. This is only a warning, because such an entry states no parameter types, and a
    /// new CUDA release may have changed the function.
    pub fn family_mismatch(&mut self, family: &str, name: &str, release: Release, error: &Error) {
        let first = || (format!("`{name}` in {release}: {error:#}"), BTreeSet::new());
        let (_, members) = self.family_mismatches.entry(family.to_owned()).or_insert_with(first);
        members.insert(name.to_owned());
    }

    /// Problems in the `[roles]` entries that ship with codegen are reported only if `is_newer`,
    /// since the user did not write those entries. `is_newer` means that the project has a CUDA
    /// release newer than any in codegen's built-in manifest.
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
                "these functions have no `checked` form yet. To generate their wrappers, paste \
                 these lines under [roles] in {file}, and give each pointer the role that its \
                 documentation calls for:{lines}"
            )
        });
        let unusable = self.unusable.values().map(|reason| {
            format!("no `checked` wrapper for {reason}; correct its entry under [roles] in {file}")
        });
        let family_mismatches = self.family_mismatches.iter().map(|(family, (reason, members))| {
            let others = match members.len() - 1 {
                0 => String::new(),
                more => format!(", which also fails to match {more} more of its functions"),
            };
            format!(
                "no `checked` wrapper for {reason}. Under [roles] in {file}, add an entry for the \
                 function's prototype, or correct the entry `{family}`{others}"
            )
        });
        proposed.into_iter().chain(unusable).chain(family_mismatches).collect()
    }
}
