//! Prints constants, handles, opaque types, aliases and re-exports.

use std::ffi::CString;

use proc_macro2::TokenStream;
use quote::quote;

use super::rust;
use crate::bindings::lower::{Assignment, ConstValue, HandleKind, PathStep, RustEq};
use crate::model::{Access, Type, Value};
use crate::rust::names::RustNames;

pub fn constant(
    names: &RustNames,
    name: &str,
    ty: Option<&RustEq<Type>>,
    value: &ConstValue,
    cfg: &TokenStream,
) -> TokenStream {
    let name = rust::item(names, name);
    let ty = ty.map_or(quote!(&CStr), |ty| rust::ty(names, ty));
    let value = match value {
        ConstValue::Record(parts) if !parts.is_empty() => {
            let parts = parts.iter().map(|part| assignment(names, part));
            quote!(unsafe { let mut value: #ty = core::mem::zeroed(); #(#parts;)* value })
        }
        _ => literal(names, value),
    };
    quote!(#cfg pub const #name: #ty = #value;)
}

fn assignment(names: &RustNames, Assignment { place, bits, value }: &Assignment) -> TokenStream {
    let place = place.iter().fold(quote!(value), |outer, step| match step {
        PathStep::Field(name) => {
            let name = rust::ident(name);
            quote!(#outer.#name)
        }
        PathStep::Index(at) => {
            let at = proc_macro2::Literal::u64_unsuffixed(*at);
            quote!(#outer[#at])
        }
        PathStep::Inner => quote!(#outer.0),
    });
    let value = literal(names, value);
    let Some((start, width)) = *bits else { return quote!(#place = #value) };
    // The bit-field's setter is not used, because it borrows the struct, which may be unaligned
    // inside a packed struct.
    let (start, width) = (rust::integer(start as i128), rust::integer(width.into()));
    quote!(crate::bits::set(&mut #place, #start, #width, #value))
}

fn literal(names: &RustNames, value: &ConstValue) -> TokenStream {
    match value {
        ConstValue::Plain(Value::Int(value)) => rust::integer(*value),
        ConstValue::Plain(Value::Float(value)) => float(*value),
        ConstValue::Plain(Value::Text(text)) => {
            let text =
                CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default();
            let text = proc_macro2::Literal::c_string(&text);
            quote!(#text)
        }
        ConstValue::Plain(Value::Parts(_)) => unreachable!("lowering makes it a record"),
        ConstValue::Record(_) => quote!(unsafe { core::mem::zeroed() }),
        ConstValue::Bool(value) => quote!(#value),
        ConstValue::Char(byte) => quote!(#byte as _),
        ConstValue::Address(access, address) => {
            // A large address is written as a signed number, so that -1 is still all ones on a
            // 32-bit target.
            let address = match u32::try_from(*address) {
                Ok(small) => rust::integer(small.into()),
                Err(_) => {
                    let signed = *address as i64;
                    quote!(#signed as usize)
                }
            };
            match access {
                Access::Const => quote!(ptr::without_provenance(#address)),
                Access::Mut => quote!(ptr::without_provenance_mut(#address)),
            }
        }
        ConstValue::Newtype(name, inner) => {
            let (name, inner) = (rust::item(names, name), literal(names, inner));
            quote!(#name(#inner))
        }
    }
}

fn float(value: f64) -> TokenStream {
    let sign = (value.is_sign_negative() && !value.is_nan()).then(|| quote!(-));
    if value.is_nan() {
        quote!(f64::NAN as _)
    } else if value.is_infinite() {
        quote!(#sign f64::INFINITY as _)
    } else {
        let digits = rust::tokens(&format!("{:?}", value.abs()));
        quote!(#sign #digits)
    }
}

pub fn handle(
    names: &RustNames,
    name: &str,
    inner: &Type,
    kind: HandleKind,
    cfg: &TokenStream,
) -> TokenStream {
    let (name, inner) = (rust::item(names, name), rust::ty(names, inner));
    let (order, traits) = match kind {
        HandleKind::Pointer => (None, quote!(impl_handle)),
        HandleKind::Address => (Some(quote!(, PartialOrd, Ord)), quote!(impl_address)),
        HandleKind::Number => (None, quote!(impl_newtype)),
    };
    quote! {
        #cfg
        #[repr(transparent)]
        #[derive(Debug, PartialEq #order)]
        pub struct #name(pub #inner);
        #cfg #traits!(#name);
    }
}

pub fn opaque(names: &RustNames, name: &str, cfg: &TokenStream) -> TokenStream {
    let name = rust::item(names, name);
    quote!(#cfg #[repr(C)] #[derive(Debug)] pub struct #name { _opaque: [u8; 0] })
}

pub fn alias(names: &RustNames, name: &str, ty: &Type, cfg: &TokenStream) -> TokenStream {
    let (name, ty) = (rust::item(names, name), rust::ty(names, ty));
    quote!(#cfg pub type #name = #ty;)
}

pub fn reexport(
    names: &RustNames,
    name: &str,
    module: Option<&str>,
    original: &str,
    cfg: &TokenStream,
) -> TokenStream {
    let from = module.map(rust::ident).map_or(quote!(self), |module| quote!(super::#module));
    let (name, original) = (rust::item(names, name), rust::ident(original));
    let rename = (name != original).then(|| quote!(as #name));
    quote!(#cfg pub use #from::#original #rename;)
}
