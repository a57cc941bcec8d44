//! Prints each enum as a newtype that can hold any value.

use anyhow::Result;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::rust;
use crate::bindings::lower::{EnumKind, RustEnum};
use crate::model::{PerTarget, TargetSet};
use crate::rust::names::RustNames;

/// The most values to pass to a macro as a list. The time that rustc takes to match a macro's
/// arguments is quadratic in their number.
const MAX_MATCHED: usize = 2000;

pub fn newtype(
    names: &RustNames,
    name: &str,
    enumeration: &RustEnum,
    cfg: &TokenStream,
) -> TokenStream {
    let (name, integer) = (rust::item(names, name), rust::scalar(enumeration.repr));
    let must_use = matches!(enumeration.kind, EnumKind::Status(_)).then(rust::must_use);
    quote! {
        #cfg
        #must_use
        #[repr(transparent)]
        #[derive(PartialEq)]
        pub struct #name(pub #integer);
    }
}

/// Prints the macro call that defines the values. Targets on which the values differ get separate
/// calls.
pub fn values(
    names: &RustNames,
    name: &str,
    enumeration: &RustEnum,
    targets: TargetSet,
    among: TargetSet,
    feature_cfg: &TokenStream,
) -> Result<String> {
    let variants = PerTarget::from_iter(targets.into_iter().map(|target| {
        let numbers = enumeration.values.iter().map(|value| value.on(target, targets));
        (target.into(), Vec::from_iter(numbers))
    }));
    let name = rust::item(names, name);
    let call = match enumeration.kind {
        EnumKind::Plain => "impl_enum",
        EnumKind::Flags => "impl_flags",
        EnumKind::Status(_) if enumeration.has_warnings => "impl_status_with_warnings",
        EnumKind::Status(_) => "impl_status",
    };
    let printed = variants.variants().map(|(on, numbers)| {
        let values = enumeration.values.iter().zip(numbers).filter_map(|(value, &number)| {
            Some((value.docs.as_str(), enumeration.rust_names.of(&value.name), number?))
        });
        let cfg = TokenStream::from_iter([feature_cfg.clone(), rust::cfg(on, among)]);
        if enumeration.values.len() > MAX_MATCHED {
            return plain_constants(&name, call, values.collect(), &cfg);
        }
        // `prettyplease` cannot lay out a macro's arguments.
        let mut lines = String::new();
        for (docs, name, number) in values {
            rust::push_docs(&mut lines, "    ", docs);
            lines.extend(["    ", name, " = ", &rust::digits(number), ",\n"]);
        }
        let gap = if lines.is_empty() { "" } else { "\n" };
        Ok(format!("{}{call}!({name} {{{gap}{lines}}});\n", rust::attributes(&cfg)?))
    });
    printed.collect()
}

/// Prints a very large enum as plain constants, and passes the macro all names as one string and
/// all values as one array.
fn plain_constants(
    name: &Ident,
    call: &str,
    values: Vec<(&str, &str, i128)>,
    cfg: &TokenStream,
) -> Result<String> {
    let constants = values.iter().map(|&(docs, name, number)| {
        let (docs, name, number) =
            (rust::doc_attributes(docs), rust::ident(name), rust::integer(number));
        quote!(#docs pub const #name: Self = Self(#number);)
    });
    let names = values.iter().fold(name.to_string(), |names, (_, name, _)| names + " " + name);
    let (call, numbers) =
        (rust::ident(call), values.iter().map(|&(.., number)| rust::integer(number)));
    rust::print(
        "",
        quote!(#cfg impl #name { #(#constants)* } #cfg #call!(#name { #names [#(#numbers),*] });),
    )
}
