//! Reads macros and `static const` variables as constants.

use std::collections::BTreeMap;

use clang::{Entity, EntityKind, EvaluationResult, StorageClass, TypeKind};

use super::names;
use super::probes::{BUILD_DEPENDENT, NO_VALUE, ProbeResults, reason_not_to_probe};
use super::reader::HeaderReader;
use super::struct_constants::is_record;
use super::survey::MacroDefinition;
use super::types::TypeSite;
use crate::clang::skip::{OrSkip, or_skip, skip};
use crate::clang::types::untyped;
use crate::model::{Constant, Item, Scalar, Type, Value};
use crate::project::manifest::DocSource;

/// The expression that initializes a declaration, without parentheses and implicit conversions.
pub fn written_expression(declaration: Entity) -> Option<Entity> {
    let mut expression = declaration.get_children().into_iter().rfind(Entity::is_expression)?;
    while matches!(expression.get_kind(), EntityKind::ParenExpr | EntityKind::UnexposedExpr) {
        match expression.get_child(0) {
            Some(inner) if inner.is_expression() => expression = inner,
            _ => break,
        }
    }
    Some(expression)
}

impl<'tu> HeaderReader<'_, 'tu> {
    /// Defines an item for each macro. Macros that expand to a function's name are returned
    /// instead, with that function's symbol.
    pub fn macros(
        &mut self,
        results: &ProbeResults<'_, 'tu>,
        declarations: &[Entity<'tu>],
    ) -> BTreeMap<String, String> {
        let mut aliases = BTreeMap::new();
        for (name, definition) in &self.survey.macros {
            let probe = |kind: &str| results.get(kind, name);
            let function = probe("value").and_then(written_expression).and_then(named_function);
            if let Some(symbol) = function {
                aliases.insert(name.clone(), symbol);
                continue;
            }
            // `#define X X` only signals that `X` is declared, so the declaration is kept.
            if self.enumerators.contains_key(name)
                || self.parsed.items.contains_key(name)
                || self.functions.contains_key(name)
            {
                continue;
            }
            let is_unusable = probe("undefined").is_some() || names::is_internal(name);
            let record =
                (!is_unusable).then(|| self.struct_macro(name, probe("text"), declarations));
            let other =
                || match (reason_not_to_probe(name, definition), probe("value"), probe("type")) {
                    (Some(reason), ..) => skip(reason),
                    _ if results.is_build_dependent(name) => skip(BUILD_DEPENDENT),
                    (_, Some(value), _) => {
                        self.macro_constant(name, value, probe("address")).map(Item::Constant)
                    }
                    (_, _, Some(alias)) if names_a_type(definition, alias) => {
                        self.typedef(name, alias)
                    }
                    _ if probe("undefined").is_some() => skip("macro that is undefined again"),
                    _ => skip(NO_VALUE),
                };
            let item = record.flatten().unwrap_or_else(other);
            if self.job.doc_source == DocSource::Header && item.is_ok() {
                let MacroDefinition { start, end, .. } = definition;
                let comment = self.sources.source(*start).comment(start.offset..end.offset);
                self.parsed.comments.extend(comment.map(|comment| (name.clone(), comment)));
            }
            self.define(name.clone(), item);
        }
        aliases
    }

    fn macro_constant(
        &mut self,
        name: &str,
        probe: Entity<'tu>,
        address: Option<Entity<'tu>>,
    ) -> OrSkip<Constant> {
        let expression = or_skip(written_expression(probe))?;
        let ty = or_skip(expression.get_type())?;
        match expression.get_kind() {
            EntityKind::DeclRefExpr => {
                if let Some((value, owner)) =
                    expression.get_name().and_then(|name| self.enumerators.get(&name))
                {
                    return Ok(match owner {
                        Some(owner) => {
                            Constant { ty: Some(Type::named(owner)), value: Value::Int(*value) }
                        }
                        None => untyped(*value),
                    });
                }
            }
            EntityKind::StringLiteral => return text(probe, ty),
            _ => {}
        }
        let pointee = ty.get_canonical_type().get_pointee_type();
        if pointee.is_some_and(|pointee| pointee.get_result_type().is_some()) {
            return skip("Rust has no constant function pointers to arbitrary addresses");
        }
        let value = evaluate(if pointee.is_some() { or_skip(address)? } else { probe })?;
        let fallback_name = format!("{name}_inner");
        let site = TypeSite::new(probe, &fallback_name);
        let ty = match expression.get_kind() {
            EntityKind::CStyleCastExpr => Some(self.convert(ty, site)?),
            EntityKind::UnaryExpr => Some(Type::Scalar(Scalar::Usize)),
            _ if ty.get_canonical_type().get_kind() == TypeKind::Int => None,
            // The canonical type is used, because versions of clang differ in which typedefs
            // survive arithmetic.
            _ => Some(self.convert(ty.get_canonical_type(), site)?),
        };
        Ok(Constant { ty, value })
    }

    pub fn variable(&mut self, name: &str, entity: Entity<'tu>) -> OrSkip<Item> {
        let ty = or_skip(entity.get_type())?;
        // Headers that are meant for C++ leave out `static` on a `const` variable, since C++
        // implies it.
        let is_defined = entity.get_storage_class() != Some(StorageClass::Extern);
        if is_defined && is_record(ty) && ty.get_canonical_type().is_const_qualified() {
            return self.struct_variable(name, entity);
        }
        if !is_defined || !ty.is_const_qualified() {
            return skip("a variable, not a constant");
        }
        let value = evaluate(entity)?;
        let ty = self.convert(ty, TypeSite::new(entity, &format!("{name}_inner")))?;
        Ok(Item::Constant(Constant { ty: Some(ty), value }))
    }
}

fn named_function(expression: Entity) -> Option<String> {
    let target =
        expression.get_reference().filter(|_| expression.get_kind() == EntityKind::DeclRefExpr)?;
    target.get_name().filter(|_| target.get_kind() == EntityKind::FunctionDecl)
}

/// Whether the macro really expands to a type. A macro that is only a qualifier or an attribute
/// also compiles in a typedef, where the type defaults to `int`.
fn names_a_type(definition: &MacroDefinition, alias: Entity) -> bool {
    let is_int =
        alias.get_typedef_underlying_type().is_some_and(|ty| ty.get_kind() == TypeKind::Int);
    !is_int || definition.body.split_whitespace().any(|word| word == "int")
}

fn evaluate(variable: Entity) -> OrSkip<Value> {
    match variable.evaluate() {
        Some(EvaluationResult::SignedInteger(value)) => Ok(Value::Int(value.into())),
        Some(EvaluationResult::UnsignedInteger(value)) => Ok(Value::Int(value.into())),
        Some(EvaluationResult::Float(value)) => Ok(Value::Float(value)),
        _ => skip("its value is not a number known at compile time"),
    }
}

fn text(probe: Entity, array: clang::Type) -> OrSkip<Constant> {
    match probe.evaluate() {
        Some(EvaluationResult::String(text))
            if array.get_sizeof() == Ok(text.as_bytes_with_nul().len()) =>
        {
            let text = text.into_string().or_else(|_| skip("text that is not UTF-8"))?;
            if text.contains(BUILD_DEPENDENT) {
                return skip(BUILD_DEPENDENT);
            }
            Ok(Constant { ty: None, value: Value::Text(text) })
        }
        _ => skip("text that is not a plain C string"),
    }
}
