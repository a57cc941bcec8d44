//! Reads macros and `static const` variables as constants.
//!
//! Each macro is written into up to three declarations, one to a line, and the lines that compile
//! tell what it is: a value, an address, a type, or another name for a function.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use anyhow::{Result, bail};
use clang::{Entity, EntityKind, EvaluationResult, StorageClass, TypeKind};

use super::reader::{Bound, INTERNAL, Reader, unbound};
use super::survey::Macro;
use super::types::{Site, known};
use super::{enums, names};
use crate::model::{Constant, Item, Scalar, Type, Value};
use crate::project::manifest::DocSource;

const PREFIX: &str = "__ctk_probe_";
const NO_VALUE: &str = "macro with no value";

pub struct Probes {
    /// The whole main file.
    pub source: String,
    pub first_line: u32,
}

impl Probes {
    pub fn new(macros: &BTreeMap<String, Macro>, includes: &str) -> Self {
        let mut source = includes.to_owned();
        for (name, definition) in
            macros.iter().filter(|(name, definition)| obstacle(name, definition).is_none())
        {
            let _ = writeln!(
                source,
                "#ifdef {name}\nstatic __auto_type {PREFIX}value_{name} = {name};"
            );
            let is_number = definition
                .body
                .trim_start_matches(['(', '-'])
                .starts_with(|c: char| c.is_ascii_digit());
            if !is_number {
                let _ = writeln!(
                    source,
                    "static unsigned long long {PREFIX}address_{name} = (unsigned long long)({name});"
                );
                let _ = writeln!(source, "typedef {name} {PREFIX}type_{name};");
            }
            let _ = writeln!(source, "#else\ntypedef int {PREFIX}undefined_{name};\n#endif");
        }
        let _ = writeln!(source, "typedef int {PREFIX}end;");
        Self { source, first_line: includes.lines().count() as u32 + 1 }
    }

    pub fn is_probe(entity: Entity) -> bool {
        // A macro that is no expression can declare anything at all.
        let file =
            entity.get_location().and_then(|location| location.get_expansion_location().file);
        file.is_some_and(|file| {
            file.get_id().1 == 0 && file.get_path().ends_with(super::unit::MAIN_FILE)
        })
    }
}

/// Why a macro is not worth probing, or would derail the probes after it.
fn obstacle(name: &str, definition: &Macro) -> Option<&'static str> {
    let body = &definition.body;
    let code: String = body.split('"').step_by(2).collect();
    let balanced = |open, close| code.matches(open).count() == code.matches(close).count();
    let is_pragma = code.to_ascii_lowercase().contains("_pragma");
    let is_fragment = !body.starts_with('\'')
        && (code.contains(['{', '}', ';']) || !balanced('(', ')') || !balanced('[', ']'));
    if names::is_internal(name) {
        Some(INTERNAL)
    } else if definition.function_like {
        Some("function-like macro")
    } else if body.is_empty() || is_pragma || is_fragment {
        Some(NO_VALUE)
    } else {
        None
    }
}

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

