//! One library of one release in, the files of its module out.

use std::collections::BTreeMap;

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;
use quote::quote;
use rayon::prelude::*;

use super::templates::Templates;
use super::{Files, checked, enums, functions, layers, loader, records, rust, types};
use crate::lower::{Definition, Input, Module, Namespace, SHARED, Shape, names, platform};
use crate::model::TargetSet;

/// A module with more functions of its own is split as the header groups them.
pub const FUNCTIONS_PER_FILE: usize = 100;

pub fn files(input: &Input, module: &Module, templates: &Templates) -> Result<Files> {
    let (parts, layers) = rayon::join(|| parts(module, templates), || layers::files(module));
    let (mut files, mut layers) = (parts?, layers?);
    layers.extend(checked::files(module)?);
    let root = context! {
        title => input.title(&module.library),
        library => module.library.as_str(),
        is_shared => module.library == SHARED,
        line => module.line.to_string(),
        base => module.base.map(|base| base.module()),
        loader => loader::static_name(&module.library, module.line.major),
        submodules => Serde(layers.keys().filter(|path| !path.contains('/')).filter_map(|path| path.strip_suffix(".rs")).collect::<Vec<_>>()),
        parts => Serde(files.keys().collect::<Vec<_>>()),
        dropped => dropped(module.dropped.iter().map(|it| (it.name.as_str(), it.namespace, it.targets)), module)?,
    };
    files.insert("mod.rs".to_owned(), templates.render("module.rs", root)?);
    let folder = format!("src/{}/{}", module.line.module(), module.library);
    Ok(files
        .into_iter()
        .chain(layers)
        .map(|(path, text)| (format!("{folder}/{path}"), text))
        .collect())
}

/// The files that `mod.rs` includes, by kind.
fn parts(module: &Module, templates: &Templates) -> Result<Files> {
    let own: Vec<(&str, &Definition)> = module.own().collect();
    let split =
        own.iter().filter(|(_, definition)| definition.functions().next().is_some()).count()
            > FUNCTIONS_PER_FILE;
    let printed: Vec<Vec<(String, String)>> = own
        .par_iter()
        .map(|&(name, definition)| {
            let variants = definition.shapes.variants();
            variants
                .map(|(targets, shape)| {
                    let text = print(name, definition, shape, targets, module)?;
                    Ok((file_name(definition, shape, split), text))
                })
                .collect()
        })
        .collect::<Result<_>>()?;

    let mut by_file: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (file, text) in printed.into_iter().flatten() {
        by_file.entry(file).or_default().push(text);
    }
    let mut files: Files =
        by_file.into_iter().map(|(file, items)| (file, rust::join(&items))).collect();
    if let Some((name, definition)) =
        own.iter().find(|(_, definition)| !definition.codes.is_empty())
    {
        let mut codes = definition.codes.clone();
        codes.dedup_by_key(|code| code.value);
        let cfg = platform::predicate(definition.shapes.targets(), module.targets);
        files.insert(
            "status.rs".to_owned(),
            templates.render(
                "status.rs",
                context! { type_name => *name, cfg, codes => Serde(&codes) },
            )?,
        );
    }
    Ok(files)
}

fn file_name(definition: &Definition, shape: &Shape, split: bool) -> String {
    match shape {
        Shape::Constant { .. } => "constants.rs".to_owned(),
        Shape::Enum { .. } => "enums.rs".to_owned(),
        Shape::Record(_) => "structs.rs".to_owned(),
        Shape::Function(_) if split => group_file(definition.group.as_deref()),
        Shape::Function(_) => "functions.rs".to_owned(),
        Shape::Handle { .. } | Shape::Opaque | Shape::Alias(_) | Shape::Reexport { .. } => {
            "types.rs".to_owned()
        }
    }
}

pub fn group_file(group: Option<&str>) -> String {
    format!("functions/{}.rs", group.map_or("other".into(), names::member).to_ascii_lowercase())
}

fn print(
    name: &str,
    definition: &Definition,
    shape: &Shape,
    targets: TargetSet,
    module: &Module,
) -> Result<String> {
    let cfg = &rust::cfg(targets, module.targets);
    let mut after = String::new();
    let tokens = match shape {
        Shape::Constant { ty, value } => types::constant(name, ty.as_ref(), value, cfg),
        Shape::Enum { repr, kind } => {
            after = enums::values(name, definition, *kind, targets, module.targets)?;
            enums::newtype(name, *repr, *kind, cfg)
        }
        Shape::Handle { inner, is_pointer } => types::handle(name, inner, *is_pointer, cfg),
        Shape::Opaque => types::opaque(name, cfg),
        Shape::Record(record) => records::record(name, definition, record, cfg),
        Shape::Alias(ty) => types::alias(name, ty, cfg),
        Shape::Reexport { module, name: original, .. } => {
            types::reexport(name, module.as_deref(), original, cfg)
        }
        Shape::Function(function) => functions::raw(name, function, cfg),
    };
    Ok(rust::print(&definition.docs, tokens)? + &after)
}

/// Private items, each of which hides a name that the glob from the earlier release would offer.
///
/// They must not come from a macro: rustc would hand the name to the next release's glob before it
/// expands the macro, and never take it back.
pub fn dropped<'a>(
    names: impl Iterator<Item = (&'a str, Namespace, TargetSet)>,
    module: &Module,
) -> Result<String> {
    let items = names.map(|(name, namespace, targets)| {
        let (name, cfg) = (rust::item(name), rust::cfg(targets, module.targets));
        match namespace {
            Namespace::Type => quote!(#cfg #[allow(dead_code)] enum #name {}),
            Namespace::Value => quote!(#cfg #[allow(dead_code)] const #name: () = ();),
        }
    });
    rust::print("", items.collect())
}
