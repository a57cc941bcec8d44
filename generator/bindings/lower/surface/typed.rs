//! Lists the public API facts of a library's `typed` submodule and of its owned handles.

use super::text::{self, has, shortened};
use crate::bindings::lower::{Module, TypedKind, TypedParam};
use crate::model::attribute::{Access, ValueType};
use crate::model::surface::Fact;
use crate::model::{TargetSet, Type};

pub fn facts(module: &Module) -> Vec<(TargetSet, Fact)> {
    let of_type = |ty: &Type| text::of_type(&module.rust_names, ty);
    let mut facts = Vec::new();
    for item in &module.typed {
        let texts = match &item.kind {
            TypedKind::Key { enumeration, value, access, .. } => {
                let value = match value {
                    ValueType::One(ty) => of_type(ty),
                    ValueType::Array(ty) => format!("[{}]", of_type(ty)),
                    ValueType::Text | ValueType::None => "CStr".to_owned(),
                };
                let access =
                    access.map_or("", |only| if only == Access::Read { " read" } else { " write" });
                format!("key {}", shortened(format!("{} {value}{access}", of_type(enumeration))))
            }
            TypedKind::Function { params, .. } => {
                let params = params.iter().filter_map(|(_, param)| match param {
                    TypedParam::Plain(ty) | TypedParam::Key(ty) => Some(of_type(ty)),
                    TypedParam::Value => Some("value".to_owned()),
                    _ => None,
                });
                format!("fn {}", shortened(Vec::from_iter(params).join(", ")))
            }
            TypedKind::Element { ty, .. } => format!("names {}", of_type(ty)),
        };
        facts.push((item.targets, has(format!("typed::{}", item.name), texts)));
    }
    let owned = module.owned.iter();
    facts.extend(
        owned.map(|(name, &targets)| (targets, has(module.rust_names.of(name), "Destroy"))),
    );
    facts
}
