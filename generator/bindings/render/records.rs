//! Prints structs and unions, with their trait impls and bit-field accessors.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::rust;
use crate::bindings::lower::{BitField, RustRecord, StatusStruct};
use crate::model::{RecordKind, Scalar};
use crate::rust::layout::Repr;
use crate::rust::names::RustNames;

pub fn record(
    names: &RustNames,
    name: &str,
    record: &RustRecord,
    cfg: &TokenStream,
) -> TokenStream {
    let ident = rust::item(names, name);
    let repr = match record.repr {
        Repr::Natural => quote!(C),
        Repr::Align(bytes) => rust::tokens(&format!("C, align({bytes})")),
        Repr::Packed(bytes) => rust::tokens(&format!("C, packed({bytes})")),
    };
    let fields = record.fields.iter().map(|field| {
        let docs = rust::doc_attributes(&field.docs);
        let (name, ty) = (rust::ident(&field.name), rust::ty(names, &field.ty));
        quote!(#docs pub #name: #ty)
    });
    let must_use = record.status.is_some().then(rust::must_use);
    let members = record.fields.iter().map(|field| rust::ident(&field.name));
    let (derive, keyword, traits) = match (record.kind, record.is_small) {
        (RecordKind::Struct, true) => {
            (None, quote!(struct), quote!(impl_struct!(#ident: #(#members),*)))
        }
        (RecordKind::Struct, false) => {
            (Some(quote!(#[derive(Debug)])), quote!(struct), quote!(impl_struct!(#ident)))
        }
        (RecordKind::Union, _) => (None, quote!(union), quote!(impl_union!(#ident))),
    };
    let deref = record.deref.and_then(|at| record.fields.get(at)).map(|field| {
        let (name, ty) = (rust::ident(&field.name), rust::ty(names, &field.ty));
        quote!(#cfg impl_deref!(#ident, #name, #ty);)
    });
    let version = record.version.as_ref().map(|(field, constant)| {
        let (field, constant) = (rust::ident(field), rust::item(names, constant));
        quote!(#cfg impl_versioned!(#ident, #field, #constant);)
    });
    let status = record.status.as_ref().map(|StatusStruct { code, code_type, detail, detail_type, detail_when }| {
        let (code, detail, when) = (rust::ident(code), rust::ident(detail), rust::ident(detail_when));
        let (code_type, detail_type) = (rust::item(names, code_type), rust::item(names, detail_type));
        quote!(#cfg impl_status_wrapper!(#ident, #code: #code_type, #detail: #detail_type, #when);)
    });
    let accessors = record.bit_fields.iter().map(|field| accessors(names, field));
    let accessors =
        (!record.bit_fields.is_empty()).then(|| quote!(#cfg impl #ident { #(#accessors)* }));
    quote! {
        #cfg
        #must_use
        #[repr(#repr)]
        #derive
        pub #keyword #ident { #(#fields),* }
        #cfg #traits;
        #deref #version #status #accessors
    }
}

fn accessors(names: &RustNames, field: &BitField) -> TokenStream {
    let (getter, setter) = (rust::ident(&field.name), rust::ident(&field.setter));
    let docs = rust::doc_attributes(&field.docs);
    let (ty, storage) = (rust::ty(names, &field.ty), rust::ident(&field.storage));
    let (start, width) =
        (Literal::usize_unsuffixed(field.start), Literal::u32_unsuffixed(field.width));
    let signed = match field.scalar {
        Scalar::Char => quote!(c_char::MIN != 0),
        scalar if scalar.is_signed_integer() => quote!(true),
        _ => quote!(false),
    };
    let bits = quote!(crate::bits::get(&self.#storage, #start, #width, #signed));
    let (read, written) = match field.newtype.as_deref().map(|newtype| rust::item(names, newtype)) {
        Some(newtype) => (quote!(#newtype(#bits as _)), quote!(value.0)),
        None if field.scalar == Scalar::Bool => (quote!(#bits != 0), quote!(value)),
        None => (quote!(#bits as _), quote!(value)),
    };
    quote! {
        #docs
        #[inline]
        pub const fn #getter(&self) -> #ty { #read }
        /// Keeps the low bits of `value`, as C does.
        #[inline]
        pub const fn #setter(&mut self, value: #ty) { crate::bits::set(&mut self.#storage, #start, #width, #written as _) }
    }
}
