//! Enums, as newtypes that any value fits.

use proc_macro2::TokenStream;
use quote::quote;

use super::rust;
use crate::lower::{Definition, EnumKind};
use crate::model::{Scalar, TargetSet};

pub fn enumeration(
    name: &str,
    definition: &Definition,
    repr: Scalar,
    kind: EnumKind,
    targets: TargetSet,
    cfg: &TokenStream,
) -> TokenStream {
    let (ident, integer) = (rust::item(name), rust::scalar(repr));
    let (mut constants, mut names) = (Vec::new(), Vec::new());
    for value in &definition.values {
        let constant = rust::member(&value.name);
        let docs = rust::doc_attributes(definition.member_docs.get(&value.name));
        for (on, number) in value.on(targets) {
            let (cfg, number) = (rust::cfg(on, targets), rust::integer(number));
            constants.push(quote!(#docs #cfg pub const #constant: Self = Self(#number);));
            if names.last() != Some(&constant) {
                names.push(constant.clone());
            }
        }
    }
    let (must_use, traits) = match kind {
        EnumKind::Plain => (None, quote!(#cfg impl_enum!(#ident: #(#names),*);)),
        EnumKind::Flags => (None, quote!(#cfg impl_flags!(#ident: #(#names),*);)),
        EnumKind::Status => (Some(rust::must_use()), quote!(#cfg impl_status!(#ident, CODES);)),
    };
    quote! {
        #cfg
        #must_use
        #[repr(transparent)]
        #[derive(Default, PartialEq, Hash)]
        pub struct #ident(pub #integer);
        #cfg
        impl #ident { #(#constants)* }
        #traits
    }
}
