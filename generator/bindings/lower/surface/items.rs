//! Lists the public API facts of one constant, type or raw function.

use super::text::{self, has, shortened};
use crate::bindings::lower::definitions::FoundDefinition;
use crate::bindings::lower::{
    BitField, EnumKind, HandleKind, RustEnum, RustFunction, RustRecord, Shape, StatusStruct,
};
use crate::model::surface::{Fact, ItemProperty};
use crate::model::{PerTarget, RecordKind, TargetSet};
use crate::rust::layout::Repr;
use crate::rust::names::RustNames;

/// `path` is the name under which a program uses the definition.
pub fn facts(path: &str, defined: &FoundDefinition, is_counter: bool) -> Vec<(TargetSet, Fact)> {
    let FoundDefinition { module, name, shape, targets, .. } = *defined;
    let names = &module.rust_names;
    let fact = |property| Fact { path: path.to_owned(), property };
    let mut facts = match shape {
        Shape::Constant { ty, value } => {
            let ty = ty.as_ref().map_or("&CStr".to_owned(), |ty| text::of_type(names, ty));
            let value = match is_counter {
                true => ItemProperty::Counter,
                false => ItemProperty::Value(shortened(text::of_literal(value))),
            };
            vec![has(path, format!("const {ty}")), fact(value)]
        }
        Shape::Enum(enumeration) => of_enum(path, enumeration),
        Shape::Handle { inner, kind } => {
            let methods = match kind {
                HandleKind::Pointer => Some("handle"),
                HandleKind::Address => Some("address"),
                HandleKind::Number => None,
            };
            let newtype = has(path, format!("newtype of {}", text::of_type(names, inner)));
            [newtype].into_iter().chain(methods.map(|methods| has(path, methods))).collect()
        }
        Shape::Opaque => vec![has(path, "opaque struct")],
        Shape::Record(record) => of_record(path, names, record),
        Shape::Alias(ty) => {
            vec![has(path, format!("type {}", shortened(text::of_type(names, ty))))]
        }
        Shape::Function(function) => {
            let deprecated = function.deprecated.then(|| fact(ItemProperty::Deprecated));
            [of_function(path, names, function)].into_iter().chain(deprecated).collect()
        }
        Shape::Reexport { .. } => unreachable!("a re-export was followed to its definition"),
    };
    if matches!(shape, Shape::Enum(_) | Shape::Handle { .. } | Shape::Opaque | Shape::Record(_)) {
        let home = [&module.release.module(), &module.library, names.of(name)].join("::");
        facts.push(fact(ItemProperty::DefinedAs(home)));
    }
    let mut facts = Vec::from_iter(facts.into_iter().map(|fact| (targets, fact)));
    if let Shape::Enum(enumeration) = shape {
        facts.extend(enum_values(path, enumeration, defined));
    }
    facts
}

fn of_enum(path: &str, enumeration: &RustEnum) -> Vec<Fact> {
    let methods = match enumeration.kind {
        EnumKind::Plain => None,
        EnumKind::Flags => Some("flags"),
        EnumKind::Status(_) if enumeration.has_warnings => Some("status with warnings"),
        EnumKind::Status(_) => Some("status"),
    };
    let newtype = has(path, format!("enum of {}", enumeration.repr.rust_name()));
    [newtype].into_iter().chain(methods.map(|methods| has(path, methods))).collect()
}

fn enum_values(
    path: &str,
    enumeration: &RustEnum,
    defined: &FoundDefinition,
) -> Vec<(TargetSet, Fact)> {
    let mut facts = Vec::new();
    for value in &enumeration.values {
        let number_on =
            |target| Some((TargetSet::from(target), value.on(target, defined.compiled_for)?));
        let numbers: PerTarget<i128> = defined.targets.into_iter().filter_map(number_on).collect();
        facts.extend(numbers.variants().map(|(targets, number)| {
            let path = format!("{path}::{}", enumeration.rust_names.of(&value.name));
            (targets, Fact { path, property: ItemProperty::Value(number.to_string()) })
        }));
    }
    facts
}

fn of_record(path: &str, names: &RustNames, record: &RustRecord) -> Vec<Fact> {
    let repr = match record.repr {
        Repr::Natural => String::new(),
        Repr::Align(bytes) => format!(" align({bytes})"),
        Repr::Packed(bytes) => format!(" packed({bytes})"),
    };
    let member = |name: &str| format!("{path}::{name}");
    let fields = record.fields.iter().map(|field| (&field.name, text::of_type(names, &field.ty)));
    let mut facts = match record.kind {
        // All fields form one fact of the API listing, because a struct literal or pattern names
        // every field, and their order and types fix the layout.
        RecordKind::Struct => {
            let fields = Vec::from_iter(fields.map(|(name, ty)| format!("{name}: {ty}")));
            let fields = shortened(format!("{{ {} }}", fields.join(", ")));
            vec![has(path, format!("struct{repr} {fields}"))]
        }
        // Each field is a separate fact, because a new field breaks nothing as long as the union
        // keeps its size, alignment, `Send` and `Sync`, which `unions.rs` lists.
        RecordKind::Union => {
            let fields =
                fields.map(|(name, ty)| has(member(name), format!("field {}", shortened(ty))));
            fields.chain([has(path, format!("union{repr}"))]).collect()
        }
    };
    for BitField { name, setter, ty, storage, start, width, .. } in &record.bit_fields {
        let (ty, end) = (text::of_type(names, ty), start + *width as usize);
        let text = format!("bit-field {ty} in {storage}[{start}..{end}], set by {setter}");
        facts.push(has(member(name), text));
    }
    if let Some(field) = record.deref.and_then(|index| record.fields.get(index)) {
        facts.push(has(path, format!("derefs to {}", field.name)));
    }
    if let Some((field, constant)) = &record.version {
        facts.push(has(member("versioned"), format!("sets {field} to {}", names.of(constant))));
    }
    if let Some(StatusStruct { code, detail, detail_when, .. }) = &record.status {
        facts.push(has(path, format!("status in {code}, and in {detail} on {detail_when}")));
    }
    facts
}

/// The function's fact includes the symbols that it calls, because an installed library that
/// exports the old symbol may not export a new one.
fn of_function(path: &str, names: &RustNames, function: &RustFunction) -> Fact {
    let result = if function.returns_status { "" } else { " in a Result" };
    let signature = text::of_signature(names, &function.signature) + result;
    let mut text = format!("fn {}", shortened(signature));
    if function.symbol.name != path {
        text += &format!(", links {:?}", function.symbol.name);
    }
    if let Some(symbol) = &function.per_thread_symbol {
        text += &format!(", per thread {:?}", symbol.name);
        text.extend(symbol.flag.iter().map(|flag| format!(" with the flag {}", flag.bits)));
    }
    has(path, text)
}
