//! Plans the functions of `typed`: which parameter is the key, the value and its size.

use anyhow::{Context, Result, bail, ensure};
use wildmatch::WildMatch;

use super::paths::{Needs, Paths};
use crate::bindings::lower::{RustFunction, TypedItem, TypedKind, TypedParam};
use crate::model::Type;
use crate::model::attribute::Access;
use crate::project::annotations::Annotations;
use crate::project::annotations::attributes::AttributeFunction;
use crate::rust::names::identifier;

pub fn all(paths: &Paths, annotations: &Annotations) -> Result<Vec<TypedItem>> {
    let entries = annotations.attribute_functions.iter();
    let entries = Vec::from_iter(entries.map(|(pattern, entry)| (WildMatch::new(pattern), entry)));
    let mut items = Vec::new();
    for (name, definition) in &paths.module.definitions {
        let Some((targets, function)) = definition.functions().next() else { continue };
        let Some((_, entry)) = entries.iter().find(|(pattern, _)| pattern.matches(name)) else {
            continue;
        };
        let mut needs = Needs { targets, releases: vec![definition.origin] };
        let (access, params) = plan(paths, function, entry, &mut needs)
            .with_context(|| format!("in the [attribute_functions] entry for `{name}`"))?;
        let raw = paths.module.rust_names.of(name);
        let verb = if access == Access::Read { "Reads" } else { "Sets" };
        let what = match (entry.element_type.is_some(), access) {
            (true, Access::Read) if entry.written.is_none() => "into a slice",
            (true, Access::Read) => "into a slice, and returns the number of its elements",
            (true, Access::Write) => "from a slice",
            (false, _) => "whose key gives the value's type",
        };
        let docs = format!(
            "{verb} an attribute {what}. It calls [`{}::{raw}`].\n\n# Safety\n\n\
             Each handle must be live and each pointer valid, also one that is the attribute's \
             value, for as long as the library uses it.",
            paths.module.library
        );
        let kind = TypedKind::Function { access, params, deprecated: function.deprecated };
        items.push(paths.item(raw, kind, docs, needs));
    }
    Ok(items)
}

fn plan(
    paths: &Paths,
    function: &RustFunction,
    entry: &AttributeFunction,
    needs: &mut Needs,
) -> Result<(Access, Vec<(String, TypedParam)>)> {
    let AttributeFunction { key, get, set, size, written, element_type } = entry;
    let (access, value) = match (get, set) {
        (Some(value), None) => (Access::Read, value),
        (None, Some(value)) => (Access::Write, value),
        _ => bail!("give either `get` or `set`"),
    };
    ensure!(function.returns_status, "the function returns no status; remove the entry");
    ensure!(element_type.is_none() || size.is_some(), "`element_type` needs `size`");
    let params = &function.signature.params;
    // The entry has the header's names, and the parameters have their Rust names by now.
    for name in [key, value].into_iter().chain([size, written, element_type].into_iter().flatten())
    {
        ensure!(
            params.iter().any(|param| param.name == identifier(name)),
            "it has no parameter `{name}`"
        );
    }
    let planned = params.iter().map(|param| {
        let is = |name: &String| param.name == identifier(name);
        let mut ty =
            || paths.qualify(&param.ty, needs).context("it takes a callback; remove the entry");
        let planned = match &param.ty {
            _ if is(key) && element_type.is_none() => TypedParam::Key(ty()?),
            _ if is(value) => TypedParam::Value,
            _ if element_type.iter().any(is) => TypedParam::ElementType(ty()?),
            _ if written.iter().any(is) => TypedParam::Written,
            Type::Pointer(..) if size.iter().any(is) => TypedParam::SizePointer,
            _ if size.iter().any(is) => TypedParam::Size,
            _ => TypedParam::Plain(ty()?),
        };
        Ok((param.name.clone(), planned))
    });
    Ok((access, planned.collect::<Result<_>>()?))
}
