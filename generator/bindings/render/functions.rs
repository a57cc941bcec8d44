//! Prints the raw functions, and the statics that cache their addresses.
//!
//! These make up most of the crate and all have the same form, so for speed they are written as
//! text, without `syn`.

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;

use super::{adjustments, layout, rust};
use crate::bindings::lower::{RustFunction, Symbol};
use crate::compat::{Effect, LibraryVersion, SymbolRule, VersionBound};
use crate::model::Type;
use crate::rust::names::{RustNames, identifier};

/// Prints a raw function. The macro in its body looks up the address in `symbols`. A `per_thread`
/// submodule imports the per-thread statics under that name, so the same body works there.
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
    let arguments = Vec::from_iter(signature.params.iter().map(|param| identifier(&param.name)));
    layout::list(&mut text, forward, &format!("{name}({})", arguments.join(", ")), "    )");
    Ok(text + "}\n")
}

/// A `doc(alias)`, so that searching the documentation for the symbol finds the function.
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
            Effect::FallbackWithoutVersion(other) => {
                format!(", instead_if_unreported({span}, {other:?})")
            }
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

/// One end of a range of versions, as the list of numbers that the `symbol!` macro takes.
pub fn numbers(bound: VersionBound) -> Vec<u16> {
    match bound {
        VersionBound::Oldest | VersionBound::Newest => vec![],
        VersionBound::At(major, None) => vec![major],
        VersionBound::At(major, Some(LibraryVersion::Cuda(cuda))) => vec![major, cuda.minor],
        VersionBound::At(major, Some(LibraryVersion::Own(own))) => {
            vec![major, own.major, own.minor, own.patch]
        }
        VersionBound::Build(build) => vec![build.major, build.minor, build.patch],
    }
}
