//! The submodules that have one item for each function: `symbols` and `per_thread`.
//!
//! Each re-exports its namesake of the earlier release, and holds only what differs. It imports
//! types by name, since a second glob would make the functions' names ambiguous.

use std::collections::BTreeMap;

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;
use rayon::prelude::*;

use super::functions::{self, Stream};
use super::{Files, loader, rust};
use crate::lower::{Definition, Function, Module, Namespace, SHARED};
use crate::model::TargetSet;

/// A function as some of the targets declare it.
pub struct Entry<'a> {
    pub name: &'a str,
    pub definition: &'a Definition,
    pub function: &'a Function,
    pub targets: TargetSet,
}

/// Names, each with the targets on which it is wanted.
pub type Wanted<'a> = Vec<(&'a str, TargetSet)>;

#[derive(Default)]
pub struct Layer<'a> {
    /// Its path below the library's module.
    pub path: &'a [&'a str],
    pub docs: &'a str,
    /// Imports and submodules.
    pub head: TokenStream,
    /// What its items name of the library's module.
    pub imports: Wanted<'a>,
    /// What it shares with its parent module.
    pub reexports: Wanted<'a>,
    /// What it must hide of the earlier release's.
    pub dropped: Wanted<'a>,
    pub items: Vec<String>,
}

/// Nothing, if the earlier release's submodules serve as they are.
pub fn files(module: &Module) -> Result<Files> {
    let entries: Vec<Entry> = module
        .own()
        .flat_map(|(name, definition)| {
            definition.functions().map(move |(targets, function)| Entry {
                name,
                definition,
                function,
                targets,
            })
        })
        .collect();
    let dropped =
        module.dropped.iter().filter(|it| it.was_function && it.namespace == Namespace::Value);
    let dropped: Wanted = dropped.map(|it| (it.name.as_str(), it.targets)).collect();
    if module.library == SHARED
        || (module.base.is_some() && entries.is_empty() && dropped.is_empty())
    {
        return Ok(Files::new());
    }

    let all: Vec<&Entry> = entries.iter().collect();
    let (special, plain): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().partition(|entry| entry.function.per_thread_symbol.is_some());
    let plain: Wanted = plain.iter().map(|entry| (entry.name, entry.targets)).collect();
    let symbols = |entries: &[&Entry], stream| {
        print(entries, module, |entry, cfg| {
            (
                String::new(),
                functions::symbol(entry.name, entry.definition, entry.function, stream, cfg),
            )
        })
    };
    let per_thread = module.has_per_thread.then(|| {
        quote!(
            pub mod per_thread;
        )
    });
    let library = loader::static_name(&module.library, module.line.major);
    let new_symbol = rust::member(&library.to_ascii_lowercase());
    let symbol_imports =
        quote!(#[allow(unused_imports)] use crate::{Symbol, libraries::#new_symbol as new_symbol};);
    let mut layers = vec![Layer {
        path: &["symbols"],
        docs: "A [`Symbol`] for each function, which tells whether the installed library has it.",
        head: quote!(#symbol_imports #per_thread),
        dropped: dropped.clone(),
        items: symbols(&all, Stream::Legacy)?,
        ..Layer::default()
    }];
    if module.has_per_thread {
        layers.push(Layer {
            path: &["symbols", "per_thread"],
            docs: "The symbols that the per-thread functions call.",
            head: symbol_imports,
            reexports: plain.clone(),
            dropped: dropped.clone(),
            items: symbols(&special, Stream::PerThread)?,
            ..Layer::default()
        });
        layers.push(Layer {
            path: &["per_thread"],
            docs: "Every function, with the null stream meaning the calling thread's own default stream.",
            head: quote!(#[allow(unused_imports)] use {super::symbols::per_thread as symbols, crate::Error, core::ffi::*};),
            imports: special.iter().flat_map(|entry| references(entry)).collect(),
            reexports: plain,
            dropped,
            items: print(&special, module, |entry, cfg| (per_thread_docs(entry), functions::raw(entry.name, entry.function, cfg)))?,
        });
    }
    layers.into_iter().map(|layer| layer.file(module)).collect()
}

fn per_thread_docs(entry: &Entry) -> String {
    let (name, symbol) =
        (rust::item(entry.name), entry.function.per_thread_symbol.as_deref().unwrap_or_default());
    format!("[`super::{name}`] on the per-thread default stream, by the symbol `{symbol}`.")
}

fn references<'a>(entry: &Entry<'a>) -> Wanted<'a> {
    let shape = entry.targets.first().and_then(|target| entry.definition.shapes.get(target));
    shape
        .into_iter()
        .flat_map(|shape| shape.references())
        .map(|name| (name, entry.targets))
        .collect()
}

/// `item` gives an entry's documentation and tokens, from its `cfg` attribute.
pub fn print(
    entries: &[&Entry],
    module: &Module,
    item: impl Fn(&Entry, &TokenStream) -> (String, TokenStream) + Sync,
) -> Result<Vec<String>> {
    let printed = entries.par_iter().map(|entry| {
        let (docs, tokens) = item(entry, &rust::cfg(entry.targets, module.targets));
        rust::print(&docs, tokens)
    });
    printed.collect()
}

impl Layer<'_> {
    pub fn file(self, module: &Module) -> Result<(String, String)> {
        let path: Vec<_> = self.path.iter().map(|part| rust::member(part)).collect();
        let library = rust::member(&module.library);
        let base = module.base.map(|base| {
            let base = rust::member(&base.module());
            quote!(#[doc(inline)] #[allow(unused_imports)] pub use crate::releases::#base::#library::#(#path::)* *;)
        });
        let up = path.iter().map(|_| quote!(super::));
        let imports = uses(&self.imports, quote!(use #(#up)*), module);
        let reexports = uses(&self.reexports, quote!(#[doc(no_inline)] pub use super::), module);
        let dropped = self.dropped.iter().map(|&(name, targets)| (name, Namespace::Value, targets));
        let head = self.head;
        let sections = [
            format!("//! {}\n", self.docs),
            rust::print("", quote!(#imports #head))?,
            rust::print("", quote!(#base #reexports))?,
            super::module::dropped(dropped, module)?,
            rust::join(&self.items),
        ];
        let text = sections
            .into_iter()
            .filter(|section| !section.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        Ok((format!("{}.rs", self.path.join("/")), text))
    }
}

/// One `use` for each set of targets.
fn uses(wanted: &Wanted, prefix: TokenStream, module: &Module) -> TokenStream {
    let mut by_name: BTreeMap<&str, TargetSet> = BTreeMap::new();
    for &(name, targets) in wanted {
        by_name.entry(name).and_modify(|known| *known = *known | targets).or_insert(targets);
    }
    let mut by_targets: BTreeMap<TargetSet, Vec<_>> = BTreeMap::new();
    for (name, targets) in by_name {
        by_targets.entry(targets).or_default().push(rust::item(name));
    }
    let each = by_targets.into_iter().rev().map(|(targets, names)| {
        let cfg = rust::cfg(targets, module.targets);
        quote!(#cfg #prefix {#(#names),*};)
    });
    each.collect()
}
