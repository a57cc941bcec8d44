//! The raw functions, and the statics that hold their addresses.

use proc_macro2::TokenStream;
use quote::quote;

use super::rust;
use crate::lower::{Definition, Failure, Function};
use crate::model::Type;

/// Which stream a null stream means, and so which symbol a function calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Legacy,
    PerThread,
}

/// The body names `symbols`, which each module binds to the statics of its own mode.
pub fn raw(name: &str, function: &Function, cfg: &TokenStream) -> TokenStream {
    let (name, signature) = (rust::item(name), &*function.signature);
    let deprecated = function.deprecated.then(|| quote!(#[deprecated]));
    let pointer =
        rust::function_pointer(signature, signature.params.iter().map(|param| rust::ty(&param.ty)));
    let error = quote!(symbols::#name.failure(code));
    if signature.variadic {
        // Rust can call a variadic function but not forward to one.
        return quote! {
            #cfg #deprecated #[inline]
            pub fn #name() -> Result<#pointer, Error> { symbols::#name.get().map_err(|code| #error) }
        };
    }

    let params = rust::parameters(signature);
    let arguments = signature.params.iter().map(|param| rust::member(&param.name));
    let call = quote!(call(#(#arguments),*));
    let declared =
        if signature.returns == Type::Void { quote!(()) } else { rust::ty(&signature.returns) };
    let code = |signed: bool| if signed { quote!(code as i32) } else { quote!(code) };
    let (returns, success, failure) = match &function.failure {
        Failure::Status { signed } => {
            let code = code(*signed);
            (declared.clone(), call, quote!(#declared(#code)))
        }
        Failure::Wrapped { field, ty, signed } => {
            let (field, ty, code) = (rust::member(field), rust::item(ty), code(*signed));
            (declared.clone(), call, quote!(#declared { #field: #ty(#code), ..Default::default() }))
        }
        Failure::Error => {
            (quote!(Result<#declared, Error>), quote!(Ok(#call)), quote!(Err(#error)))
        }
    };
    quote! {
        #cfg #deprecated #[inline]
        pub unsafe fn #name(#(#params),*) -> #returns {
            match symbols::#name.get::<#pointer>() {
                Ok(call) => unsafe { #success },
                Err(code) => #failure,
            }
        }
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
    quote!(#cfg pub static #ident: Symbol = Symbol::new(&LIBRARY, #name, #symbol, #since);)
}
