//! Reads the user's constants: numeric macros, `constexpr` variables, and unnamed enums.

use clang::{Entity, EntityKind, EvaluationResult, PrintingPolicyFlag, TypeKind};

use super::cursors::{self, Span, words};
use super::probes::{Answers, Macro};
use super::records;
use super::types::{Reader, fixed};
use crate::clang::types::untyped;
use crate::kernels::model::NamedConstant;
use crate::model::{Constant, Scalar, Type, Value};

impl<'tu> Reader<'_, 'tu> {
    /// Returns the constants in source order.
    pub fn constants(
        &mut self,
        declarations: &[(Entity<'tu>, Span)],
        macros: &[Macro],
        answers: &Answers<'tu>,
    ) -> Vec<NamedConstant> {
        let mut found: Vec<(Option<Span>, String, _)> = Vec::new();
        for Macro { name, span, .. } in macros.iter().filter(|it| !it.name.starts_with("__")) {
            if let Some(Ok(probe)) = answers.get(&format!("macro_{name}"))
                && found.iter().all(|(_, other, _)| other != name)
            {
                found.extend(self.value(*probe).map(|it| (span.clone(), name.clone(), Ok(it))));
            }
        }
        for (entity, span) in declarations {
            match entity.get_kind() {
                EntityKind::VarDecl => {
                    let path = cursors::qualified(*entity, &entity.get_name().unwrap_or_default());
                    found.extend(self.variable(*entity).map(|it| (Some(span.clone()), path, it)));
                }
                EntityKind::EnumDecl if entity.is_anonymous() => {
                    for (child, name, value) in records::values(*entity) {
                        let Constant { ty, value } = untyped(value);
                        let scalar = if let Some(Type::Scalar(it)) = ty { it } else { Scalar::Int };
                        let constant = Constant { ty: Some(Type::Scalar(fixed(scalar))), value };
                        let path = cursors::qualified(*entity, &name);
                        found.push((Span::of(child, self.files), path, Ok(constant)));
                    }
                }
                _ => {}
            }
        }
        // A header comes before the file that includes it.
        found.sort_by_key(|it| it.0.as_ref().map(|at| (at.file == 0, at.file, at.range.start)));
        let named = found.into_iter().map(|(span, expression, constant)| NamedConstant {
            name: cursors::flattened(&expression),
            comment: span.and_then(|span| self.files.comment(&span)),
            expression,
            constant,
        });
        named.collect()
    }

    fn variable(&mut self, entity: Entity<'tu>) -> Option<Result<Constant, String>> {
        let printer = entity.get_pretty_printer();
        let printed = printer.set_flag(PrintingPolicyFlag::SuppressInitializers, true).print();
        let is_constexpr = words(&printed).any(|(_, word)| word == "constexpr");
        // The host may write to a variable in the device's memory, `const` or not.
        let is_const = entity.get_type()?.get_canonical_type().is_const_qualified()
            && !cursors::has_mark(entity, "device");
        let constant = (is_constexpr || is_const).then(|| self.value(entity))??;
        Some(match constant.value {
            Value::Float(_) if !is_constexpr => Err(
                "the CUDA compiler cannot assert the value of a `const` float; make it `constexpr`"
                    .into(),
            ),
            _ => Ok(constant),
        })
    }

    /// Evaluates the variable. Returns `None` unless it is a finite number or an enum value.
    fn value(&mut self, variable: Entity<'tu>) -> Option<Constant> {
        let ty = variable.get_type()?;
        let value = match variable.evaluate()? {
            EvaluationResult::SignedInteger(value) => Value::Int(value.into()),
            EvaluationResult::UnsignedInteger(value) => Value::Int(value.into()),
            EvaluationResult::Float(value) if value.is_finite() => Value::Float(value),
            _ => return None,
        };
        let is_enum = ty.get_canonical_type().get_kind() == TypeKind::Enum;
        let ty =
            self.convert(ty, None).ok().filter(|it| is_enum || matches!(it, Type::Scalar(_)))?;
        Some(Constant { ty: Some(ty), value })
    }
}
