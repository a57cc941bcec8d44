//! Prints the submodules of a library: `symbols`, `per_thread` and `checked`.

use std::collections::BTreeMap;

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;
use rayon::prelude::*;

use super::module::{FUNCTIONS_PER_FILE, group_file};
use super::{checked, functions, rust};
use crate::common::Files;
use crate::lower::{Contents, Module, Names, Namespace, Stream, Submodule};
use crate::model::TargetSet;

pub fn files(submodule: &Submodule, module: &Module) -> Result<Files> {
    let (path, docs, head) = opening(submodule, module);
    let mut files = Files::new();
    let mut items = items(&submodule.contents, module)?;
    if let (Contents::Checked(functions), Stream::Legacy) = (&submodule.contents, submodule.stream)
        && functions.len() > FUNCTIONS_PER_FILE
    {
        let paths =
            functions.iter().map(|it| format!("{path}/{}", group_file(it.group.as_deref())));
        files = rust::by_file(paths.zip(items));
        items = files.keys().map(|path| format!("include!({path:?});\n")).collect();
    }

    let parts: Vec<_> = path.split('/').map(rust::member).collect();
    let library = rust::member(&module.library);
    let base = module.base.map(|base| {
        let base = rust::member(&base.module());
        quote!(#[doc(inline)] #[allow(unused_imports)] pub use crate::releases::#base::#library::#(#parts::)* *;)
    });
    let up = parts.iter().map(|_| quote!(super::));
    let imports = uses(&submodule.imports, quote!(use #(#up)*), module);
    let reexports = uses(&submodule.reexports, quote!(#[doc(no_inline)] pub use super::), module);
    let has_child = module.has_per_thread && submodule.stream == Stream::Legacy;
    let child = has_child.then(|| quote! { pub mod per_thread; });
    let dropped = submodule.dropped.iter().map(|(name, &on)| (name.as_str(), Namespace::Value, on));
    let mut sections = vec![
        format!("//! {docs}\n"),
        rust::print("", quote!(#imports #[allow(unused_imports)] #head #child))?,
        rust::print("", quote!(#base #reexports))?,
        super::module::dropped(dropped, module)?,
        rust::join(&items),
    ];
    sections.retain(|section| !section.is_empty());
    files.insert(format!("{path}.rs"), sections.join("\n"));
    Ok(files)
}

/// Its path below the library's module, its first sentence, and what its macros expect in scope.
fn opening(submodule: &Submodule, module: &Module) -> (&'static str, &'static str, TokenStream) {
    let new_symbol = rust::member(&module.loader.to_ascii_lowercase());
    let symbols = quote!(use crate::{Symbol, libraries::#new_symbol as new_symbol};);
    let (release, library) =
        (rust::member(&module.release.module()), rust::member(&module.library));
    let checked = |raw: TokenStream, symbols: TokenStream| quote!(use {crate::{Error, checked, releases::#release::#library #raw as raw}, crate::ffi::*, #symbols};);
    match (&submodule.contents, submodule.stream) {
        (Contents::Symbols(_), Stream::Legacy) => (
            "symbols",
            "A [`Symbol`] for each function, which tells whether the installed library has it.",
            symbols,
        ),
        (Contents::Symbols(_), Stream::PerThread) => {
            ("symbols/per_thread", "The symbols that the per-thread functions call.", symbols)
        }
        (Contents::Raw(_), _) => (
            "per_thread",
            "Every function, with the null stream meaning the calling thread's own default stream.",
            quote!(
                use {super::symbols::per_thread as symbols, crate::Error, crate::ffi::*};
            ),
        ),
        (Contents::Checked(_), Stream::Legacy) => (
            "checked",
            "Every function, returning a `Result` with its outputs.",
            checked(quote!(), quote!(super::symbols)),
        ),
        (Contents::Checked(_), Stream::PerThread) => (
            "checked/per_thread",
            "Every checked function, with the null stream meaning the calling thread's own default stream.",
            checked(quote!(::per_thread), quote!(super::symbols::per_thread as symbols)),
        ),
    }
}

fn items(contents: &Contents, module: &Module) -> Result<Vec<String>> {
    let names = &module.spelling;
    let cfg = |targets| rust::cfg(targets, module.targets);
    match contents {
        Contents::Symbols(entries) => entries
            .par_iter()
            .map(|it| {
                rust::print("", functions::symbol(names, &it.name, &it.function, &cfg(it.targets)))
            })
            .collect(),
        Contents::Raw(entries) => entries
            .par_iter()
            .map(|it| {
                rust::print(
                    &it.docs,
                    functions::raw(names, &it.name, &it.function, &cfg(it.targets)),
                )
            })
            .collect(),
        Contents::Checked(functions) => functions
            .par_iter()
            .map(|it| rust::print(&it.docs, checked::tokens(names, it, &cfg(it.targets))))
            .collect(),
    }
}

/// One `use` for each set of targets.
pub fn uses(names: &Names, prefix: TokenStream, module: &Module) -> TokenStream {
    let mut by_targets: BTreeMap<TargetSet, Vec<_>> = BTreeMap::new();
    for (name, &targets) in names {
        by_targets.entry(targets).or_default().push(rust::item(&module.spelling, name));
    }
    let each = by_targets.into_iter().rev().map(|(targets, names)| {
        let cfg = rust::cfg(targets, module.targets);
        quote!(#cfg #prefix {#(#names),*};)
    });
    each.collect()
}
