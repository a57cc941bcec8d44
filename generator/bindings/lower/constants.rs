//! Gives each constant its Rust type, and the literal that has that type.

use anyhow::{Context, Result};

use super::view::View;
use super::{Assignment, ConstValue, PathStep, RustEq, Shape, enums, records};
use crate::model::{Access, Constant, Item, Part, Scalar, Step, Type, Value};

pub fn shape(view: View, name: &str, constant: &Constant) -> Result<Shape> {
    let ty = match (&constant.value, annotated(view, name), &constant.ty) {
        (Value::Text(_), ..) => {
            return Ok(Shape::Constant {
                ty: None,
                value: ConstValue::Plain(constant.value.clone()),
            });
        }
        (Value::Parts(all), _, ty) => {
            let is_record =
                |ty: &&Type| view.resolve(ty).is_some_and(|it| matches!(it.item, Item::Record(_)));
            let shape = ty.as_ref().filter(is_record).and_then(|ty| {
                let each = all.iter().map(|part| assignment(view, ty, part));
                let value = ConstValue::Record(each.collect::<Option<_>>()?);
                Some(Shape::Constant { ty: Some(RustEq(ty.clone())), value })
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
    Ok(Shape::Constant { ty: Some(RustEq(ty)), value })
}

/// A type that this release lacks is passed over.
fn annotated(view: View, name: &str) -> Option<Type> {
    let ty = view.annotations.constant_type(name)?;
    match Scalar::from_rust_name(ty) {
        Some(scalar) => Some(Type::Scalar(scalar)),
        None => view.item(ty).map(|_| Type::named(ty)),
    }
}

fn literal(view: View, ty: &Type, value: &Value) -> Option<ConstValue> {
    let int = |scalar| match *value {
        Value::Int(value) => Some(view.cast(value, scalar)),
        _ => None,
    };
    let address = |access| Some(ConstValue::Address(access, int(Scalar::U64)? as u64));
    match ty {
        Type::Scalar(Scalar::Float | Scalar::Double) => Some(ConstValue::Plain(match *value {
            Value::Int(whole) => Value::Float(whole as f64),
            _ => value.clone(),
        })),
        Type::Scalar(Scalar::Bool) => Some(ConstValue::Bool(int(Scalar::U8)? != 0)),
        Type::Scalar(Scalar::Char) if int(Scalar::U8)? > 127 => {
            Some(ConstValue::Char(int(Scalar::U8)? as u8))
        }
        Type::Scalar(scalar) => Some(ConstValue::Plain(Value::Int(int(*scalar)?))),
        Type::Pointer(access, _) => address(*access),
        Type::Named(name) => {
            let resolved = view.resolve(ty)?;
            let inner = match (resolved.item, resolved.view.handle_inner(resolved.name)) {
                (_, Some(inner)) => literal(resolved.view, inner, value)?,
                (Item::Handle { .. }, _) => address(Access::Mut)?,
                (Item::Enum(it), _) => ConstValue::Plain(Value::Int(int(enums::repr(
                    resolved.view,
                    resolved.name,
                    it,
                ))?)),
                (Item::Typedef(plain), _) => return literal(resolved.view, plain, value),
                _ => return None,
            };
            Some(ConstValue::Newtype(name.clone(), Box::new(inner)))
        }
        Type::Void | Type::Array(..) | Type::Callback(_) => None,
    }
}

/// `None` if the type has no such part, or it cannot hold the value.
fn assignment<'a>(mut view: View<'a>, mut ty: &'a Type, part: &Part) -> Option<Assignment> {
    let (mut place, mut bits) = (Vec::new(), None);
    for step in &part.path {
        let resolved = view.resolve(ty);
        view = resolved.as_ref().map_or(view, |it| it.view);
        match (step, ty, resolved.as_ref().map(|it| it.item)) {
            (Step::Index(at), Type::Array(element, length), _)
            | (Step::Index(at), _, Some(Item::Typedef(Type::Array(element, length))))
                if at < length =>
            {
                place.push(PathStep::Index(*at));
                ty = element;
            }
            (Step::Field(name), _, Some(Item::Record(record))) => {
                let shape = records::shape(view, resolved?.name, record).ok()?;
                let field = record.fields.iter().find(|it| it.name == *name)?;
                let member = match shape.bit_fields.iter().find(|it| it.declared == *name) {
                    Some(it) => {
                        bits = Some((it.start, it.width));
                        &it.storage
                    }
                    None => {
                        &shape.fields.iter().find(|it| it.declared.as_ref() == Some(name))?.name
                    }
                };
                place.push(PathStep::Field(member.clone()));
                ty = &field.ty;
            }
            _ => return None,
        }
    }
    let mut value = match (bits, &part.value) {
        (Some((_, width)), Value::Int(value)) => {
            let value = view.cast(*value, Scalar::U64);
            ConstValue::Plain(Value::Int(value & ((1 << width.min(64)) - 1)))
        }
        (Some(_), _) => return None,
        (None, value) => literal(view, ty, value)?,
    };
    while let ConstValue::Newtype(_, inner) = value {
        place.push(PathStep::Inner);
        value = *inner;
    }
    Some(Assignment { place, bits, value })
}
