//! Finds the macros and variables whose values are structs, and the type of each.
//!
//! libclang evaluates only numbers, so `struct_values` reads their values afterwards.

use std::collections::HashSet;

use clang::{Entity, EntityKind, EvaluationResult, PrintingPolicyFlag, TypeKind};

use super::macro_text::outside_quotes;
use super::names::written_name;
use super::probes::BUILD_DEPENDENT;
use super::reader::HeaderReader;
use super::struct_values::Initializer;
use super::types::TypeSite;
use crate::clang::skip::{OrSkip, or_skip, skip};
use crate::model::{Constant, Item, Value};

const NO_TYPE: &str = "initializer that does not tell its type; name it under `constant_types`";

impl<'tu> HeaderReader<'_, 'tu> {
    pub fn struct_variable(&mut self, name: &str, variable: Entity<'tu>) -> OrSkip<Item> {
        let printer = variable.get_pretty_printer();
        let printed = printer.set_flag(PrintingPolicyFlag::PolishForDeclaration, true).print();
        let Some((_, text)) = printed.split_once(&format!("{name} = ")) else {
            return skip("it has no initializer");
        };
        let ty = or_skip(variable.get_type())?;
        let ty = self.convert(ty, TypeSite::new(variable, &format!("{name}_inner")))?;
        let (c_type, text) = (format!("__typeof__({name})"), text.to_owned());
        Ok(self.defer_value(name, Initializer { ty, c_type, text, is_inferred: false }))
    }

    /// `None` unless the macro is a list in braces, a compound literal, or a struct variable.
    pub fn struct_macro(
        &mut self,
        name: &str,
        expansion: Option<Entity<'tu>>,
        declarations: &[Entity<'tu>],
    ) -> Option<OrSkip<Item>> {
        if let Some(variable) = self.named_initializer(name) {
            return Some(Ok(self.defer_value(name, variable)));
        }
        let EvaluationResult::String(text) = expansion?.evaluate()? else { return None };
        let text = text.into_string().ok()?;
        if text.contains(BUILD_DEPENDENT) {
            return Some(skip(BUILD_DEPENDENT));
        }
        let code = outside_quotes(&text).filter(|code| !code.contains(';'))?;
        let (cast, list) = code.trim_end_matches([')', ' ']).strip_suffix('}')?.split_once('{')?;
        let find = |type_name: &str| self.find_record(type_name, declarations);
        let (found, is_inferred) = if !cast.is_empty() {
            let cast = cast.strip_prefix('(')?.trim_end().strip_suffix(')')?;
            let found = find(cast.trim_start_matches(['(', ' ']));
            (found.ok_or("compound literal that is no struct or union"), false)
        } else if let Some(found) = self.job.annotations.constant_type(name).and_then(find) {
            (Ok(found), false)
        } else {
            (infer_from_sizeof(list, find).ok_or(NO_TYPE), true)
        };
        Some(found.or_else(skip).and_then(|declaration| {
            let ty = or_skip(declaration.get_type())?;
            let c_type = ty.get_display_name();
            let ty = self.convert(ty, TypeSite::new(declaration, &format!("{name}_inner")))?;
            Ok(self.defer_value(name, Initializer { ty, c_type, text, is_inferred }))
        }))
    }

    fn defer_value(&mut self, name: &str, initializer: Initializer) -> Item {
        let ty = Some(initializer.ty.clone());
        self.parsed.initializers.insert(name.to_owned(), initializer);
        Item::Constant(Constant { ty, value: Value::Parts(Vec::new()) })
    }

    /// The initializer of the struct variable that the macro expands to. `None` if the macro
    /// expands to anything else.
    fn named_initializer(&self, name: &str) -> Option<Initializer> {
        let macros = &self.survey.macros;
        let next = |name: &&str| {
            let definition = macros.get(*name).filter(|definition| !definition.function_like)?;
            Some(definition.body.trim_matches(['(', ')', ' ']))
        };
        let last = std::iter::successors(next(&name), next).take(macros.len()).last()?;
        self.parsed.initializers.get(last).filter(|_| !macros.contains_key(last)).cloned()
    }

    /// Finds a struct or union by its C type name, or by its name in the model.
    fn find_record(&self, type_name: &str, declarations: &[Entity<'tu>]) -> Option<Entity<'tu>> {
        let words = Vec::from_iter(type_name.split_whitespace().filter(|word| *word != "const"));
        let is_written_so = |entity: &&Entity<'tu>| match (entity.get_kind(), &words[..]) {
            (EntityKind::TypedefDecl, [name])
            | (EntityKind::StructDecl, ["struct", name])
            | (EntityKind::UnionDecl, ["union", name]) => {
                entity.get_name().as_deref() == Some(name)
            }
            _ => false,
        };
        let has_name = |entity: &&Entity<'tu>| {
            matches!(entity.get_kind(), EntityKind::StructDecl | EntityKind::UnionDecl)
                && self.names.of(**entity).as_deref() == Some(type_name)
        };
        let found =
            declarations.iter().find(is_written_so).or_else(|| declarations.iter().find(has_name));
        found.copied().filter(|entity| entity.get_type().is_some_and(is_record))
    }
}

pub fn is_record(ty: clang::Type) -> bool {
    ty.get_canonical_type().get_kind() == TypeKind::Record
}

/// Infers an initializer list's type. The list must put `sizeof(T)` in the size or version field of
/// `T` itself, for exactly one `T`. A `sizeof` elsewhere proves nothing: `{ sizeof(Point), 4 }`
/// need not be a `Point`.
fn infer_from_sizeof<'tu>(
    list: &str,
    find: impl Fn(&str) -> Option<Entity<'tu>>,
) -> Option<Entity<'tu>> {
    let mut depth = 0;
    let elements = list.split(|c| {
        depth += i32::from("({[".contains(c)) - i32::from(")}]".contains(c));
        c == ',' && depth == 0
    });
    let (mut found, mut is_in_order) = (HashSet::new(), true);
    for (position, element) in elements.map(str::trim).enumerate() {
        let designated = element.strip_prefix('.').and_then(|rest| rest.split_once('='));
        is_in_order &= designated.is_none();
        for operand in element.split("sizeof").skip(1).filter(|_| !element.contains('{')) {
            let operand =
                operand.trim_start().strip_prefix('(').and_then(|rest| rest.split_once(')'));
            let Some(record) = operand.and_then(|(type_name, _)| find(type_name)) else { continue };
            let fields = record.get_type()?.get_canonical_type().get_fields()?;
            let mut fields = fields
                .iter()
                .filter(|field| !field.is_bit_field() || written_name(field).is_some());
            let field = match designated {
                Some((field, _)) => Some(field.to_owned()),
                None => fields.nth(position).filter(|_| is_in_order).and_then(Entity::get_name),
            };
            let field = field.unwrap_or_default().to_lowercase();
            if !field.contains(['.', '(']) && (field.contains("size") || field.contains("version"))
            {
                found.insert(record);
            }
        }
    }
    found.iter().next().copied().filter(|_| found.len() == 1)
}
