//! Prints how each parameter of a checked function is taken, returned and handed on.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::bindings::lower::checked::{Content, Element, Param, Pass};
use crate::bindings::render::rust;
use crate::model::{Access, Type};
use crate::rust::names::RustNames;

pub fn input_type(names: &RustNames, pass: &Pass) -> Option<TokenStream> {
    let reference = |access, to: TokenStream, optional| {
        let mutable = (access == Access::Mut).then(|| quote!(mut));
        if optional { quote!(Option<&#mutable #to>) } else { quote!(&#mutable #to) }
    };
    Some(match *pass {
        Pass::Value(ref ty) => rust::ty(names, ty),
        Pass::Enum { ref name, .. } => rust::ty(names, &Type::named(name)),
        Pass::Reference { ref to, access, optional, .. } => {
            reference(access, whole(names, to), optional)
        }
        Pass::Str { optional, kept, .. } => {
            let lifetime = kept.then(|| quote!('static));
            reference(Access::Const, quote!(#lifetime CStr), optional)
        }
        Pass::Slice { of, ref element, access, optional } => {
            let element = match of {
                Content::Elements => rust::ty(names, element),
                Content::Bytes | Content::Terminated => quote!(u8),
                Content::Text => quote!(&CStr),
            };
            reference(access, quote!([#element]), optional)
        }
        _ => return None,
    })
}

pub fn output_type(names: &RustNames, pass: &Pass) -> Option<TokenStream> {
    Some(match pass {
        Pass::Out(element) => whole(names, element),
        Pass::Text(_) | Pass::TextPointer | Pass::Sized { of: Content::Text, .. } => quote!(String),
        Pass::Sized { of: Content::Bytes, .. } => quote!(Vec<u8>),
        Pass::Sized { element, .. } | Pass::Gathered(element) => {
            let element = whole(names, element);
            quote!(Vec<#element>)
        }
        _ => return None,
    })
}

/// What the raw function is given.
pub fn argument(param: &Param) -> TokenStream {
    let name = rust::member(&param.name);
    match param.pass {
        Pass::Enum { is_cast: true, .. } => quote!(#name.0 as _),
        Pass::Enum { .. } => quote!(#name.0),
        Pass::Reference { ref to, access, declared, optional } => {
            let cast = to.length.map(|_| quote!(.cast()));
            match (access, optional) {
                (_, false) if access == declared && cast.is_none() => quote!(#name),
                (Access::Const, false) => quote!(checked::shared(#name) #cast),
                (Access::Const, true) => quote!(checked::optional(#name) #cast),
                (Access::Mut, false) => quote!(checked::writable(#name)),
                (Access::Mut, true) => quote!(checked::optional_mut(#name)),
            }
        }
        Pass::Str { optional: true, .. } => quote!(checked::optional_str(#name)),
        Pass::Str { declared: Access::Const, .. } => quote!(#name.as_ptr()),
        Pass::Str { .. } => quote!(#name.as_ptr().cast_mut()),
        Pass::Slice { of: Content::Text, .. } => quote!(checked::Strings::new(#name).pointer()),
        Pass::Slice { of: Content::Terminated, .. } => {
            quote!(checked::slice(&checked::terminated(#name)).cast())
        }
        Pass::Slice { of, access, optional, .. } => {
            let slice = if optional { quote!(#name.unwrap_or_default()) } else { quote!(#name) };
            let cast = (of == Content::Bytes).then(|| quote!(.cast()));
            match access {
                Access::Const => quote!(checked::slice(#slice) #cast),
                Access::Mut => quote!(checked::slice_mut(#slice) #cast),
            }
        }
        Pass::Capacity { bytes, by_pointer } => {
            let (bytes, borrow) =
                (Literal::u64_unsuffixed(bytes), by_pointer.then(|| quote!(&mut)));
            quote!(#borrow #bytes)
        }
        Pass::Out(Element { length: Some(_), .. }) => quote!(checked::array(&mut #name)),
        Pass::Out(_) | Pass::TextPointer | Pass::Count { by_pointer: true } => quote!(&mut #name),
        Pass::Sized { of: Content::Elements, .. } => quote!(#name.as_mut_ptr()),
        Pass::Text(_) | Pass::Sized { .. } => quote!(#name.as_mut_ptr().cast()),
        Pass::Value(_) | Pass::Length(_) | Pass::Count { .. } | Pass::Gathered(_) => quote!(#name),
    }
}

fn whole(names: &RustNames, element: &Element) -> TokenStream {
    let ty = rust::ty(names, &element.ty);
    match element.length.map(Literal::u64_unsuffixed) {
        Some(length) => quote!([#ty; #length]),
        None => ty,
    }
}
