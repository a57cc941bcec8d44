//! The raw functions, and the statics that hold their addresses.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::rust;
use crate::lower::{Definition, Function};
use crate::model::Type;

/// Which stream a null stream means, and so which symbol a function calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Legacy,
    PerThread,
}

/// The body's macro names `symbols`, which each module binds to the statics of its own mode.
pub fn raw(name: &str, function: &Function, cfg: &TokenStream) -> TokenStream {
    let (name, signature) = (rust::item(name), &*function.signature);
    let deprecated = function.deprecated.then(|| quote!(#[deprecated]));
    if signature.variadic {
        // Rust can call a variadic function but not forward to one.
        let pointer = rust::function_pointer(signature);
        return quote! {
            #cfg #deprecated #[inline]
            pub fn #name() -> Result<#pointer, Error> { address!(#name) }
        };
    }

    let params = rust::parameters(signature);
    let arguments = signature.params.iter().map(|param| rust::member(&param.name));
    let declared =
        if signature.returns == Type::Void { quote!(()) } else { rust::ty(&signature.returns) };
    let (returns, forward) = match function.returns_status {
        true => (declared, quote!(forward)),
        false => (quote!(Result<#declared, Error>), quote!(try_forward)),
    };
    quote! {
        #cfg #deprecated #[inline]
        pub unsafe fn #name(#(#params),*) -> #returns { #forward!(#name(#(#arguments),*)) }
    }
}

pub fn symbol(
    name: &str,
    definition: &Definition,
    function: &Function,
    stream: Stream,
    cfg: &TokenStream,
) -> TokenStream {
    let (symbol, since) = match (&function.per_thread_symbol, stream) {
        (Some(symbol), Stream::PerThread) => (symbol, definition.since[1]),
        _ => (&function.symbol, definition.since[0]),
    };
    let (ident, since) = (rust::item(name), since.unwrap_or(definition.origin).to_string());
    let symbol = (ident != symbol).then(|| quote!(= #symbol));
    let limits = definition.guard.iter().flat_map(|guard| {
        [(quote!(layout_from), guard.from), (quote!(layout_before), guard.before)]
    });
    let limits = limits.filter_map(|(method, line)| {
        let [major, minor] = [line?.major, line?.minor].map(Literal::u16_unsuffixed);
        Some(quote!(, #method(#major, #minor)))
    });
    quote!(#cfg symbol!(#ident #symbol, #since #(#limits)*);)
}
