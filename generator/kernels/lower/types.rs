//! Builds the Rust form of each struct, union, enum and constant. Every bit pattern is a valid
//! value of the generated types, since a kernel may write anything.

use super::comments;
use super::ir::{self, Defined, Member, Shape};
use super::merge::Merged;
use super::spelling::SourceNames;
use crate::kernels::model::{DefinedBy, Definition, NamedConstant};
use crate::model::{Constant, Item, Record, RecordKind, Scalar, Type, Value};
use crate::rust::layout::{Layout, Repr};
use crate::rust::names::NameAllocator;

pub fn define(
    key: &str,
    definition: &Definition,
    merged: &Merged,
    names: SourceNames,
) -> Option<Defined> {
    let extent = merged.scope().of(&Type::named(key)).extent()?;
    let doc = |member: &str| comments::markdown(definition.comments.get(member));
    let mut defined = Defined {
        doc: doc("").unwrap_or_else(|| match definition.origin {
            DefinedBy::Nameless => format!("The type of `{key}`."),
            DefinedBy::Toolkit => format!("CUDA's `{key}`."),
            _ => format!("`{key}` in the source."),
        }),
        name: names.of(key).to_owned(),
        shape: Shape::Newtype,
        repr: "transparent".to_owned(),
        size: extent.size,
        align: extent.align,
        inner: definition.newtype_of().map(|ty| names.stored(&ty)).unwrap_or_default(),
        members: Vec::new(),
        derives_default: true,
        is_plain_data: !names.has_raw_pointers()
            || !merged.contents(&Type::named(key)).iter().any(|it| matches!(it, Type::Pointer(..))),
    };
    let member = |speller: &NameAllocator, name: &str, text: String| Member {
        doc: doc(name).unwrap_or_default(),
        name: speller.rust_names.of(name).to_owned(),
        text,
        ..Member::default()
    };
    match &definition.item {
        Item::Enum(enumeration) => {
            let speller =
                NameAllocator::with(enumeration.enumerators.iter().map(|it| &*it.name), &[]);
            let values = enumeration.enumerators.iter();
            defined.members =
                values.map(|it| member(&speller, &it.name, it.value.to_string())).collect();
        }
        Item::Record(record) if defined.inner.is_empty() => {
            let speller = NameAllocator::with(record.fields.iter().map(|it| &*it.name), &[]);
            let fields = record.fields.iter();
            let fields =
                fields.map(|it| member(&speller, &it.name, names.stored(&it.ty))).collect();
            match record.kind {
                RecordKind::Struct => structure(&mut defined, record, fields, speller, merged)?,
                RecordKind::Union => union(&mut defined, fields, speller),
            }
        }
        _ => {}
    }
    Some(defined)
}

fn structure(
    defined: &mut Defined,
    record: &Record,
    members: Vec<Member>,
    mut speller: NameAllocator,
    merged: &Merged,
) -> Option<()> {
    defined.shape = Shape::Struct;
    defined.repr = match Layout::of(record, merged.scope())?.repr {
        Repr::Natural => "C".to_owned(),
        Repr::Align(bytes) => format!("C, align({bytes})"),
        Repr::Packed(bytes) => format!("C, packed({bytes})"),
    };
    defined.derives_default = !record.fields.iter().any(|it| has_long_array(&it.ty));
    let mut padding = |start: u64, end: u64| {
        (start < end).then(|| Member {
            name: speller.fresh(&format!("_pad{start}"), |_| false),
            text: format!("Padding<{}>", end - start),
            is_padding: true,
            ..Member::default()
        })
    };
    let mut end = 0;
    for (field, member) in record.fields.iter().zip(members) {
        defined.members.extend(padding(end, field.offset).into_iter().chain([member]));
        end = field.offset + merged.scope().of(&field.ty).extent()?.size;
    }
    defined.members.extend(padding(end, record.size));
    Some(())
}

/// Stores a C++ union as an integer array with accessors. A Rust `union` would leave the bytes
/// beyond a small member uninitialised.
fn union(defined: &mut Defined, mut members: Vec<Member>, mut speller: NameAllocator) {
    let word = defined.align.min(16);
    defined.shape = Shape::Union;
    defined.inner = format!("[u{}; {}]", 8 * word, defined.size / word);
    defined.derives_default = defined.size / word <= 32;
    defined.repr =
        if word < defined.align { format!("C, align({})", defined.align) } else { "C".into() };
    members
        .iter_mut()
        .for_each(|it| it.setter = speller.fresh(&format!("set_{}", it.name), |_| false));
    defined.members = members;
}

fn has_long_array(ty: &Type) -> bool {
    matches!(ty, Type::Array(element, length) if *length > 32 || has_long_array(element))
}

pub fn constant(
    (named, constant): &(&NamedConstant, &Constant),
    names: SourceNames,
) -> ir::Constant {
    let ty = constant.ty.clone().unwrap_or(Type::Scalar(Scalar::I32));
    let value = match (&constant.value, &ty) {
        (Value::Int(value), Type::Scalar(Scalar::Bool)) => (*value != 0).to_string(),
        (Value::Int(value), Type::Named(key)) => {
            format!("{}({value})", names.of(key))
        }
        _ => number(constant),
    };
    ir::Constant {
        doc: comments::markdown(named.comment.as_ref())
            .unwrap_or_else(|| format!("`{}` in the source.", named.expression)),
        name: names.of_constant(&named.expression).to_owned(),
        ty: names.passed(&ty),
        value,
    }
}

/// The constant as a number literal that means the same in Rust and in C++.
pub fn number(constant: &Constant) -> String {
    match (&constant.value, &constant.ty) {
        (Value::Float(value), Some(Type::Scalar(Scalar::Float))) => format!("{:?}", *value as f32),
        (Value::Float(value), _) => format!("{value:?}"),
        (Value::Int(value), _) => value.to_string(),
        _ => String::new(),
    }
}
