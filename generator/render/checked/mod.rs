//! A module's checked functions in, the files of `checked` and `checked::per_thread` out.

mod function;

use std::collections::BTreeMap;

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;
use rayon::prelude::*;

use super::layers::{Layer, Wanted};
use super::module::{FUNCTIONS_PER_FILE, group_file};
use super::{Files, rust};
use crate::lower::Module;
use crate::lower::checked::Checked;

/// Nothing, if the library has no roles or the earlier release's `checked` serves as it is.
pub fn files(module: &Module) -> Result<Files> {
    let Some(checked) = &module.checked else { return Ok(Files::new()) };
    if module.base.is_some() && checked.own.is_empty() && checked.dropped.is_empty() {
        return Ok(Files::new());
    }
    let printed = checked.own.par_iter().map(|it| {
        let tokens = function::tokens(it, &rust::cfg(it.targets, module.targets));
        Ok((it, rust::print(&it.docs, tokens)?))
    });
    let all: Vec<(&Checked, String)> = printed.collect::<Result<_>>()?;
    let dropped: Wanted = checked.dropped.iter().map(|(name, on)| (name.as_str(), *on)).collect();
    let (line, library) = (rust::member(&module.line.module()), rust::member(&module.library));
    let head = |raw: TokenStream, symbols: TokenStream| {
        quote! {
            #[allow(unused_imports)]
            use {crate::{Error, checked, releases::#line::#library #raw as raw}, core::ffi::*, #symbols};
        }
    };

    let mut files = Files::new();
    let mut root = Layer {
        path: &["checked"],
        docs: "Every function, returning a `Result` with its outputs.",
        head: head(quote!(), quote!(super::symbols)),
        dropped: dropped.clone(),
        ..Layer::default()
    };
    add(&mut root, &all);
    if all.len() > FUNCTIONS_PER_FILE {
        files = by_group(module, &all);
        root.items = files.keys().map(|path| format!("include!({path:?});\n")).collect();
    }
    if module.has_per_thread {
        root.head.extend(quote!(
            pub mod per_thread;
        ));
        // The text is the same: only what `raw` and `symbols` stand for differs.
        let (special, plain): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|(it, _)| it.has_per_thread);
        let mut layer = Layer {
            path: &["checked", "per_thread"],
            docs: "Every checked function, with the null stream meaning the calling thread's own default stream.",
            head: head(quote!(::per_thread), quote!(super::symbols::per_thread as symbols)),
            reexports: plain.iter().map(|(it, _)| (it.name.as_str(), it.targets)).collect(),
            dropped,
            ..Layer::default()
        };
        add(&mut layer, &special);
        files.extend([layer.file(module)?]);
    }
    files.extend([root.file(module)?]);
    Ok(files)
}

fn add<'a>(layer: &mut Layer<'a>, functions: &[(&'a Checked, String)]) {
    for (function, text) in functions {
        layer.imports.extend(function.imports.iter().map(|name| (name.as_str(), function.targets)));
        layer.items.push(text.clone());
    }
}

fn by_group(module: &Module, functions: &[(&Checked, String)]) -> Files {
    let mut groups: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (function, text) in functions {
        let group = module.definitions.get(&function.name).and_then(|it| it.group.as_deref());
        groups.entry(format!("checked/{}", group_file(group))).or_default().push(text.clone());
    }
    groups.into_iter().map(|(path, items)| (path, rust::join(&items))).collect()
}
