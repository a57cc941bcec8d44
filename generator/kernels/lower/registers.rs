//! Finds the structs that Rust would pass to a host function in other registers than C++ does.
//!
//! A small struct travels in float or in integer registers, by the types of its fields. Our padding
//! and our unions are integers, which can change that choice.

use crate::model::{Item, RecordKind, Scalar, Scope, Type};

/// The largest struct that any host passes in registers: four doubles, on Arm.
const MAX_BYTES: u64 = 32;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Byte {
    Padding,
    FloatInUnion,
    Float,
    Integer,
}

pub fn may_differ(scope: Scope, ty: &Type) -> bool {
    let Some(extent) = scope.of(ty).extent().filter(|it| it.size <= MAX_BYTES) else {
        return false;
    };
    let mut bytes = vec![Byte::Padding; extent.size as usize];
    classify(scope, ty, false, &mut bytes);
    // x86-64 chooses a register for each eight bytes of up to sixteen. Arm looks at the whole struct.
    let mut parts = bytes.chunks(if bytes.len() <= 16 { 8 } else { bytes.len() });
    parts.any(|part| !part.contains(&Byte::Integer) && part.iter().any(|it| *it != Byte::Float))
}

/// `bytes` starts where the value does.
fn classify(scope: Scope, ty: &Type, is_in_union: bool, bytes: &mut [Byte]) {
    let size = |ty: &Type| scope.of(ty).extent().map_or(0, |it| it.size as usize);
    match (ty, ty.name().and_then(|key| scope.item(key))) {
        (Type::Array(element, length), _) => {
            for index in 0..*length as usize {
                classify(scope, element, is_in_union, &mut bytes[index * size(element)..]);
            }
        }
        // A 128-bit integer is a record without fields.
        (_, Some(Item::Record(record))) if !record.fields.is_empty() || record.size == 1 => {
            let is_in_union = is_in_union || record.kind == RecordKind::Union;
            for field in &record.fields {
                classify(scope, &field.ty, is_in_union, &mut bytes[field.offset as usize..]);
            }
        }
        _ => {
            let class = match ty {
                Type::Scalar(Scalar::Float | Scalar::Double) if is_in_union => Byte::FloatInUnion,
                Type::Scalar(Scalar::Float | Scalar::Double) => Byte::Float,
                _ => Byte::Integer,
            };
            bytes[..size(ty)].iter_mut().filter(|it| **it < class).for_each(|it| *it = class);
        }
    }
}
