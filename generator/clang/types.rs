//! Converts clang's built-in types to the model's, in C and in CUDA C++ alike.

use clang::TypeKind;

use crate::model::{Constant, Scalar, Type, Value};

/// Strips clang's "elaborated" wrapper, as in `struct S` or `ns::T`. Versions of libclang differ in
/// which types have that wrapper.
pub fn unwrap_elaborated(ty: clang::Type) -> clang::Type {
    ty.get_elaborated_type().unwrap_or(ty)
}

pub fn standard_typedef(name: &str) -> Option<Scalar> {
    Some(match name {
        "size_t" | "uintptr_t" => Scalar::Usize,
        "ssize_t" | "ptrdiff_t" | "intptr_t" => Scalar::Isize,
        "int8_t" => Scalar::I8,
        "int16_t" => Scalar::I16,
        "int32_t" => Scalar::I32,
        "int64_t" => Scalar::I64,
        "uint8_t" => Scalar::U8,
        "uint16_t" => Scalar::U16,
        "uint32_t" => Scalar::U32,
        "uint64_t" => Scalar::U64,
        _ => return None,
    })
}

pub fn arithmetic(kind: TypeKind) -> Option<Scalar> {
    Some(match kind {
        TypeKind::Bool => Scalar::Bool,
        TypeKind::CharS | TypeKind::CharU => Scalar::Char,
        TypeKind::SChar => Scalar::SChar,
        TypeKind::UChar => Scalar::UChar,
        TypeKind::Short => Scalar::Short,
        TypeKind::UShort => Scalar::UShort,
        TypeKind::Int => Scalar::Int,
        TypeKind::UInt => Scalar::UInt,
        TypeKind::Long => Scalar::Long,
        TypeKind::ULong => Scalar::ULong,
        TypeKind::LongLong => Scalar::LongLong,
        TypeKind::ULongLong => Scalar::ULongLong,
        TypeKind::Float => Scalar::Float,
        TypeKind::Double => Scalar::Double,
        _ => return None,
    })
}

/// A constant with no declared type. It gets no type if it fits in an `int`, and otherwise the
/// first wider type that holds it.
pub fn untyped(value: i128) -> Constant {
    let wide = match value {
        _ if i32::try_from(value).is_ok() => None,
        _ if u32::try_from(value).is_ok() => Some(Scalar::UInt),
        ..0 => Some(Scalar::LongLong),
        _ => Some(Scalar::ULongLong),
    };
    Constant { ty: wide.map(Type::Scalar), value: Value::Int(value) }
}
