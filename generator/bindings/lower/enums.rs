//! Enums become open newtypes; their counters become constants of the module.

use anyhow::{Result, bail, ensure};

use super::view::View;
use super::{ConstValue, EnumKind, EnumValue, RustEnum, RustEq, Shape};
use crate::model::{self, Item, PerTarget, Scalar, Target, Type, Value};

/// Without its values, which span all targets: see [`values`].
pub fn shape(view: View, name: &str, enumeration: &model::Enum) -> Result<Shape> {
    let kind = if view.annotations.status_type() == Some(name) {
        let codes = loader_codes(enumeration.size);
        if let Some(code) = enumeration.enumerators.iter().find(|it| codes.contains(&it.value)) {
            bail!(
                "`{}` has a value that the bindings need to say that the library is out of reach; remove [status] from annotations/{}.toml",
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
    let has_warnings = status.is_some_and(|it| it.ty == name && it.positive_warnings);
    ensure!(
        !has_warnings || enumeration.enumerators.iter().any(|it| it.value < 0),
        "`{name}` has no code below zero, so no call could fail; remove `positive_warnings` from annotations/{}.toml",
        view.api.library
    );
    let (repr, (values, rust_names)) = (repr(view, name, enumeration), Default::default());
    Ok(Shape::Enum(RustEnum { repr, kind, has_warnings, values, rust_names }))
}

/// What support/status.rs puts in a status of so many bytes.
fn loader_codes(size: u64) -> std::ops::RangeInclusive<i128> {
    match size {
        1 => 0x7C..=0x7E,
        2 => 0x7FFC..=0x7FFE,
        _ => 0x7FFF_FF01..=0x7FFF_FF03,
    }
}

/// Signed only if some target has a negative value, so that `.0` has one type everywhere.
pub fn repr(view: View, name: &str, enumeration: &model::Enum) -> Scalar {
    let has_negative = |item: &Item| {
        let Item::Enum(other) = item else { return false };
        other.size == enumeration.size && other.enumerators.iter().any(|it| it.value < 0)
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

/// The enumerators, counters included, on each target that the module is compiled for.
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

/// The constant that stands for a counter of the enum `name`.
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
