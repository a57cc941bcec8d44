//! Compares a library's annotations with the models that they describe.

use std::collections::{BTreeSet, HashSet};

use ctk_codegen::model::{Item, Signature, Toolkit};
use ctk_codegen::project::annotations::roles::{RoleMatch, Roles};
use ctk_codegen::project::annotations::{Annotations, unused_entries};

use crate::stages::annotations_of;

/// The library's `[roles]` table.
pub fn roles(library: &str) -> Roles {
    let annotations = annotations_of(library);
    Roles::parse(annotations.roles.as_ref().unwrap(), &annotations.families).unwrap()
}

/// The functions that no entry of `[roles]` fits, and the entries that serve no function.
pub fn role_faults(toolkits: &[Toolkit], library: &str, roles: &Roles) -> Vec<String> {
    let (mut faults, mut prototypes, mut families) = (Vec::new(), HashSet::new(), HashSet::new());
    for (name, signature) in functions(toolkits, library).iter().filter(|it| !it.1.variadic) {
        let Some(found) = roles.find(name, signature) else {
            faults.push(format!("{library}: no entry for {name}{signature}"));
            continue;
        };
        let misfit = found.entry(signature).err();
        faults.extend(misfit.map(|error| format!("{library}: {name}: {error:#}")));
        match found {
            RoleMatch::Prototype(entry) => prototypes.insert(std::ptr::from_ref(entry)),
            RoleMatch::Family(family) => families.insert(&family.key),
        };
    }
    let unused = roles.prototypes().filter(|it| !prototypes.contains(&std::ptr::from_ref(it.1)));
    let unused = unused.map(|(name, entry)| format!("{name}{}", entry.signature));
    let keys = roles.families().iter().map(|family| family.key.clone());
    let unused = unused.chain(keys.filter(|key| !families.contains(key)));
    faults.extend(unused.map(|key| format!("{library}: [roles] {key} matches nothing")));
    faults.sort();
    faults.dedup();
    faults
}

/// Each signature that a function of the library has, on any target of any of the toolkits.
pub fn functions(toolkits: &[Toolkit], library: &str) -> Vec<(String, Signature)> {
    let mut functions = Vec::new();
    for (name, variants) in
        toolkits.iter().filter_map(|it| it.api(library)).flat_map(|it| &it.items)
    {
        functions.extend(variants.values().filter_map(|item| match item {
            Item::Function(function) => Some((name.clone(), function.signature.clone())),
            _ => None,
        }));
    }
    functions
}

/// The entries that match nothing, and the status codes that have no words.
pub fn faults(toolkits: &[Toolkit], library: &str, notes: &Annotations) -> Vec<String> {
    let apis: Vec<_> = toolkits.iter().filter_map(|toolkit| toolkit.api(library)).collect();
    let entries = unused_entries(notes, &apis, |_, _| true);
    let status = notes.status_type().unwrap_or_default();
    let codes: BTreeSet<_> =
        apis.iter().flat_map(|api| api.enum_values(status).into_keys()).collect();
    let unexplained = codes.into_iter().filter(|code| !notes.codes.contains_key(*code));
    (entries.iter().map(|entry| format!("{library}: {entry}")))
        .chain(unexplained.map(|code| format!("{library}: {code} has no explanation")))
        .collect()
}
