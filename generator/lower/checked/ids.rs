//! Finds the arguments of a checked function that carry the constants of `[ids]`.

use super::plan::Planner;
use super::{Content, IdCheck, Param, Pass};
use crate::lower::{Shape, ids};
use crate::model::Type;

impl Planner<'_> {
    pub fn id_checks(&mut self, params: &[Param]) -> Vec<IdCheck> {
        let mut checks = Vec::new();
        for (pattern, entry) in &self.view.annotations.ids {
            for param in params {
                let Some((ty, is_slice, optional)) = carried(&param.pass) else { continue };
                let Some(field) = self.number_field(ty, &entry.ty, &entry.field) else { continue };
                let mut known = self.view.input.history.of(&self.module.library);
                let Some(ours) = known.find(|it| it.1.release == self.view.api.release) else {
                    continue;
                };
                let ids = ids::renumbered(self.view.input, ours, pattern);
                self.sources.extend(ids.iter().map(|it| it.name.clone()));
                let param = param.name.clone();
                checks.push(IdCheck { param, is_slice, optional, field, ids });
            }
        }
        checks.retain(|check| !check.ids.is_empty());
        checks
    }

    /// Rust's name for the field, if `ty` is that struct and the field a plain integer.
    fn number_field(&self, ty: &Type, record: &str, field: &str) -> Option<String> {
        let (view, wanted) = (self.view, Type::named(record));
        let name = view.resolve(ty)?.local_name;
        (view.resolve(&wanted)?.local_name == name).then_some(())?;
        let Shape::Record(record) = self.module.definitions.get(name)?.shapes.first()? else {
            return None;
        };
        let field = record.fields.iter().find(|it| it.declared.as_deref() == Some(field))?;
        view.integer(&field.ty).map(|_| field.name.clone())
    }
}

/// The type that the caller passes, whether as a slice, and whether it may be left out.
fn carried(pass: &Pass) -> Option<(&Type, bool, bool)> {
    match pass {
        Pass::Slice { of: Content::Elements, element, optional, .. } => {
            Some((element, true, *optional))
        }
        Pass::Reference { to, optional, .. } => Some((&to.ty, to.length.is_some(), *optional)),
        Pass::Value(ty) => Some((ty, false, false)),
        _ => None,
    }
}
