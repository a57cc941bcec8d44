//! Makes a key for each attribute of the enums that the functions of `typed` take.

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::paths::{Needs, Paths};
use crate::bindings::lower::{EnumValue, TypedItem, TypedKind, TypedParam};
use crate::compat::{Caller, LibraryRelease};
use crate::doxygen;
use crate::model::attribute::{Access, ValueType};
use crate::model::{Toolkit, Type};

const UNCONFIRMED: &str = "**Unconfirmed**: only the header's comment gives this type.";

/// What the functions do with one enum.
#[derive(Default)]
struct EnumUse {
    is_set: bool,
    names_types: bool,
    /// Whether some function is not told the value's size.
    lacks_size: bool,
}

/// `missing` is called with a table's name and an enumerator that the table lacks.
pub fn all<'a>(
    paths: &Paths<'a, '_>,
    toolkit: &'a Toolkit,
    functions: &[TypedItem],
    missing: &mut dyn FnMut(&'static str, &str),
) -> Result<Vec<TypedItem>> {
    let (module, mut items) = (paths.module, Vec::new());
    let annotations = paths.input.annotations_of(&module.library);
    for (name, usage) in enums(functions) {
        let found = paths.modules.resolve(module, name, module.targets).into_iter().next();
        let own = found.and_then(|found| module.definitions.get(found.name)?.enumeration());
        let enumeration =
            own.with_context(|| format!("`{name}` is not an enum of this library"))?;
        for value in enumeration.values.iter().filter(|value| value.added.is_none()) {
            let context = || format!("in the entry for `{}`", value.name);
            if !usage.names_types && annotations.attributes.contains_key(&value.name) {
                items.extend(key(paths, toolkit, name, value, &usage).with_context(context)?);
            } else if let (true, Some(ty)) =
                (usage.names_types, annotations.element_types.get(&value.name))
            {
                items.extend(element(paths, name, value, ty));
            } else {
                missing(
                    if usage.names_types { "element_types" } else { "attributes" },
                    &value.name,
                );
            }
        }
    }
    Ok(items)
}

fn enums(functions: &[TypedItem]) -> IndexMap<&str, EnumUse> {
    let mut enums = IndexMap::<_, EnumUse>::new();
    for function in functions {
        let TypedKind::Function { access, params, .. } = &function.kind else { continue };
        let is_size =
            |(_, param): &(_, _)| matches!(param, TypedParam::Size | TypedParam::SizePointer);
        for (_, param) in params {
            let (TypedParam::Key(ty) | TypedParam::ElementType(ty)) = param else { continue };
            let name = ty.name().and_then(|path| path.rsplit("::").next()).unwrap_or_default();
            let usage = enums.entry(name).or_default();
            usage.is_set |= *access == Access::Write;
            usage.names_types = matches!(param, TypedParam::ElementType(_));
            usage.lacks_size |= !params.iter().any(is_size);
        }
    }
    enums
}

fn key<'a>(
    paths: &Paths<'a, '_>,
    toolkit: &'a Toolkit,
    enumeration: &str,
    value: &EnumValue,
    usage: &EnumUse,
) -> Result<Option<TypedItem>> {
    let (catalog, module, name) = (paths.input.catalog, paths.module, &value.name);
    let annotations = catalog.annotations_of(&module.library);
    let attribute = &annotations.attributes[name];
    let own_type = attribute.type_in(module.release);
    let mut needs = Needs { targets: module.targets & value.value.targets(), releases: vec![] };
    let mut qualify = |ty: &Type| {
        let unknown = || format!("the library has no type `{ty}` in CUDA {}", module.release);
        paths.qualify(ty, &mut needs).with_context(unknown)
    };
    let enumeration = qualify(&Type::named(enumeration))?;
    let value = match own_type {
        ValueType::One(ty) => ValueType::One(qualify(ty)?),
        ValueType::Array(ty) => ValueType::Array(qualify(ty)?),
        ValueType::Text => ValueType::Text,
        ValueType::None => return Ok(None),
    };
    ensure!(
        matches!(value, ValueType::One(_)) || !usage.lacks_size,
        "an array or a text needs a function with a `size`"
    );
    let refused = match toolkit.api(&module.library).filter(|_| !attribute.has_one_type()) {
        Some(api) => Caller { catalog, own: LibraryRelease { toolkit, api } }
            .versions_where(|release| attribute.type_in(release) != own_type)
            .context("its type differs between releases that the loader cannot tell apart; give it the type `none`")?,
        None => Vec::new(),
    };
    let mut docs =
        annotations.confirmed_attributes.of(name).map_or(UNCONFIRMED.into(), doxygen::escape);
    if !refused.is_empty() {
        docs += " Other releases give it another type, and a call to their library is refused.";
    }
    let access = if usage.is_set { attribute.access } else { Some(Access::Read) };
    Ok(Some(paths.item(name, TypedKind::Key { enumeration, value, access, refused }, docs, needs)))
}

fn element(
    paths: &Paths,
    enumeration: &str,
    value: &EnumValue,
    ty: &ValueType,
) -> Option<TypedItem> {
    let ValueType::One(ty) = ty else { return None };
    let mut needs =
        Needs { targets: paths.module.targets & value.value.targets(), releases: vec![] };
    let enumeration = paths.qualify(&Type::named(enumeration), &mut needs)?;
    let kind = TypedKind::Element { enumeration, ty: paths.qualify(ty, &mut needs)? };
    Some(paths.item(&value.name, kind, String::new(), needs))
}
