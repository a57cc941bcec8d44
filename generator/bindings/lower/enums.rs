//! Turns each enum into a newtype that accepts any value. An enumerator that only counts the
//! others, such as a trailing `MAX`, becomes a free constant.

use anyhow::{Result, bail, ensure};

use super::view::View;
use super::{ConstValue, EnumKind, EnumValue, RustEnum, RustEq, Shape};
use crate::model::{self, Item, PerTarget, Scalar, Target, Type, Value};

/// The enum's Rust definition on one target. Its values are added later by [`values`], which looks
/// at all targets.
pub fn shape(view: View, name: &str, enumeration: &model::Enum) -> Result<Shape> {
    let kind = if view.annotations.status_type() == Some(name) {
        let codes = loader_codes(enumeration.size);
        if let Some(code) = enumeration.enumerators.iter().find(|code| codes.contains(&code.value))
        {
            bail!(
                "the value of `{}` is in the range that the bindings reserve for their own \
                 errors, such as LIBRARY_NOT_LOADED; remove [status] from annotations/{}.toml",
                code.name,
                view.api.library
            );
        }
        EnumKind::Status(Vec::new())
    } else if view.annotations.is_flags(name) {
        EnumKind::Flags
    } else {
        EnumKind::Plain
    };
    let status = view.annotations.status.as_ref();
    let has_warnings = status.is_some_and(|status| status.ty == name && status.positive_warnings);
    ensure!(
        !has_warnings || enumeration.enumerators.iter().any(|code| code.value < 0),
        "`{name}` has no code below zero, so no call could fail; remove `positive_warnings` from annotations/{}.toml",
        view.api.library
    );
    let (repr, (values, rust_names)) = (repr(view, name, enumeration), Default::default());
    Ok(Shape::Enum(RustEnum { repr, kind, has_warnings, values, rust_names }))
}

/// The range of codes that support/status.rs uses for loader errors, in a status enum of `size`
/// bytes.
fn loader_codes(size: u64) -> std::ops::RangeInclusive<i128> {
    match size {
        1 => 0x7C..=0x7E,
        2 => 0x7FFC..=0x7FFE,
        _ => 0x7FFF_FF01..=0x7FFF_FF03,
    }
}

/// The enum's integer type. It is signed if any target has a negative value, so that `.0` has the
/// same type on every target.
pub fn repr(view: View, name: &str, enumeration: &model::Enum) -> Scalar {
    let has_negative = |item: &Item| {
        let Item::Enum(other) = item else { return false };
        other.size == enumeration.size && other.enumerators.iter().any(|value| value.value < 0)
    };
    let signed =
        view.api.items.get(name).is_some_and(|variants| variants.values().any(has_negative));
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

/// All enumerators of the enum `name`, even counting ones such as `MAX`, with their values on each
/// target in `views`.
pub fn values(views: &[(Target, View)], name: &str, shapes: &PerTarget<Shape>) -> Vec<EnumValue> {
    let declared = views.first().map(|(_, view)| view.api.enum_values(name)).unwrap_or_default();
    let each = declared.into_iter().map(|(name, numbers)| {
        let numbers = views.iter().filter_map(|&(compiled, view)| {
            let Shape::Enum(RustEnum { repr, .. }) = shapes.get(compiled)? else { return None };
            Some((compiled.into(), view.cast(*numbers.get(view.target)?, *repr)))
        });
        EnumValue {
            name: name.to_owned(),
            value: numbers.collect(),
            added: None,
            docs: String::new(),
        }
    });
    each.collect()
}

/// The constant that replaces a counting enumerator, such as a trailing `MAX`, of the enum `name`.
pub fn counter(name: &str, counter: &EnumValue) -> PerTarget<Shape> {
    let constant = |number: i128| Shape::Constant {
        ty: Some(RustEq(Type::named(name))),
        value: ConstValue::Newtype(
            name.to_owned(),
            Box::new(ConstValue::Plain(Value::Int(number))),
        ),
    };
    counter.value.variants().map(|(targets, &number)| (targets, constant(number))).collect()
}
