//! Prints a library's `prelude`.

use anyhow::Result;
use quote::quote;

use super::{inherited, rust};
use crate::bindings::lower::Module;

/// The prelude's path in the library's folder, and its text. `None` if the previous release's
/// prelude is re-exported unchanged.
pub fn file(module: &Module) -> Result<Option<(String, String)>> {
    let Some(prelude) = &module.prelude else { return Ok(None) };
    let uses = |names, prefix| rust::uses(names, &prefix, &module.rust_names, module.targets);
    let doc_hidden = rust::doc_hidden();
    let export = quote!(#doc_hidden pub use);
    let rest = match module.base {
        Some(base) => {
            let [base, library, name] =
                [&base.module(), &module.library, &prelude.name].map(|name| rust::ident(name));
            let functions = uses(&prelude.functions, quote!(#export super::checked::));
            quote!(#functions #[allow(unused_imports)] #export crate::releases::#base::#library::#name::*;)
        }
        None if module.checked().is_none() => quote!(),
        None => {
            let hidden = module.has_per_thread.then(|| {
                quote!(
                    mod per_thread {}
                )
            });
            quote!(#[allow(unused_imports)] #export super::checked::*; #hidden)
        }
    };
    let items = uses(&prelude.items, quote!(#export super::));
    let lost = prelude.dropped.iter().flat_map(|(namespace, names)| {
        names.iter().map(|(name, &targets)| (name.as_str(), *namespace, targets))
    });
    let text = format!(
        "//! The library's types and constants, and its checked functions, for `use ...::{}::*`.\n\n{}{}",
        prelude.name,
        rust::print("", quote!(#items #rest))?,
        inherited::hide(lost, module)?,
    );
    Ok(Some((format!("{}.rs", prelude.name), text)))
}
