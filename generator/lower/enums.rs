//! Enums become open newtypes; their counters become constants of the module.

use super::resolve::Scope;
use super::{EnumKind, EnumValue, Literal, Same, Shape};
use crate::model::{Enum, Item, PerTarget, Scalar, Target, Type, Value};

pub fn shape(scope: Scope, name: &str, enumeration: &Enum) -> Shape {
    let kind = if scope.annotations.status_type() == Some(name) {
        EnumKind::Status
    } else if scope.annotations.is_flags(name) {
        EnumKind::Flags
    } else {
        EnumKind::Plain
    };
    Shape::Enum { repr: repr(scope, name, enumeration), kind }
}

/// Signed only if some target has a negative value, so that `.0` has one type everywhere.
pub fn repr(scope: Scope, name: &str, enumeration: &Enum) -> Scalar {
    let has_negative = |item: &Item| matches!(item, Item::Enum(it) if it.size == enumeration.size && it.enumerators.iter().any(|e| e.value < 0));
    let signed =
        scope.api.items.get(name).is_some_and(|variants| variants.values().any(has_negative));
    match (enumeration.size, signed) {
        (1, false) => Scalar::U8,
        (1, true) => Scalar::I8,
        (2, false) => Scalar::U16,
        (2, true) => Scalar::I16,
        (8, false) => Scalar::U64,
        (8, true) => Scalar::I64,
        (_, false) => Scalar::U32,
        (_, true) => Scalar::I32,
    }
}

/// Adds one target's enumerators to `values`, and returns the counters instead.
pub fn add_values<'a>(
    scope: Scope,
    name: &str,
    enumeration: &'a Enum,
    compiled: Target,
    values: &mut Vec<EnumValue>,
) -> Vec<(&'a str, Shape)> {
    let repr = repr(scope, name, enumeration);
    let mut counters = Vec::new();
    let known: std::collections::HashMap<String, usize> =
        values.iter().enumerate().map(|(at, value)| (value.name.clone(), at)).collect();
    for enumerator in &enumeration.enumerators {
        let value = super::constants::wrap(enumerator.value, repr, scope.target.os());
        if scope.annotations.counters.contains_key(&enumerator.name) {
            let value =
                Literal::Newtype(name.to_owned(), Box::new(Literal::Plain(Value::Int(value))));
            counters.push((
                enumerator.name.as_str(),
                Shape::Constant { ty: Some(Same(Type::named(name))), value },
            ));
            continue;
        }
        let at = known.get(&enumerator.name).copied().unwrap_or_else(|| {
            values.push(EnumValue {
                name: enumerator.name.clone(),
                value: PerTarget::default(),
                added: None,
            });
            values.len() - 1
        });
        values[at].value.insert(compiled.into(), value);
    }
    counters
}
