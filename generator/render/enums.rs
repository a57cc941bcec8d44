//! Enums, as newtypes that any value fits.

use anyhow::Result;
use indexmap::IndexMap;
use proc_macro2::TokenStream;
use quote::quote;

use super::rust;
use crate::lower::{Enum, EnumKind};
use crate::model::TargetSet;

pub fn newtype(name: &str, enumeration: &Enum, cfg: &TokenStream) -> TokenStream {
    let (name, integer) = (rust::item(name), rust::scalar(enumeration.repr));
    let must_use = matches!(enumeration.kind, EnumKind::Status(_)).then(rust::must_use);
    quote! {
        #cfg
        #must_use
        #[repr(transparent)]
        #[derive(PartialEq)]
        pub struct #name(pub #integer);
    }
}

/// The macro call that defines the values: one for each set of targets that agree on them all.
pub fn values(
    name: &str,
    enumeration: &Enum,
    targets: TargetSet,
    among: TargetSet,
) -> Result<String> {
    let mut variants: IndexMap<Vec<Option<i128>>, TargetSet> = IndexMap::new();
    for target in targets {
        let numbers = enumeration.values.iter().map(|value| value.on(target, targets)).collect();
        let on = variants.entry(numbers).or_insert(TargetSet::NONE);
        *on = *on | target.into();
    }
    let name = rust::item(name);
    let call = match enumeration.kind {
        EnumKind::Plain => "impl_enum",
        EnumKind::Flags => "impl_flags",
        EnumKind::Status(_) => "impl_status",
    };
    let printed = variants.into_iter().map(|(numbers, on)| {
        let values = enumeration.values.iter().zip(numbers).filter_map(|(value, number)| {
            let docs = rust::doc_attributes(&value.docs);
            let (name, number) = (rust::member(&value.name), rust::integer(number?));
            Some(quote!(#docs #name = #number))
        });
        // `prettyplease` lays out an enum, but not a macro's arguments.
        let cfg = rust::cfg(on, among);
        let text = rust::print("", quote!(#cfg enum #name { #(#values),* }))?;
        Ok(text.trim_end().replacen("enum ", &format!("{call}!("), 1) + ");\n")
    });
    printed.collect()
}
