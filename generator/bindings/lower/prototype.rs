//! Writes a function's C prototype, for its documentation.

use crate::model::{Access, Param, Scalar, Signature, Type};

pub fn prototype(name: &str, signature: &Signature) -> String {
    declaration(&signature.returns, format!("{name}{}", parameters(signature)), false)
}

fn parameters(signature: &Signature) -> String {
    let declare = |param: &Param| declaration(&param.ty, param.name.clone(), false);
    let mut params = Vec::from_iter(signature.params.iter().map(declare));
    params.extend(signature.variadic.then(|| "...".to_owned()));
    format!("({})", if params.is_empty() { "void".to_owned() } else { params.join(", ") })
}

/// A C declarator is built from the name outward, so each layer of the type wraps `inner`, the text
/// so far.
fn declaration(ty: &Type, inner: String, is_const: bool) -> String {
    let qualifier = if is_const { "const " } else { "" };
    match ty {
        Type::Void => format!("{qualifier}void {inner}"),
        Type::Scalar(scalar) => format!("{qualifier}{} {inner}", c_name(*scalar)),
        Type::Named(name) => format!("{qualifier}{name} {inner}"),
        Type::Pointer(access, to) => {
            declaration(to, format!("*{qualifier}{inner}"), *access == Access::Const)
        }
        Type::Array(element, length) if inner.starts_with('*') => {
            declaration(element, format!("({inner})[{length}]"), is_const)
        }
        Type::Array(element, length) => {
            declaration(element, format!("{inner}[{length}]"), is_const)
        }
        Type::Callback(signature) => declaration(
            &signature.returns,
            format!("(*{qualifier}{inner}){}", parameters(signature)),
            false,
        ),
    }
}

fn c_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::Char => "char",
        Scalar::SChar => "signed char",
        Scalar::UChar => "unsigned char",
        Scalar::Short => "short",
        Scalar::UShort => "unsigned short",
        Scalar::Int => "int",
        Scalar::UInt => "unsigned int",
        Scalar::Long => "long",
        Scalar::ULong => "unsigned long",
        Scalar::LongLong => "long long",
        Scalar::ULongLong => "unsigned long long",
        Scalar::I8 => "int8_t",
        Scalar::U8 => "uint8_t",
        Scalar::I16 => "int16_t",
        Scalar::U16 => "uint16_t",
        Scalar::I32 => "int32_t",
        Scalar::U32 => "uint32_t",
        Scalar::I64 => "int64_t",
        Scalar::U64 => "uint64_t",
        Scalar::Isize => "ssize_t",
        Scalar::Usize => "size_t",
        Scalar::Float => "float",
        Scalar::Double => "double",
    }
}
