//! Chooses the Rust type of each constant, and converts its value to that type.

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
            let is_record = |ty: &&Type| {
                view.resolve(ty).is_some_and(|resolved| matches!(resolved.item, Item::Record(_)))
            };
            let shape = ty.as_ref().filter(is_record).and_then(|ty| {
                let each = all.iter().map(|part| assignment(view, ty, part));
                let value = ConstValue::Record(each.collect::<Option<_>>()?);
                Some(Shape::Constant { ty: Some(RustEq(ty.clone())), value })
            });
            return shape.context(
                "the constant's value does not match its type; regenerate the snapshot with \
                 `codegen --all --refresh`",
            );
        }
        (_, Some(ty), _) => ty,
        (_, _, Some(ty)) => ty.clone(),
        // Constants without a type are mostly passed as flags, and flag parameters are unsigned.
        (Value::Int(0..), ..) => Type::Scalar(Scalar::UInt),
        _ => Type::Scalar(Scalar::Int),
    };
    let value = literal(view, &ty, &constant.value).with_context(|| {
        format!(
            "`{ty}` cannot hold the constant's value; check `constant_types` in the annotations"
        )
    })?;
    Ok(Shape::Constant { ty: Some(RustEq(ty)), value })
}

/// The type that `constant_types` in the annotations gives the constant. `None` if this release
/// does not declare that type.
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
            let inner =
                match (resolved.item, resolved.view.handle_inner(resolved.name)) {
                    (_, Some(inner)) => literal(resolved.view, inner, value)?,
                    (Item::Handle { .. }, _) => address(Access::Mut)?,
                    (Item::Enum(enumeration), _) => ConstValue::Plain(Value::Int(int(
                        enums::repr(resolved.view, resolved.name, enumeration),
                    )?)),
                    (Item::Typedef(plain), _) => return literal(resolved.view, plain, value),
                    _ => return None,
                };
            Some(ConstValue::Newtype(name.clone(), Box::new(inner)))
        }
        Type::Void | Type::Array(..) | Type::Callback(_) => None,
    }
}

/// Converts one nonzero member of a struct constant. Returns `None` if the type has no such member,
/// or the member cannot hold the value.
///
/// A struct constant is printed as zeros followed by assignments. Unlike a struct literal, this
/// initializes every byte of a union, and never names a member's type, which may belong to another
/// library.
fn assignment<'a>(mut view: View<'a>, mut ty: &'a Type, part: &Part) -> Option<Assignment> {
    let (mut place, mut bits) = (Vec::new(), None);
    for step in &part.path {
        let resolved = view.resolve(ty);
        view = resolved.as_ref().map_or(view, |resolved| resolved.view);
        match (step, ty, resolved.as_ref().map(|resolved| resolved.item)) {
            (Step::Index(at), Type::Array(element, length), _)
            | (Step::Index(at), _, Some(Item::Typedef(Type::Array(element, length))))
                if at < length =>
            {
                place.push(PathStep::Index(*at));
                ty = element;
            }
            (Step::Field(name), _, Some(Item::Record(record))) => {
                let shape = records::shape(view, resolved?.name, record).ok()?;
                let field = record.fields.iter().find(|field| field.name == *name)?;
                let bit_field = shape.bit_fields.iter().find(|field| field.declared == *name);
                let plain = shape.fields.iter().find(|field| field.declared.as_ref() == Some(name));
                bits = bit_field.map(|field| (field.start, field.width));
                let member =
                    bit_field.map(|field| &field.storage).or(plain.map(|field| &field.name))?;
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
