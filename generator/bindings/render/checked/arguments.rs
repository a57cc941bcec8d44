//! Prints the arguments that a `checked` wrapper passes to the raw function.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::bindings::lower::{CheckedParam, Content, ParamKind, Pointee};
use crate::bindings::render::rust;
use crate::model::Access;

/// The expression to pass for one C parameter.
pub fn argument(param: &CheckedParam) -> TokenStream {
    let name = rust::ident(&param.name);
    match param.kind {
        ParamKind::Enum { is_cast: true, .. } => quote!(#name.0 as _),
        ParamKind::Enum { .. } => quote!(#name.0),
        ParamKind::Reference { ref to, access, declared, optional } => {
            let cast = to.length.map(|_| quote!(.cast()));
            match (access, optional) {
                (_, false) if access == declared && cast.is_none() => quote!(#name),
                (Access::Const, false) => quote!(checked::shared(#name) #cast),
                (Access::Const, true) => quote!(checked::optional(#name) #cast),
                (Access::Mut, false) => quote!(checked::writable(#name)),
                (Access::Mut, true) => quote!(checked::optional_mut(#name)),
            }
        }
        ParamKind::Str { optional: true, .. } => quote!(checked::optional_str(#name)),
        ParamKind::Str { declared: Access::Const, .. } => quote!(#name.as_ptr()),
        ParamKind::Str { .. } => quote!(#name.as_ptr().cast_mut()),
        ParamKind::Slice { of: Content::Text, .. } => {
            quote!(checked::Strings::new(#name).pointer())
        }
        ParamKind::Slice { of: Content::Terminated, .. } => {
            quote!(checked::slice(&checked::terminated(#name)).cast())
        }
        ParamKind::Slice { of, access, optional, .. } => {
            let slice = if optional { quote!(#name.unwrap_or_default()) } else { quote!(#name) };
            let cast = (of == Content::Bytes).then(|| quote!(.cast()));
            match access {
                Access::Const => quote!(checked::slice(#slice) #cast),
                Access::Mut => quote!(checked::slice_mut(#slice) #cast),
            }
        }
        ParamKind::Capacity { bytes, by_pointer } => {
            let (bytes, borrow) =
                (Literal::u64_unsuffixed(bytes), by_pointer.then(|| quote!(&mut)));
            quote!(#borrow #bytes)
        }
        ParamKind::Out(Pointee { length: Some(_), .. }) => quote!(checked::array(&mut #name)),
        ParamKind::Out(_) | ParamKind::TextPointer | ParamKind::Count { by_pointer: true } => {
            quote!(&mut #name)
        }
        ParamKind::Sized { of: Content::Elements, .. } => quote!(#name.as_mut_ptr()),
        ParamKind::Text(_) | ParamKind::Sized { .. } => quote!(#name.as_mut_ptr().cast()),
        ParamKind::Value(_)
        | ParamKind::Length(_)
        | ParamKind::Count { .. }
        | ParamKind::Gathered(_) => quote!(#name),
    }
}
