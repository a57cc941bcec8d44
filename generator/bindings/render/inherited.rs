//! Prints what a module takes from the release before: a glob, and for rustdoc each name.

use anyhow::Result;
use quote::quote;

use super::rust;
use crate::bindings::lower::{List, Module};
use crate::common::Files;
use crate::model::TargetSet;

/// For the library's module, whose `path` is empty, or for one below it.
pub fn uses(module: &Module, path: &str) -> Result<String> {
    let Some(base) = module.base else { return Ok(String::new()) };
    let parts = path.split_terminator('/').map(rust::member);
    let (base, library) = (rust::member(&base.module()), rust::member(&module.library));
    let base = quote!(crate::releases::#base::#library #(::#parts)*);
    let unlisted = rust::unlisted();
    let mut items = quote!(#unlisted #[allow(unused_imports)] pub use #base::*;);
    let Some(page) = module.inherited.pages.get(path) else { return rust::print("", items) };

    items.extend(quote!(#[cfg(doc)] use #base as __earlier;));
    for (list, releases) in &page.lists {
        let file = file(module, *list);
        let releases = releases.iter().map(|it| rust::member(&it.module()));
        items.extend(quote!(#[cfg(doc)] inherited!(#file #(#releases)*);));
    }
    let export = quote!(#[cfg(doc)] #[doc(inline)] pub use __earlier::);
    items.extend(rust::uses(&page.names, &export, &module.rust_names, module.targets));
    let ours = page.ours.iter().map(|it| rust::member(it));
    items.extend((!page.ours.is_empty()).then(|| quote!(#export {#(#ours),*};)));
    rust::print("", items)
}

/// The lists that later releases include. They lie apart, since a new release may shorten them.
pub fn files(module: &Module) -> Result<Files> {
    let each = module.inherited.lasting.iter().map(|(&list, names)| {
        let export = quote!(#[doc(inline)] pub use __earlier::);
        let text = rust::print("", rust::uses(names, &export, &module.rust_names, TargetSet::ALL))?;
        Ok((format!("src/inherited/{}/{}", module.release.module(), file(module, list)), text))
    });
    each.collect()
}

fn file(module: &Module, list: List) -> String {
    let list = if list == List::Items { "items" } else { "functions" };
    format!("{}.{list}.rs", module.library)
}
