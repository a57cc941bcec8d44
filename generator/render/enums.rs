//! Enums, as newtypes that any value fits.

use std::collections::HashSet;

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
    let mut named = HashSet::new();
    for value in &definition.values {
        let variants: Vec<(TargetSet, &i128)> =
            value.value.variants().filter(|(on, _)| !(*on & targets).is_empty()).collect();
        for &(on, &number) in &variants {
            // A value that only some headers name is still valid on every platform.
            let on = if variants.len() == 1 { targets } else { on };
            let (cfg, docs) = (
                rust::cfg(on, targets),
                rust::doc_attributes(definition.member_docs.get(&value.name)),
            );
            let (constant, literal, text) =
                (rust::member(&value.name), rust::integer(number), &value.name);
            constants.push(quote!(#docs #cfg pub const #constant: Self = Self(#literal);));
            if named.insert((on, number)) {
                let number = rust::integer((number as i64).into());
                names.push(quote!(#cfg (#number, #text)));
            }
        }
    }

    let widened = if repr == Scalar::I64 { quote!(self.0) } else { quote!(self.0 as i64) };
    let debug = |function: TokenStream| {
        quote! {
            #cfg
            impl fmt::Debug for #ident {
                #[inline]
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    support::#function(f, #name, #widened, &[#(#names),*])
                }
            }
        }
    };
    let (must_use, traits) = match kind {
        EnumKind::Plain => (None, debug(quote!(debug_enum))),
        EnumKind::Flags => (
            None,
            [debug(quote!(debug_flags)), quote!(#cfg impl_flags!(#ident);)].into_iter().collect(),
        ),
        EnumKind::Status => (
            Some(
                quote!(#[must_use = "this status may be an error; `.result()` makes it a `Result`"]),
            ),
            quote!(#cfg impl_status!(#ident, CODES);),
        ),
    };
    quote! {
        #cfg
        #must_use
        #[repr(transparent)]
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct #ident(pub #integer);
        #cfg
        impl #ident { #(#constants)* }
        #traits
    }
}