impl<'tu> Reader<'_, 'tu> {
    /// Defines an item for each macro, except those that name functions, which it returns.
    pub fn macros(
        &mut self,
        probed: &[Entity<'tu>],
        failed_lines: &HashSet<u32>,
    ) -> Result<BTreeMap<String, String>> {
        let compiled: HashMap<String, Entity> = probed
            .iter()
            .filter(|probe| {
                probe
                    .get_location()
                    .is_some_and(|at| !failed_lines.contains(&at.get_expansion_location().line))
            })
            .filter_map(|probe| Some((probe.get_name()?.strip_prefix(PREFIX)?.to_owned(), *probe)))
            .collect();
        if !compiled.contains_key("end") {
            bail!(
                "a macro of {} expands to unbalanced brackets; narrow the library's `headers.owns` to leave out its file",
                self.job.name
            );
        }

        let mut aliases = BTreeMap::new();
        for (name, definition) in &self.survey.macros {
            let probe = |kind: &str| compiled.get(&format!("{kind}_{name}")).copied();
            let function = probe("value").and_then(written_expression).and_then(named_function);
            if let Some(symbol) = function {
                aliases.insert(name.clone(), symbol);
                continue;
            }
            // `#define X X` only announces a declaration.
            if self.enumerators.contains_key(name)
                || self.parsed.items.contains_key(name)
                || self.functions.contains_key(name)
            {
                continue;
            }
            let item = match (obstacle(name, definition), probe("value"), probe("type")) {
                (Some(reason), ..) => unbound(reason),
                (_, Some(value), _) => {
                    self.macro_constant(value, probe("address")).map(Item::Constant)
                }
                (_, _, Some(alias)) if names_a_type(definition, alias) => self.typedef(name, alias),
                _ if probe("undefined").is_some() => unbound("macro that is undefined again"),
                _ => unbound(NO_VALUE),
            };
            if self.job.doc_source == DocSource::Header && item.is_ok() {
                let comment = self
                    .sources
                    .source(definition.start)
                    .comment(definition.start.offset..definition.end.offset);
                self.parsed.comments.extend(comment.map(|comment| (name.clone(), comment)));
            }
            self.define(name.clone(), item);
        }
        Ok(aliases)
    }

    fn macro_constant(
        &mut self,
        probe: Entity<'tu>,
        address: Option<Entity<'tu>>,
    ) -> Bound<Constant> {
        let expression = known(written_expression(probe))?;
        let ty = known(expression.get_type())?;
        match expression.get_kind() {
            EntityKind::DeclRefExpr => {
                if let Some((value, owner)) =
                    expression.get_name().and_then(|name| self.enumerators.get(&name))
                {
                    return Ok(match owner {
                        Some(owner) => {
                            Constant { ty: Some(Type::named(owner)), value: Value::Int(*value) }
                        }
                        None => enums::untyped(*value),
                    });
                }
            }
            EntityKind::StringLiteral => return text(probe, ty),
            _ => {}
        }
        let pointee = ty.get_canonical_type().get_pointee_type();
        if pointee.is_some_and(|pointee| pointee.get_result_type().is_some()) {
            return unbound("Rust has no constant function pointers to arbitrary addresses");
        }
        let value = evaluate(if pointee.is_some() { known(address)? } else { probe })?;
        let site = Site::new(probe, "");
        let ty = match expression.get_kind() {
            EntityKind::CStyleCastExpr => Some(self.convert(ty, site)?),
            EntityKind::UnaryExpr => Some(Type::Scalar(Scalar::Usize)),
            _ if ty.get_canonical_type().get_kind() == TypeKind::Int => None,
            // Versions of clang differ in which typedefs survive arithmetic.
            _ => Some(self.convert(ty.get_canonical_type(), site)?),
        };
        Ok(Constant { ty, value })
    }

    pub fn variable(&mut self, entity: Entity<'tu>) -> Bound<Item> {
        let ty = known(entity.get_type())?;
        if entity.get_storage_class() != Some(StorageClass::Static) || !ty.is_const_qualified() {
            return unbound("a variable, not a constant");
        }
        let value = evaluate(entity)?;
        Ok(Item::Constant(Constant { ty: Some(self.convert(ty, Site::new(entity, ""))?), value }))
    }
}

fn named_function(expression: Entity) -> Option<String> {
    let target =
        expression.get_reference().filter(|_| expression.get_kind() == EntityKind::DeclRefExpr)?;
    target.get_name().filter(|_| target.get_kind() == EntityKind::FunctionDecl)
}

/// A lone qualifier or attribute also compiles in a typedef, where it means `int`.
fn names_a_type(definition: &Macro, alias: Entity) -> bool {
    let is_int =
        alias.get_typedef_underlying_type().is_some_and(|ty| ty.get_kind() == TypeKind::Int);
    !is_int || definition.body.split_whitespace().any(|word| word == "int")
}

fn evaluate(variable: Entity) -> Bound<Value> {
    match variable.evaluate() {
        Some(EvaluationResult::SignedInteger(value)) => Ok(Value::Int(value.into())),
        Some(EvaluationResult::UnsignedInteger(value)) => Ok(Value::Int(value.into())),
        Some(EvaluationResult::Float(value)) => Ok(Value::Float(value)),
        _ => unbound("its value is not a number known at compile time"),
    }
}

fn text(probe: Entity, array: clang::Type) -> Bound<Constant> {
    match probe.evaluate() {
        Some(EvaluationResult::String(text))
            if array.get_sizeof() == Ok(text.as_bytes_with_nul().len()) =>
        {
            let text = text.into_string().or_else(|_| unbound("text that is not UTF-8"))?;
            Ok(Constant { ty: None, value: Value::Text(text) })
        }
        _ => unbound("text that is not a plain C string"),
    }
}
