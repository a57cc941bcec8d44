//! Compares a library's annotations with the models that they describe.

use std::collections::HashSet;

use ctk_codegen::model::{Item, Scalar, Signature, Toolkit};
use ctk_codegen::project::annotations::Annotations;
use ctk_codegen::project::annotations::roles::{Found, Roles};
use wildmatch::WildMatch;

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
            Found::Prototype(entry) => prototypes.insert(std::ptr::from_ref(entry)),
            Found::Family(family) => families.insert(&family.key),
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
    let apis = toolkits.iter().filter_map(|toolkit| toolkit.api(library));
    let items: Vec<(&str, &Item)> = apis
        .flat_map(|api| &api.items)
        .flat_map(|(name, variants)| variants.values().map(move |item| (name.as_str(), item)))
        .collect();
    let named = |is: fn(&Item) -> bool| -> HashSet<&str> {
        items.iter().filter(|(_, item)| is(item)).map(|(name, _)| *name).collect()
    };
    let enumerators = |of: Option<&str>| -> HashSet<&str> {
        let enums = items.iter().filter_map(|(name, item)| match item {
            Item::Enum(enumeration) if of.is_none_or(|of| of == *name) => Some(enumeration),
            _ => None,
        });
        enums
            .flat_map(|enumeration| &enumeration.enumerators)
            .map(|value| value.name.as_str())
            .collect()
    };
    let (enums, constants) = (
        named(|item| matches!(item, Item::Enum(_))),
        named(|item| matches!(item, Item::Constant(_))),
    );
    let (functions, records) = (
        named(|item| matches!(item, Item::Function(_))),
        named(|item| matches!(item, Item::Record(_))),
    );
    let (typedefs, codes) = (
        named(|item| matches!(item, Item::Typedef(_))),
        enumerators(Some(notes.status_type().unwrap_or_default())),
    );

    let mut faults = Vec::new();
    let mut check = |table: &str, patterns: Vec<&String>, names: &HashSet<&str>| {
        for pattern in patterns {
            let matcher = WildMatch::new(pattern);
            if !names.iter().any(|name| matcher.matches(name)) {
                faults.push(format!("{library}: [{table}] {pattern} matches nothing"));
            }
        }
    };
    check("status", notes.status.iter().map(|status| &status.ty).collect(), &enums);
    check(
        "status",
        notes.status.iter().flat_map(|status| &status.wrapper).map(|wrapper| &wrapper.ty).collect(),
        &records,
    );
    check("handles", notes.handles.keys().collect(), &typedefs);
    check("flags", notes.flags.keys().chain(notes.not_flags.keys()).collect(), &enums);
    check("counters", notes.counters.keys().collect(), &(&constants | &enumerators(None)));
    check("constant_types", notes.constant_types.keys().collect(), &constants);
    let types = notes.constant_types.values().map(|entry| &entry.ty);
    check(
        "constant_types",
        types.filter(|ty| Scalar::from_rust_name(ty).is_none()).collect(),
        &typedefs,
    );
    check("exported_inlines", notes.exported_inlines.keys().collect(), &functions);
    let skipped = named(|item| matches!(item, Item::Skipped { .. }));
    check("skipped", notes.skipped.keys().collect(), &skipped);
    check("not_exported", notes.not_exported.keys().collect(), &functions);
    check("resizable", notes.resizable.keys().collect(), &records);
    let versioned = || notes.versioned_structs.iter().flat_map(|rule| &rule.constants);
    check("versioned_structs", versioned().map(|(record, _)| record).collect(), &records);
    check("versioned_structs", versioned().map(|(_, constant)| constant).collect(), &constants);
    check("codes", notes.codes.keys().collect(), &codes);
    if let Some(table) = &notes.roles {
        faults.extend(role_faults(
            toolkits,
            library,
            &Roles::parse(table, &notes.families).unwrap(),
        ));
    }
    let unexplained = codes.iter().filter(|code| !notes.codes.contains_key(**code));
    faults.extend(unexplained.map(|code| format!("{library}: {code} has no explanation")));
    faults
}
