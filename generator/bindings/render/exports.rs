//! Prints what the crate's root exports of each release.

use anyhow::Result;
use quote::quote;

use super::rust;
use crate::bindings::lower::{ReleaseModule, SHARED};
use crate::model::TargetSet;

/// Re-exports a release module. If it has renamed items such as `u32_`, this prints a wrapper
/// module that adds their C names. Inside the release module itself, an item named `u32` or `value`
/// would shadow the names that the generated code uses.
pub fn release(release: &ReleaseModule, is_on_docs_rs: bool) -> Result<String> {
    let version = rust::ident(&release.version.module());
    let libraries = release
        .modules
        .iter()
        .filter(|module| module.library != SHARED && !module.aliases.is_empty());
    let libraries = Vec::from_iter(libraries.map(|module| {
        let (feature, library) = (&module.library, rust::ident(&module.library));
        let aliases = module.aliases.iter().map(|name| {
            let cfg = rust::cfg(module.definitions[name].shapes.targets(), TargetSet::ALL);
            let (defined, name) = (rust::item(&module.rust_names, name), rust::ident(name));
            quote!(#cfg pub use crate::releases::#version::#library::#defined as #name;)
        });
        let docs =
            format!("{}, as of CUDA {}.", crate::doxygen::escape(&module.title), release.version);
        let docs = rust::doc_attributes(&docs);
        quote! {
            #docs
            #[cfg(feature = #feature)]
            pub mod #library { pub use crate::releases::#version::#library::*; #(#aliases)* }
        }
    }));
    let hide = |how| (!is_on_docs_rs).then(|| quote!(#[cfg_attr(docsrs, doc(#how))]));
    if libraries.is_empty() {
        let hidden = hide(quote!(hidden, no_inline));
        return rust::print("", quote!(#hidden pub use releases::#version;));
    }
    let docs = rust::doc_attributes(&format!("CUDA Toolkit {}.", release.version));
    let (all, hidden) = (quote!(pub use crate::releases::#version::*;), hide(quote!(hidden)));
    rust::print(
        "",
        quote!(#docs #hidden #[allow(unused_imports)] pub mod #version { #all #(#libraries)* }),
    )
}
