//! Finds the constant that tells a library which version of a struct it is given.

use crate::model::{Item, RecordKind, Scope};
use crate::project::annotations::VersionedStructs;

/// The constant that belongs in the version field of the struct `name`, if it has such a field.
pub fn version_constant<'a>(
    rule: &'a VersionedStructs,
    scope: Scope,
    name: &'a str,
) -> Option<&'a str> {
    let constant =
        rule.constants.get(name).map(String::as_str).or(name.strip_suffix(&rule.suffix))?;
    let record = scope.record(name).filter(|record| record.kind == RecordKind::Struct)?;
    let has_field = record.fields.iter().any(|field| field.name == rule.field);
    (has_field && matches!(scope.item(constant), Some(Item::Constant(_)))).then_some(constant)
}
