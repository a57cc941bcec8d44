//! The raw functions, and the statics that hold their addresses.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::rust;
use crate::lower::names::Spelling;
use crate::lower::rules::{Effect, Place, Rule};
use crate::lower::{Function, Mark, Symbol};
use crate::model::Type;

/// The body's macro names `symbols`, which each module binds to the statics of its own mode.
pub fn raw(names: &Spelling, name: &str, function: &Function, cfg: &TokenStream) -> TokenStream {
    let (name, signature) = (rust::item(names, name), &*function.signature);
    let deprecated = function.deprecated.then(|| quote!(#[deprecated]));
    if signature.variadic {
        // Rust can call a variadic function but not forward to one.
        let pointer = rust::function_pointer(names, signature);
        return quote! {
            #cfg #deprecated #[inline]
            pub fn #name() -> Result<#pointer, Error> { address!(#name) }
        };
    }

    let params = rust::parameters(names, signature);
    let arguments = signature.params.iter().map(|param| rust::member(&param.name));
    let declared = if signature.returns == Type::Void {
        quote!(())
    } else {
        rust::ty(names, &signature.returns)
    };
    let (returns, forward) = match function.returns_status {
        true => (declared, quote!(forward)),
        false => (quote!(Result<#declared, Error>), quote!(try_forward)),
    };
    quote! {
        #cfg #deprecated #[inline]
        pub unsafe fn #name(#(#params),*) -> #returns { #forward!(#name(#(#arguments),*)) }
    }
}

/// Lets a search for the symbol find the function.
pub fn alias(symbol: Option<&str>) -> TokenStream {
    symbol.map(|symbol| quote!(#[doc(alias = #symbol)])).unwrap_or_default()
}

pub fn symbol(names: &Spelling, name: &str, function: &Function, cfg: &TokenStream) -> TokenStream {
    let Symbol { name: symbol, since, rules } = &function.symbol;
    let (ident, since) = (rust::item(names, name), since.to_string());
    let symbol = (ident != symbol).then(|| quote!(= #symbol));
    let rules = rules.iter().map(|Rule { effect, from, before }| {
        let (from, before) = (place(*from), place(*before));
        match effect {
            Effect::Resized => quote!(, resized(#from, #before)),
            Effect::Changed => quote!(, changed(#from, #before)),
            Effect::Instead(other) => quote!(, instead(#from, #before, #other)),
            Effect::InsteadUntold(other) => quote!(, instead_untold(#from, #before, #other)),
            Effect::ResizedBuild { told_by, instead } => {
                let instead = instead.as_deref().unwrap_or_default();
                quote!(, resized_build(#from, #before, #told_by, #instead))
            }
        }
    });
    quote!(#cfg symbol!(#ident #symbol, #since #(#rules)*);)
}

pub fn place(place: Place) -> TokenStream {
    let numbers = match place {
        Place::Oldest | Place::Newest => vec![],
        Place::At(major, None) => vec![major],
        Place::At(major, Some(Mark::Release(it))) => vec![major, it.minor],
        Place::At(major, Some(Mark::Version(it))) => vec![major, it.major, it.minor, it.patch],
        Place::Build(it) => vec![it.major, it.minor, it.patch],
    };
    let numbers = numbers.into_iter().map(Literal::u16_unsuffixed);
    quote!([#(#numbers),*])
}
