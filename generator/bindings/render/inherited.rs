//! Prints the imports from the previous release: a glob import for rustc, explicit re-exports for
//! rustdoc, and private items that hide removed names.

use anyhow::Result;
use quote::quote;

use super::rust;
use crate::bindings::lower::{Module, NameList, Namespace};
use crate::common::Files;
use crate::model::TargetSet;

/// The re-exports of the submodule at `path`, or of the library's module if `path` is empty.
pub fn uses(module: &Module, path: &str) -> Result<String> {
    let Some(base) = module.base else { return Ok(String::new()) };
    let parts = path.split_terminator('/').map(rust::ident);
    let (base, library) = (rust::ident(&base.module()), rust::ident(&module.library));
    let base = quote!(crate::releases::#base::#library #(::#parts)*);
    let doc_hidden = rust::doc_hidden();
    let mut items = quote!(#doc_hidden #[allow(unused_imports)] pub use #base::*;);
    let Some(page) = module.inherited.pages.get(path) else { return rust::print("", items) };

    items.extend(quote!(#[cfg(doc)] use #base as __earlier;));
    for (list, releases) in &page.lists {
        let file = file(module, *list);
        let releases = releases.iter().map(|release| rust::ident(&release.module()));
        items.extend(quote!(#[cfg(doc)] inherited!(#file #(#releases)*);));
    }
    let export = quote!(#[cfg(doc)] #[doc(inline)] pub use __earlier::);
    items.extend(rust::uses(&page.names, &export, &module.rust_names, module.targets));
    let non_header_names = page.non_header_names.iter().map(|name| rust::ident(name));
    items.extend(
        (!page.non_header_names.is_empty()).then(|| quote!(#export {#(#non_header_names),*};)),
    );
    rust::print("", items)
}

/// Prints the lists of unchanged items, which later releases `include!` so that rustdoc shows those
/// items. The lists are separate files, because adding a release may shorten them.
pub fn files(module: &Module) -> Result<Files> {
    let each = module.inherited.stable.iter().map(|(&list, names)| {
        let export = quote!(#[doc(inline)] pub use __earlier::);
        let text = rust::print("", rust::uses(names, &export, &module.rust_names, TargetSet::ALL))?;
        Ok((format!("src/inherited/{}/{}", module.release.module(), file(module, list)), text))
    });
    each.collect()
}

fn file(module: &Module, list: NameList) -> String {
    let list = if list == NameList::Items { "items" } else { "functions" };
    format!("{}.{list}.rs", module.library)
}

/// Prints private items that shadow the names which the glob from the previous release would
/// otherwise export.
///
/// The private items must not come from a macro: rustc would export the old name through the next
/// release's glob before it expands the macro, and would not undo that.
pub fn hide<'a>(
    names: impl Iterator<Item = (&'a str, Namespace, TargetSet)>,
    module: &Module,
) -> Result<String> {
    let items = names.map(|(name, namespace, targets)| {
        let (name, cfg) =
            (rust::item(&module.rust_names, name), rust::cfg(targets, module.targets));
        match namespace {
            Namespace::Type => quote!(#cfg #[allow(dead_code)] enum #name {}),
            // A function hides the name, because a constant would turn a variable of the same name
            // into a pattern.
            Namespace::Value => quote!(#cfg #[allow(dead_code)] fn #name() {}),
        }
    });
    rust::print("", items.collect())
}
