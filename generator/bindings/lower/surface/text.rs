//! Writes types and values for the list, in one form for all the ways that C has to spell them.

use crate::bindings::lower::{Assignment, Literal, Place};
use crate::common::digest::sha256;
use crate::model::surface::{Fact, ItemProperty};
use crate::model::{Access, Signature, Type, Value};
use crate::rust::names::RustNames;

/// Longer text is listed by its digest. In full, the signatures would double the size of the list.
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

pub fn of_literal(literal: &Literal) -> String {
    match literal {
        Literal::Plain(Value::Int(number)) => number.to_string(),
        Literal::Plain(Value::Float(number)) => format!("{number:?}"),
        Literal::Plain(Value::Text(text)) => format!("\"{}\"", text.as_bytes().escape_ascii()),
        Literal::Plain(Value::Parts(_)) => unreachable!("lowering makes it a record"),
        Literal::Bool(value) => value.to_string(),
        Literal::Char(byte) => byte.to_string(),
        Literal::Address(_, address) => address.to_string(),
        Literal::Newtype(_, inner) => of_literal(inner),
        Literal::Record(parts) => {
            format!("{{{}}}", Vec::from_iter(parts.iter().map(of_assignment)).join(", "))
        }
    }
}

fn of_assignment(Assignment { place, bits, value }: &Assignment) -> String {
    let steps = place.iter().map(|step| match step {
        Place::Field(name) => format!(".{name}"),
        Place::Index(index) => format!("[{index}]"),
        Place::Inner => ".0".to_owned(),
    });
    let bits = bits.map(|(start, width)| format!(" bits {start}+{width}"));
    format!("{} = {}", String::from_iter(steps.chain(bits)), of_literal(value))
}
