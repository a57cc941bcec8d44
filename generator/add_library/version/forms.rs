//! Recognises the function signatures through which the loader can read a version. The loader will
//! call the function, so the whole signature must match.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use crate::add_library::names::mentions;
use crate::model::{Access, Item, Record, Scope, ScopedType, Signature, Type};
use crate::project::manifest::VersionProbe;

/// What the major and the minor version are multiplied by in a combined version number.
pub type Weights = [NonZeroU16; 2];

pub fn probe(
    scope: Scope,
    name: &str,
    signature: &Signature,
    weights: Option<Weights>,
) -> Option<VersionProbe> {
    let function = name.to_owned();
    let returns = scope.of(&signature.returns).resolve();
    let params = Vec::from_iter(signature.params.iter().map(|param| scope.of(&param.ty).resolve()));
    let writes_int = |ty| pointee(ty, Some(Access::Mut)).is_some_and(|ty| is_integer(ty, 4));
    let has_status = is_integer(returns, 4);
    let says_version = mentions(name, &["version"]);
    Some(match params[..] {
        _ if signature.variadic => return None,
        [which, out] if has_status && writes_int(out) => {
            let Item::Enum(values) = which.item()? else { return None };
            let mut numbered = values.enumerators.iter().zip(0..);
            let names = numbered
                .by_ref()
                .map_while(|(item, index)| (item.value == index).then_some(&item.name));
            are_version_parts(names).then_some(VersionProbe::Property(function))?
        }
        [a, b, c]
            if [a, b, c].into_iter().all(writes_int)
                && returns.extent().is_none_or(|extent| extent.size <= 8) =>
        {
            let names = signature.params.iter().map(|param| &param.name);
            are_version_parts(names).then_some(VersionProbe::Triple(function))?
        }
        [out] if has_status && says_version && writes_int(out) => {
            VersionProbe::Number { function, weights: weights? }
        }
        [out] if has_status => filled(function, pointee(out, Some(Access::Mut))?, weights?)?,
        [] if says_version && (is_integer(returns, 4) || is_integer(returns, 8)) => {
            VersionProbe::Returned { function, weights: weights? }
        }
        [] => {
            let record = pointee(returns, None)?;
            let Item::Record(Record { fields, .. }) = record.item()? else { return None };
            let ints = fields.iter().zip([0, 4, 8]).filter(|(field, offset)| {
                field.offset == *offset
                    && field.bits.is_none()
                    && is_integer(record.beside(&field.ty), 4)
            });
            are_version_parts(ints.map(|(field, _)| &field.name))
                .then_some(VersionProbe::Pointed(function))?
        }
        _ => return None,
    })
}

/// Recognises a struct with a `version` field. If earlier fields give the struct's type tag or size,
/// the loader must set them before the call.
fn filled(function: String, ty: ScopedType, weights: Weights) -> Option<VersionProbe> {
    let Item::Record(Record { fields, size, .. }) = ty.item()? else { return None };
    let size = u8::try_from(*size).ok()?;
    let index = fields.iter().position(|field| field.name.eq_ignore_ascii_case("version"))?;
    let normalize = |name: &str| name.to_ascii_lowercase().trim_end_matches("_t").replace('_', "");
    let own_name = normalize(ty.name()?);
    let mut preset = BTreeMap::new();
    for field in &fields[..index] {
        let kind = ty.beside(&field.ty).resolve();
        let value = match (kind.item(), kind.ty) {
            (Some(Item::Enum(tags)), _) => {
                // The tag `X_STRUCTURE_TYPE_PROPERTIES` stands for the struct `xProperties_t`.
                let is_own = |tag: &str| {
                    tag.rsplit('_').next().is_some_and(|word| own_name.ends_with(&normalize(word)))
                };
                let mut own = tags.enumerators.iter().filter(|tag| is_own(&tag.name));
                own.next().filter(|_| own.next().is_none())?.value.try_into().ok()?
            }
            (_, Type::Scalar(_)) if mentions(&field.name, &["size"]) => size.into(),
            _ => continue,
        };
        preset.insert(u8::try_from(field.offset).ok()?, value);
    }
    let version = &fields[index];
    let offset = u8::try_from(version.offset).ok()?;
    (version.bits.is_none() && is_integer(ty.beside(&version.ty), 4))
        .then_some(VersionProbe::Filled { function, offset, preset, weights })
}

/// Whether the first three names are those of a major, a minor and a patch version.
fn are_version_parts<'a>(names: impl Iterator<Item = &'a String>) -> bool {
    let words = [&["major"][..], &["minor"], &["patch", "build", "update"]];
    names.zip(words).filter(|(name, words)| mentions(name, words)).count() == 3
}

fn pointee(ty: ScopedType, access: Option<Access>) -> Option<ScopedType> {
    match ty.ty {
        Type::Pointer(actual, to) if access.is_none_or(|wanted| wanted == *actual) => {
            Some(ty.beside(to).resolve())
        }
        _ => None,
    }
}

fn is_integer(ty: ScopedType, bytes: u64) -> bool {
    let ty = ty.resolve();
    ty.is_integer() && ty.extent().is_some_and(|extent| extent.size == bytes)
}
