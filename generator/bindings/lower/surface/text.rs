//! Writes types and values for the public API listing. Types that are the same in Rust, such as
//! `c_uint` and `u32`, get the same text.

use crate::bindings::lower::{Assignment, ConstValue, PathStep};
use crate::common::digest::sha256;
use crate::model::surface::{Fact, ItemProperty};
use crate::model::{Access, Signature, Type, Value};
use crate::rust::names::RustNames;

/// Text longer than this is replaced by its hash. Full signatures would double the size of the
/// public API listing.
const MAX_TEXT: usize = 32;
const DIGEST_DIGITS: usize = 12;

pub fn has(path: impl Into<String>, text: impl Into<String>) -> Fact {
    Fact { path: path.into(), property: ItemProperty::Has(text.into()) }
}

pub fn shortened(text: String) -> String {
    if text.len() <= MAX_TEXT {
        return text;
    }
    format!("#{}", &sha256(text.as_bytes())[..DIGEST_DIGITS])
}

pub fn of_type(names: &RustNames, ty: &Type) -> String {
    match ty {
        Type::Void => "c_void".to_owned(),
        Type::Scalar(scalar) => scalar.canonical().rust_name().to_owned(),
        Type::Named(name) => names.of(name).to_owned(),
        Type::Pointer(Access::Const, to) => format!("*const {}", of_type(names, to)),
        Type::Pointer(Access::Mut, to) => format!("*mut {}", of_type(names, to)),
        Type::Array(element, length) => format!("[{}; {length}]", of_type(names, element)),
        Type::Callback(signature) => format!("fn{}", of_signature(names, signature)),
    }
}

/// The names of the parameters are left out, since no caller can depend on them.
pub fn of_signature(names: &RustNames, signature: &Signature) -> String {
    let params = signature.params.iter().map(|param| of_type(names, &param.ty));
    let params = Vec::from_iter(params.chain(signature.variadic.then(|| "...".to_owned())));
    format!("({}) -> {}", params.join(", "), of_type(names, &signature.returns))
}

pub fn of_literal(literal: &ConstValue) -> String {
    match literal {
        ConstValue::Plain(Value::Int(number)) => number.to_string(),
        ConstValue::Plain(Value::Float(number)) => format!("{number:?}"),
        ConstValue::Plain(Value::Text(text)) => format!("\"{}\"", text.as_bytes().escape_ascii()),
        ConstValue::Plain(Value::Parts(_)) => unreachable!("lowering makes it a record"),
        ConstValue::Bool(value) => value.to_string(),
        ConstValue::Char(byte) => byte.to_string(),
        ConstValue::Address(_, address) => address.to_string(),
        ConstValue::Newtype(_, inner) => of_literal(inner),
        ConstValue::Record(parts) => {
            format!("{{{}}}", Vec::from_iter(parts.iter().map(of_assignment)).join(", "))
        }
    }
}

fn of_assignment(Assignment { place, bits, value }: &Assignment) -> String {
    let steps = place.iter().map(|step| match step {
        PathStep::Field(name) => format!(".{name}"),
        PathStep::Index(index) => format!("[{index}]"),
        PathStep::Inner => ".0".to_owned(),
    });
    let bits = bits.map(|(start, width)| format!(" bits {start}+{width}"));
    format!("{} = {}", String::from_iter(steps.chain(bits)), of_literal(value))
}
