//! A struct constant is all zeros, and then an assignment for each number that is not.
//!
//! Unlike a struct expression, that defines every byte of a union, and names no type of a member,
//! which another library may own.

use super::view::View;
use super::{Assignment, Literal, Place, constants, records};
use crate::model::{Item, Part, Scalar, Step, Type, Value};

/// `None` if the type has no such part, or it cannot hold the value.
pub fn assignment<'a>(mut view: View<'a>, mut ty: &'a Type, part: &Part) -> Option<Assignment> {
    let (mut place, mut bits) = (Vec::new(), None);
    for step in &part.path {
        let resolved = view.resolve(ty);
        view = resolved.as_ref().map_or(view, |it| it.view);
        match (step, ty, resolved.as_ref().map(|it| it.item)) {
            (Step::Index(at), Type::Array(element, length), _)
            | (Step::Index(at), _, Some(Item::Typedef(Type::Array(element, length))))
                if at < length =>
            {
                place.push(Place::Index(*at));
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
                place.push(Place::Field(member.clone()));
                ty = &field.ty;
            }
            _ => return None,
        }
    }
    let mut value = match (bits, &part.value) {
        (Some((_, width)), Value::Int(value)) => {
            let value = constants::wrap(*value, Scalar::U64, view.target.os());
            Literal::Plain(Value::Int(value & ((1 << width.min(64)) - 1)))
        }
        (Some(_), _) => return None,
        (None, value) => constants::literal(view, ty, value)?,
    };
    while let Literal::Newtype(_, inner) = value {
        place.push(Place::Inner);
        value = *inner;
    }
    Some(Assignment { place, bits, value })
}
