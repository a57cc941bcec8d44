//! Prints the files of one library in one release.

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;
use proc_macro2::TokenStream;
use quote::quote;

use super::files::{FUNCTIONS_PER_FILE, by_file, group_file};
use super::{enums, functions, inherited, prelude, records, rust, submodules, typed, types};
use crate::bindings::lower::{DefaultStream, Module, SHARED, Shape, platform};
use crate::common::{Files, parallel};
use crate::model::TargetSet;
use crate::rust::templates::Templates;

pub fn files(module: &Module, templates: &Templates) -> Result<Files> {
    let submodules =
        || parallel::try_map(&module.submodules, |submodule| submodules::files(submodule, module));
    let (parts, submodules) = rayon::join(|| parts(module, templates), submodules);
    let mut submodules = Files::from_iter(submodules?.into_iter().flatten());
    submodules.extend(prelude::file(module)?);
    submodules.extend(typed::file(module)?);
    let mut files = parts?;
    files.extend(typed::destructors(module)?);
    let children = submodules.keys().filter(|path| !path.contains('/'));
    let dropped_names =
        module.dropped.iter().map(|gone| (&*gone.name, gone.namespace, gone.targets));
    let root = context! {
        title => module.title.as_str(),
        manual => module.manual.as_deref(),
        oldest => module.oldest.as_deref(),
        is_shared => module.library == SHARED,
        release => module.release.to_string(),
        inherited => inherited::uses(module, "")?,
        loader => module.loader.as_str(),
        has_includes => module.has_includes,
        submodules => Serde(Vec::from_iter(children.filter_map(|path| path.strip_suffix(".rs")))),
        parts => Serde(Vec::from_iter(files.keys())),
        dropped => inherited::hide(dropped_names, module)?,
    };
    files.insert("mod.rs".to_owned(), templates.render("module.rs", root)?);
    let folder = format!("src/{}/{}", module.release.module(), module.library);
    let all = files.into_iter().chain(submodules);
    let all = all.map(|(path, text)| (format!("{folder}/{path}"), text));
    Ok(all.chain(inherited::files(module)?).collect())
}

/// The files that the module's `mod.rs` includes, one for each kind of item.
fn parts(module: &Module, templates: &Templates) -> Result<Files> {
    let own: Vec<_> = module.own().collect();
    let functions = own.iter().filter(|(_, definition)| definition.functions().next().is_some());
    let split = functions.count() > FUNCTIONS_PER_FILE;
    let shapes = own.iter().flat_map(|&(name, definition)| {
        definition.shapes.variants().map(move |variant| (name, &definition.docs, variant))
    });
    let printed = parallel::try_map(shapes, |(name, docs, (targets, shape))| {
        Ok((file_name(shape, split), print(name, docs, shape, targets, module)?))
    });
    let mut files = by_file(printed?.into_iter());
    for (type_name, definition) in own {
        if let Some(table) = definition.status_table() {
            let mut codes = table.to_vec();
            codes.dedup_by_key(|code| code.value);
            let cfg = platform::predicate(definition.shapes.targets(), module.targets);
            let context = context! { type_name, cfg, codes => Serde(&codes) };
            files.insert("status.rs".to_owned(), templates.render("status.rs", context)?);
        }
    }
    Ok(files)
}

fn file_name(shape: &Shape, split: bool) -> String {
    match shape {
        Shape::Constant { .. } => "constants.rs".to_owned(),
        Shape::Enum(_) => "enums.rs".to_owned(),
        Shape::Record(_) => "structs.rs".to_owned(),
        Shape::Function(function) if split => group_file(function.group.as_deref()),
        Shape::Function(_) => "functions.rs".to_owned(),
        Shape::Handle { .. } | Shape::Opaque | Shape::Alias(_) | Shape::Reexport { .. } => {
            "types.rs".to_owned()
        }
    }
}

fn print(
    name: &str,
    docs: &str,
    shape: &Shape,
    targets: TargetSet,
    module: &Module,
) -> Result<String> {
    let (names, feature_cfg) = (&module.rust_names, rust::cfg_of(module.feature_cfgs.get(name)));
    let cfg = &TokenStream::from_iter([feature_cfg.clone(), rust::cfg(targets, module.targets)]);
    let mut after = String::new();
    let tokens = match shape {
        Shape::Constant { ty, value } => types::constant(names, name, ty.as_ref(), value, cfg),
        Shape::Enum(enumeration) => {
            after = enums::values(names, name, enumeration, targets, module.targets, &feature_cfg)?;
            enums::newtype(names, name, enumeration, cfg)
        }
        Shape::Handle { inner, kind } => types::handle(names, name, inner, *kind, cfg),
        Shape::Opaque => types::opaque(names, name, cfg),
        Shape::Record(record) => records::record(names, name, record, cfg),
        Shape::Alias(ty) => types::alias(names, name, ty, cfg),
        Shape::Reexport { module, name: original, .. } => {
            types::reexport(names, name, module.as_deref(), original, cfg)
        }
        Shape::Function(function) => {
            let alias = functions::alias(module.search_alias(name, targets, DefaultStream::Legacy));
            return functions::raw(names, name, function, docs, &quote!(#cfg #alias));
        }
    };
    Ok(rust::print(docs, tokens)? + &after)
}
