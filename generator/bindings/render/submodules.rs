//! Prints the submodules of a library: `symbols`, `per_thread` and `checked`.

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;

use super::files::{FUNCTIONS_PER_FILE, by_file, group_file, join};
use super::{checked, functions, inherited, rust};
use crate::bindings::lower::{DefaultStream, Module, Namespace, Submodule, SubmoduleItems};
use crate::common::{Files, parallel};

pub fn files(submodule: &Submodule, module: &Module) -> Result<Files> {
    let (path, (docs, head)) = (submodule.path(), opening(submodule, module));
    let mut files = Files::new();
    let mut items = items(submodule, module)?;
    if let (SubmoduleItems::Checked(functions), DefaultStream::Legacy) =
        (&submodule.contents, submodule.stream)
        && functions.len() > FUNCTIONS_PER_FILE
    {
        let paths = functions
            .iter()
            .map(|function| format!("{path}/{}", group_file(function.group.as_deref())));
        files = by_file(paths.zip(items));
        items = files.keys().map(|path| format!("include!({path:?});\n")).collect();
    }

    let uses = |names, prefix| rust::uses(names, &prefix, &module.rust_names, module.targets);
    let (up, doc_hidden) = (path.split('/').map(|_| quote!(super::)), rust::doc_hidden());
    let imports = uses(&submodule.imports, quote!(use #(#up)*));
    let reexports = uses(&submodule.reexports, quote!(#doc_hidden pub use super::));
    let has_child = module.has_per_thread && submodule.stream == DefaultStream::Legacy;
    let child = has_child.then(|| quote! { pub mod per_thread; });
    let dropped = submodule.dropped.iter().map(|(name, &on)| (name.as_str(), Namespace::Value, on));
    let mut sections = vec![
        docs.lines().map(|line| format!("//! {line}").trim_end().to_owned() + "\n").collect(),
        rust::print("", quote!(#imports #[allow(unused_imports)] #head #child))?,
        inherited::uses(module, path)? + &rust::print("", reexports)?,
        inherited::hide(dropped, module)?,
        join(&items),
    ];
    sections.retain(|section| !section.is_empty());
    files.insert(format!("{path}.rs"), sections.join("\n"));
    Ok(files)
}

/// The submodule's documentation, and the imports that its macros need.
fn opening(submodule: &Submodule, module: &Module) -> (&'static str, TokenStream) {
    let new_symbol = rust::ident(&module.loader.to_ascii_lowercase());
    let symbols = quote!(use crate::{Symbol, libraries::#new_symbol as new_symbol};);
    let (release, library) = (rust::ident(&module.release.module()), rust::ident(&module.library));
    let checked = |raw: TokenStream, symbols: TokenStream| quote!(use {crate::{Error, checked, releases::#release::#library #raw as raw}, crate::ffi::*, #symbols};);
    match (&submodule.contents, submodule.stream) {
        (SubmoduleItems::Symbols(_), DefaultStream::Legacy) => (
            "A [`Symbol`] for each function, which reports whether the installed library exports it.\n\n\
             Each is a static with its function's name. This page does not list them.",
            symbols,
        ),
        (SubmoduleItems::Symbols(_), DefaultStream::PerThread) => (
            "The symbols that the per-thread functions call. This page does not list them.",
            symbols,
        ),
        (SubmoduleItems::Raw(_), _) => (
            "Every function, with the null stream meaning the calling thread's own default stream.\n\n\
             This page lists only the functions that depend on the default stream.",
            quote!(
                use {super::symbols::per_thread as symbols, crate::Error, crate::ffi::*};
            ),
        ),
        (SubmoduleItems::Checked(_), DefaultStream::Legacy) => (
            "Every function, returning a `Result` with its outputs.\n\n\
             Under Safety, a handle is *live* until it is destroyed, and a pointer is *in use* until any\n\
             work that the call queued is done. Either may be null where the C function allows it.",
            checked(quote!(), quote!(super::symbols)),
        ),
        (SubmoduleItems::Checked(_), DefaultStream::PerThread) => (
            "Every checked function, with the null stream meaning the calling thread's own default stream.\n\n\
             This page lists only the functions that depend on the default stream.",
            checked(quote!(::per_thread), quote!(super::symbols::per_thread as symbols)),
        ),
    }
}

fn items(submodule: &Submodule, module: &Module) -> Result<Vec<String>> {
    let names = &module.rust_names;
    let cfg = |targets| rust::cfg(targets, module.targets);
    let attributes = |name, targets| {
        let alias = functions::alias(module.search_alias(name, targets, submodule.stream));
        TokenStream::from_iter([cfg(targets), alias])
    };
    match &submodule.contents {
        SubmoduleItems::Symbols(entries) => parallel::try_map(entries, |entry| {
            functions::symbol(names, &entry.name, &entry.function, &cfg(entry.targets))
        }),
        SubmoduleItems::Raw(entries) => parallel::try_map(entries, |entry| {
            let attributes = attributes(&entry.name, entry.targets);
            functions::raw(names, &entry.name, &entry.function, &entry.docs, &attributes)
        }),
        SubmoduleItems::Checked(functions) => parallel::try_map(functions, |function| {
            rust::print(
                &function.docs,
                checked::tokens(names, function, &attributes(&function.name, function.targets)),
            )
        }),
    }
}
