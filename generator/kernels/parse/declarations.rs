//! Chooses the functions to bind: the kernels that the source declares, that `--instantiate` names
//! or that nvcc has compiled, or else the `extern "C"` host functions.

use std::collections::HashMap;

use clang::{Entity, EntityKind, EntityVisitResult, Linkage};
use indexmap::IndexMap;

use super::cursors::{self, Span, words};
use super::functions::path;
use super::probes::{self, Answers};
use super::types::Reader;
use crate::kernels::model::{Declaration, Instance, Kind, Registered};

const AMBIGUOUS: &str = "the expression matches no kernel, or several. Give all template \
    arguments, as in `sum<float, 256>`, or an overload's parameters, as in \
    `scale(float *, int)`";

/// See [`Variant`](crate::kernels::model::Variant) for these fields.
#[derive(Default)]
pub struct Found {
    pub declarations: Vec<Declaration>,
    pub idle_templates: Vec<String>,
    pub kernel_names: Vec<String>,
    pub unresolved_instances: Vec<Option<String>>,
}

/// All the declarations of each function, since its comment may be on a prototype.
type Declared<'tu> = IndexMap<Entity<'tu>, Vec<Entity<'tu>>>;

impl<'tu> Reader<'_, 'tu> {
    pub fn kernels(
        &mut self,
        instances: &[Instance],
        registered: &[Registered],
        entities: &[(Entity<'tu>, Span)],
        answers: &Answers<'tu>,
    ) -> Found {
        let mut declared = declared(entities);
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        declared.keys().for_each(|it| *namesakes.entry(path(*it).0).or_default() += 1);
        declared.retain(|_, all| all.iter().any(|it| cursors::is_kernel(*it)));
        let pattern = |it: Entity<'tu>| it.get_template().map(|it| it.get_canonical_entity());
        let compiled = compiled_kernels(registered, answers);

        let mut found = Found::default();
        let mut chosen = Vec::new();
        for (index, instance) in instances.iter().enumerate() {
            let function = requested_kernel(answers.get(&format!("instance_{index}")));
            chosen.extend(function.iter().map(|it| (*it, Some(instance))));
            found.unresolved_instances.push(function.err());
        }
        let plain = declared.keys().filter(|it| it.get_kind() == EntityKind::FunctionDecl);
        // Thrust and CUB have kernels too, which are not the user's.
        let made =
            compiled.keys().filter(|it| pattern(**it).is_some_and(|it| declared.contains_key(&it)));
        for &function in plain.chain(made) {
            if chosen.iter().all(|(other, _)| *other != function) {
                chosen.push((function, None));
            }
        }
        chosen.sort_by_key(|(it, _)| declared.get_index_of(&pattern(*it).unwrap_or(*it)));

        for &(function, instance) in &chosen {
            let written = [Some(function), pattern(function)].into_iter().flatten();
            let written =
                Vec::from_iter(written.filter_map(|it| declared.get(&it)).flatten().copied());
            let mut kernel = self.function(Kind::Kernel, function, &written);
            if namesakes.get(&kernel.path).is_some_and(|count| *count > 1) {
                kernel.expression = probes::cast(&kernel.overload);
            }
            if let Some((symbol, expression)) = compiled.get(&function) {
                (kernel.compiled_symbol, kernel.expression) =
                    (Some(symbol.clone()), expression.clone());
            } else if registered.iter().any(|it| it.symbol == kernel.symbols[0]) {
                kernel.compiled_symbol = Some(kernel.symbols[0].clone());
            }
            if let Some(instance) = instance {
                (kernel.name, kernel.is_requested) = (instance.name.clone(), true);
                kernel.expression = probes::cast(&instance.expression);
            }
            found.declarations.push(kernel);
        }
        let is_idle = |template: &&Entity<'tu>| {
            template.get_kind() == EntityKind::FunctionTemplate
                && Span::of(**template, self.files)
                    .is_some_and(|it| it.file == 0 || chosen.is_empty())
                && chosen.iter().all(|(made, _)| pattern(*made) != Some(**template))
                && registered.iter().all(|it| {
                    words(&it.expression).all(|it| Some(it.1) != template.get_name().as_deref())
                })
        };
        found.idle_templates = declared.keys().filter(is_idle).map(|it| path(*it).0).collect();
        found.kernel_names = declared.keys().filter_map(Entity::get_name).collect();
        found
    }

    pub fn host_functions(&mut self, entities: &[(Entity<'tu>, Span)]) -> Vec<Declaration> {
        let mut declared = declared(entities);
        declared.retain(|function, all| {
            function.get_kind() == EntityKind::FunctionDecl
                && function.get_linkage() == Some(Linkage::External)
                && function.get_mangled_name() == function.get_name()
                && function.get_name().as_deref() != Some("main")
                // nvcc gives device code a symbol on the host too, which must not be called.
                && (!all.iter().any(|it| cursors::is_for_device(*it))
                    || all.iter().any(|it| cursors::has_mark(*it, "host")))
        });
        declared
            .iter()
            .map(|(function, all)| self.function(Kind::HostFunction, *function, all))
            .collect()
    }
}

fn declared<'tu>(entities: &[(Entity<'tu>, Span)]) -> Declared<'tu> {
    let mut declared = Declared::new();
    for (entity, _) in entities.iter().filter(|it| cursors::is_function(it.0)) {
        declared.entry(entity.get_canonical_entity()).or_default().push(*entity);
    }
    declared
}

/// The symbol of each kernel that nvcc has compiled, and the expression by which clang found it. nvcc
/// lists them from last to first.
fn compiled_kernels<'tu>(
    registered: &[Registered],
    answers: &Answers<'tu>,
) -> IndexMap<Entity<'tu>, (String, String)> {
    let kernels = registered.iter().enumerate().rev().filter_map(|(index, kernel)| {
        probes::spellings(index, kernel).into_iter().find_map(|(key, expression)| {
            let function = kernel_in(*answers.get(&key)?.as_ref().ok()?)?;
            Some((function, (kernel.symbol.clone(), expression)))
        })
    });
    kernels.collect()
}

fn requested_kernel<'tu>(
    answer: Option<&Result<Entity<'tu>, String>>,
) -> Result<Entity<'tu>, String> {
    match answer {
        Some(Ok(variable)) => kernel_in(*variable)
            .ok_or("the expression does not name a `__global__` function".into()),
        Some(Err(cause)) if cause.contains("overloaded function type") => Err(AMBIGUOUS.into()),
        Some(Err(cause)) => Err(cause.clone()),
        None => Err("the text after `=` is not a C++ expression".to_owned()),
    }
}

/// The kernel whose address initialises a probe's variable.
fn kernel_in(variable: Entity) -> Option<Entity> {
    let mut kernel = None;
    variable.visit_children(|child, _| {
        let named = child.get_reference().filter(|_| child.get_kind() == EntityKind::DeclRefExpr);
        kernel = kernel.or(named.filter(|it| cursors::is_kernel(*it)));
        EntityVisitResult::Recurse
    });
    kernel.map(|kernel| kernel.get_canonical_entity())
}
