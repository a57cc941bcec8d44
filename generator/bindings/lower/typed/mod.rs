//! Makes each library's `typed` submodule from the annotations' `[attribute_functions]` and
//! `[attributes]`.
//!
//! An attribute's type is never guessed: one without an entry gets no key, and is named in a warning.

mod functions;
mod keys;
mod paths;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};

use super::definitions::Modules;
use super::{Input, Module, Namespace, ReleaseModule, TypedItem, TypedKind};
use crate::model::Toolkit;
use paths::Paths;

/// The enumerators that have no entry yet, by library and table.
type Missing<'a> = BTreeMap<(&'a str, &'static str), BTreeSet<String>>;

/// Returns the warnings.
pub fn fill(input: &Input, releases: &mut [ReleaseModule]) -> Result<Vec<String>> {
    let (modules, mut missing, mut all) = (Modules::of(releases), Missing::new(), Vec::new());
    for (release, toolkit) in releases.iter().zip(input.toolkits) {
        for module in &release.modules {
            let context =
                || format!("cannot make `typed` from annotations/{}.toml", module.library);
            all.push(items(input, toolkit, &modules, module, &mut missing).with_context(context)?);
        }
    }
    let warnings = missing.into_iter().map(|((library, table), names)| {
        format!(
            "{library}: `typed` lacks {}, whose types are left to write; add them under [{table}] \
             in annotations/{library}.toml",
            Vec::from_iter(names).join(", ")
        )
    });
    let warnings = warnings.collect();

    let mut previous = BTreeMap::<String, Vec<TypedItem>>::new();
    for (module, mut items) in releases.iter_mut().flat_map(|release| &mut release.modules).zip(all)
    {
        let before = previous.remove(&module.library).filter(|_| module.base.is_some());
        let before = before.unwrap_or_default();
        for item in &mut items {
            let old = before.iter().find(|old| old.name == item.name);
            if let Some(old) = old.filter(|old| is_same(old, item)) {
                item.origin = old.origin;
            }
        }
        module.defines_typed =
            items.len() != before.len() || items.iter().any(|item| item.origin == module.release);
        previous.insert(module.library.clone(), items.clone());
        module.typed = items;
    }
    Ok(warnings)
}

fn is_same(old: &TypedItem, new: &TypedItem) -> bool {
    (&old.kind, &old.uses) == (&new.kind, &new.uses) && (old.targets & new.targets) == new.targets
}

fn items<'a>(
    input: &Input<'a>,
    toolkit: &'a Toolkit,
    modules: &Modules<'a>,
    module: &'a Module,
    missing: &mut Missing<'a>,
) -> Result<Vec<TypedItem>> {
    let annotations = input.annotations_of(&module.library);
    if annotations.attribute_functions.is_empty() {
        return Ok(Vec::new());
    }
    let clash = module.definitions.get("typed").into_iter().flat_map(|item| item.shapes.values());
    ensure!(
        !clash.into_iter().any(|shape| shape.occupies(Namespace::Type)),
        "the headers have a type named `typed`; remove [attribute_functions]"
    );
    let paths = Paths { input, modules, module };
    let mut items = functions::all(&paths, annotations)?;
    let mut note = |table, name: &str| {
        _ = missing.entry((&module.library, table)).or_default().insert(name.to_owned())
    };
    let keys = keys::all(&paths, toolkit, &items, &mut note)?;
    items.extend(keys);
    items.sort_by_key(|item| !matches!(item.kind, TypedKind::Function { .. }));
    Ok(items)
}
