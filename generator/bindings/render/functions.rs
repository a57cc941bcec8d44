//! The raw functions, and the statics that hold their addresses.
//!
//! They are most of a crate and all have one form, so they are written as text, without `syn`.

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;

use super::{adjustments, layout, rust};
use crate::bindings::lower::{RustFunction, Symbol};
use crate::compat::{Effect, LibraryVersion, SymbolRule, VersionBound};
use crate::model::Type;
use crate::rust::names::{RustNames, identifier};

/// The body's macro names `symbols`, which each module binds to the statics of its own mode.
pub fn raw(
    names: &RustNames,
    name: &str,
    function: &RustFunction,
    docs: &str,
    attributes: &TokenStream,
) -> Result<String> {
    let (name, signature) = (names.of(name), &*function.signature);
    let mut text = rust::start_item(docs) + &rust::attributes(attributes)?;
    text += if function.deprecated { "#[deprecated]\n#[inline]\n" } else { "#[inline]\n" };
    if signature.variadic {
        // Rust can call a variadic function but not forward to one.
        let pointer = rust::function_pointer(names, signature);
        let head = format!("pub fn {name}() -> Result<{pointer}, Error>");
        return Ok(format!("{text}{head} {{\n    address!({name})\n}}\n"));
    }

    let declared = match &signature.returns {
        Type::Void => "()".to_owned(),
        returns => rust::type_text(names, returns),
    };
    let (returns, forward) = match function.returns_status {
        true => (format!(") -> {declared} {{"), "    forward!("),
        false => (format!(") -> Result<{declared}, Error> {{"), "    try_forward!("),
    };
    let comma = if signature.params.is_empty() { "" } else { "," };
    let params = rust::parameters(names, signature) + comma;
    layout::list(&mut text, &format!("pub unsafe fn {name}("), &params, &returns);
    text += &adjustments::statements(name, function);
    let arguments = Vec::from_iter(signature.params.iter().map(|it| identifier(&it.name)));
    layout::list(&mut text, forward, &format!("{name}({})", arguments.join(", ")), "    )");
    Ok(text + "}\n")
}

/// Lets a search for the symbol find the function.
pub fn alias(symbol: Option<&str>) -> TokenStream {
    symbol.map(|symbol| quote!(#[doc(alias = #symbol)])).unwrap_or_default()
}

pub fn symbol(
    names: &RustNames,
    name: &str,
    function: &RustFunction,
    cfg: &TokenStream,
) -> Result<String> {
    let Symbol { name: symbol, since, rules, ids, .. } = &function.symbol;
    let mut arguments = match names.of(name) {
        name if name == symbol => format!("{name}, \"{since}\""),
        name => format!("{name} = {symbol:?}, \"{since}\""),
    };
    arguments.extend(rules.iter().map(|SymbolRule { effect, versions }| {
        let span = format!("{:?}, {:?}", numbers(versions.start), numbers(versions.end));
        match effect {
            Effect::Resized => format!(", resized({span})"),
            Effect::Changed => format!(", changed({span})"),
            Effect::Fallback(other) => format!(", instead({span}, {other:?})"),
            Effect::FallbackWithoutVersion(other) => format!(", instead_untold({span}, {other:?})"),
            Effect::ResizedBuild { version_function, fallback } => {
                let fallback = fallback.as_deref().unwrap_or_default();
                format!(", resized_build({span}, {version_function:?}, {fallback:?})")
            }
        }
    }));
    for ids in ids {
        arguments.extend(ids.tables.iter().map(|table| {
            let (from, before) = (numbers(table.versions.start), numbers(table.versions.end));
            let numbering = adjustments::numbering(&ids.pattern, table);
            format!(", renumbered({from:?}, {before:?}, {numbering})")
        }));
    }
    let mut text = rust::attributes(cfg)?;
    layout::list(&mut text, "symbol!(", &arguments, ");");
    Ok(text)
}

fn numbers(place: VersionBound) -> Vec<u16> {
    match place {
        VersionBound::Oldest | VersionBound::Newest => vec![],
        VersionBound::At(major, None) => vec![major],
        VersionBound::At(major, Some(LibraryVersion::Cuda(it))) => vec![major, it.minor],
        VersionBound::At(major, Some(LibraryVersion::Own(it))) => {
            vec![major, it.major, it.minor, it.patch]
        }
        VersionBound::Build(it) => vec![it.major, it.minor, it.patch],
    }
}
