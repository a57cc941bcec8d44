//! Helpers for printing Rust: identifiers, types, attributes and doc comments.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::layout;
use crate::bindings::lower::{TargetsByName, platform};
use crate::model::{Access, Scalar, Signature, TargetSet, Type};
use crate::rust::names::{self, RustNames};

pub fn item(names: &RustNames, name: &str) -> Ident {
    Ident::new(names.of(name), Span::call_site())
}

pub fn ident(name: &str) -> Ident {
    Ident::new(&names::identifier(name), Span::call_site())
}

pub fn scalar(scalar: Scalar) -> Ident {
    Ident::new(scalar.rust_name(), Span::call_site())
}

pub fn ty(names: &RustNames, of: &Type) -> TokenStream {
    tokens(&type_text(names, of))
}

pub fn tokens(source: &str) -> TokenStream {
    source.parse().unwrap_or_default()
}

pub fn type_text(names: &RustNames, of: &Type) -> String {
    match of {
        Type::Void => "c_void".to_owned(),
        Type::Scalar(kind) => kind.rust_name().to_owned(),
        Type::Named(name) => names.of(name).to_owned(),
        Type::Pointer(Access::Const, to) => ["*const ", &type_text(names, to)].concat(),
        Type::Pointer(Access::Mut, to) => ["*mut ", &type_text(names, to)].concat(),
        Type::Array(element, length) => format!("[{}; {length}]", type_text(names, element)),
        Type::Callback(signature) => format!("Option<{}>", function_pointer(names, signature)),
    }
}

/// `name: Type` for each parameter, with commas between.
pub fn parameters(names: &RustNames, signature: &Signature) -> String {
    let each = signature.params.iter();
    let each = each.map(|param| {
        [&names::identifier(&param.name), ": ", &type_text(names, &param.ty)].concat()
    });
    Vec::from_iter(each.chain(signature.variadic.then(|| "...".to_owned()))).join(", ")
}

pub fn function_pointer(names: &RustNames, signature: &Signature) -> String {
    let pointer = format!(r#"unsafe extern "C" fn({})"#, parameters(names, signature));
    match &signature.returns {
        Type::Void => pointer,
        returns => format!("{pointer} -> {}", type_text(names, returns)),
    }
}

/// Large values are nearly always masks or packed fields, which read better in hexadecimal.
pub fn digits(value: i128) -> String {
    if value < 0x10000 { value.to_string() } else { format!("0x{value:X}") }
}

pub fn integer(value: i128) -> TokenStream {
    tokens(&digits(value))
}

/// The `cfg` attribute that limits an item to `wanted`, in a module that is compiled for `among`.
pub fn cfg(wanted: TargetSet, among: TargetSet) -> TokenStream {
    cfg_of(platform::predicate(wanted, among).as_ref())
}

pub fn cfg_of(predicate: Option<&String>) -> TokenStream {
    let predicate = predicate.and_then(|text| text.parse::<TokenStream>().ok()).into_iter();
    quote!(#(#[cfg(#predicate)])*)
}

/// The attribute that hides a re-export from rustdoc, while editors still suggest it.
pub fn doc_hidden() -> TokenStream {
    quote!(#[cfg_attr(doc, doc(hidden, no_inline))])
}

/// Prints one `use` for each distinct set of targets, in a module that is compiled for `among`.
pub fn uses(
    all: &TargetsByName,
    prefix: &TokenStream,
    names: &RustNames,
    among: TargetSet,
) -> TokenStream {
    let mut by_targets: BTreeMap<TargetSet, Vec<_>> = BTreeMap::new();
    for (name, &targets) in all {
        by_targets.entry(targets).or_default().push(item(names, name));
    }
    let each = by_targets.into_iter().rev().map(|(targets, names)| {
        let cfg = cfg(targets, among);
        quote!(#cfg #prefix {#(#names),*};)
    });
    each.collect()
}

/// The `must_use` attribute of a status, or of a struct that contains one.
pub fn must_use() -> TokenStream {
    quote!(#[must_use = "this status may be an error; `.result()` makes it a `Result`"])
}

/// Documentation for a field or an associated item.
pub fn doc_attributes(markdown: &str) -> TokenStream {
    let lines = markdown
        .lines()
        .map(|line| if line.is_empty() { String::new() } else { format!(" {line}") });
    quote!(#(#[doc = #lines])*)
}

/// Prints items, with `markdown` as the first one's documentation. Documentation is most of the
/// output, so for speed it bypasses `syn`.
pub fn print(markdown: &str, items: TokenStream) -> Result<String> {
    let file = syn::parse2::<syn::File>(items)
        .context("the generated Rust does not parse; please report this bug in codegen")?;
    let mut text = start_item(markdown);
    layout::compact(&mut text, &prettyplease::unparse(&file));
    Ok(text)
}

/// An item's doc comment, in a string with spare capacity for its code.
pub fn start_item(markdown: &str) -> String {
    let mut text = String::with_capacity(markdown.len() * 9 / 8 + 512);
    push_docs(&mut text, "", markdown);
    text
}

pub fn push_docs(text: &mut String, margin: &str, markdown: &str) {
    for line in markdown.lines() {
        text.extend([margin, if line.is_empty() { "///" } else { "/// " }, line, "\n"]);
    }
}

/// The lines of the attributes, to go before an item that is written as text.
pub fn attributes(attributes: &TokenStream) -> Result<String> {
    if attributes.is_empty() {
        return Ok(String::new());
    }
    Ok(print("", quote!(#attributes mod item;))?.replace("mod item;\n", ""))
}
