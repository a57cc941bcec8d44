//! Gives each constant its Rust type, and the literal that has that type.

use anyhow::{Context, Result};

use super::view::View;
use super::{Literal, Same, Shape, enums, parts};
use crate::model::{Access, Constant, Item, Os, Scalar, Type, Value};

pub fn shape(view: View, name: &str, constant: &Constant) -> Result<Shape> {
    let ty = match (&constant.value, annotated(view, name), &constant.ty) {
        (Value::Text(_), ..) => {
            return Ok(Shape::Constant { ty: None, value: Literal::Plain(constant.value.clone()) });
        }
        (Value::Parts(all), _, ty) => {
            let is_record =
                |ty: &&Type| view.resolve(ty).is_some_and(|it| matches!(it.item, Item::Record(_)));
            let shape = ty.as_ref().filter(is_record).and_then(|ty| {
                let each = all.iter().map(|part| parts::assignment(view, ty, part));
                let value = Literal::Record(each.collect::<Option<_>>()?);
                Some(Shape::Constant { ty: Some(Same(ty.clone())), value })
            });
            return shape.context("its value does not fit its type; regenerate the snapshot");
        }
        (_, Some(ty), _) => ty,
        (_, _, Some(ty)) => ty.clone(),
        // Flag parameters are unsigned.
        (Value::Int(0..), ..) => Type::Scalar(Scalar::UInt),
        _ => Type::Scalar(Scalar::Int),
    };
    let value = literal(view, &ty, &constant.value).with_context(|| {
        format!("`{ty}` cannot hold its value; check `constant_types` in the annotations")
    })?;
    Ok(Shape::Constant { ty: Some(Same(ty)), value })
}

/// A type that this release lacks is passed over.
fn annotated(view: View, name: &str) -> Option<Type> {
    let ty = view.annotations.constant_type(name)?;
    match Scalar::from_rust_name(ty) {
        Some(scalar) => Some(Type::Scalar(scalar)),
        None => view.item(ty).map(|_| Type::named(ty)),
    }
}

pub fn literal(view: View, ty: &Type, value: &Value) -> Option<Literal> {
    let int = |scalar| match *value {
        Value::Int(value) => Some(wrap(value, scalar, view.target.os())),
        _ => None,
    };
    let address = |access| Some(Literal::Address(access, int(Scalar::U64)? as u64));
    match ty {
        Type::Scalar(Scalar::Float | Scalar::Double) => Some(Literal::Plain(match *value {
            Value::Int(whole) => Value::Float(whole as f64),
            _ => value.clone(),
        })),
        Type::Scalar(Scalar::Bool) => Some(Literal::Bool(int(Scalar::U8)? != 0)),
        Type::Scalar(Scalar::Char) if int(Scalar::U8)? > 127 => {
            Some(Literal::Char(int(Scalar::U8)? as u8))
        }
        Type::Scalar(scalar) => Some(Literal::Plain(Value::Int(int(*scalar)?))),
        Type::Pointer(access, _) => address(*access),
        Type::Named(name) => {
            let resolved = view.resolve(ty)?;
            let inner = match (resolved.item, resolved.view.handle_inner(resolved.name)) {
                (_, Some(inner)) => literal(resolved.view, inner, value)?,
                (Item::Handle { .. }, _) => address(Access::Mut)?,
                (Item::Enum(it), _) => {
                    Literal::Plain(Value::Int(int(enums::repr(resolved.view, resolved.name, it))?))
                }
                (Item::Typedef(plain), _) => return literal(resolved.view, plain, value),
                _ => return None,
            };
            Some(Literal::Newtype(name.clone(), Box::new(inner)))
        }
        Type::Void | Type::Array(..) | Type::Callback(_) => None,
    }
}

/// Converts as a C cast does.
pub fn wrap(value: i128, to: Scalar, os: Os) -> i128 {
    let unused = 128 - 8 * to.size(os) as u32;
    if to.is_signed_integer() {
        (value << unused) >> unused
    } else {
        ((value as u128) << unused >> unused) as i128
    }
}
