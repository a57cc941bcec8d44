//! Reads the kernels that the source declares, and the kernels that `--instantiate` names.

use std::collections::HashMap;

use clang::{Entity, EntityKind, EntityVisitResult, Linkage, PrintingPolicyFlag};
use indexmap::IndexMap;

use super::cursors::{self, Span, words};
use super::types::Reader;
use super::{Job, probes};
use crate::clang::skip::SkipReason;
use crate::kernels::model::Kernel;
use crate::model::Param;

const AMBIGUOUS: &str = "the expression matches no kernel, or several. Give all template \
    arguments, as in `sum<float, 256>`, or an overload's parameters, as in \
    `scale(float *, int)`";

#[derive(Default)]
pub struct Found {
    pub kernels: Vec<Kernel>,
    pub templates: Vec<String>,
    pub refused_instances: Vec<Option<String>>,
    pub depends_on_dialect: bool,
}

impl<'tu> Reader<'_, 'tu> {
    pub fn kernels(
        &mut self,
        job: &Job,
        declarations: &[(Entity<'tu>, Span)],
        answers: &HashMap<String, Result<Entity<'tu>, String>>,
    ) -> Found {
        // All declarations of a function are kept, since its comment may be on a prototype.
        let mut declared: IndexMap<Entity, Vec<Entity>> = IndexMap::new();
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for (entity, _) in declarations.iter().filter(|it| cursors::is_function(it.0)) {
            let all = declared.entry(entity.get_canonical_entity()).or_default();
            *namesakes.entry(path(*entity)).or_default() += usize::from(all.is_empty());
            all.push(*entity);
        }
        declared.retain(|_, all| all.iter().any(|it| cursors::is_kernel(*it)));

        let mut found = Found::default();
        let mut chosen = Vec::new();
        for (index, instance) in job.instances.iter().enumerate() {
            let function = match answers.get(&format!("instance_{index}")) {
                Some(Ok(variable)) => kernel_in(*variable)
                    .ok_or("the expression does not name a `__global__` function".into()),
                Some(Err(cause)) if cause.contains("overloaded function type") => {
                    Err(AMBIGUOUS.into())
                }
                Some(Err(cause)) => Err(cause.clone()),
                None => Err("the text after `=` is not a C++ expression".to_owned()),
            };
            chosen.extend(function.iter().map(|it| (it.get_canonical_entity(), Some(instance))));
            found.refused_instances.push(function.err());
        }
        let plain = declared.keys().filter(|it| it.get_kind() == EntityKind::FunctionDecl);
        let unnamed = plain.filter(|it| chosen.iter().all(|(named, _)| named != *it));
        chosen.extend(Vec::from_iter(unnamed.map(|it| (*it, None))));
        let pattern = |it: Entity<'tu>| it.get_template().map(|it| it.get_canonical_entity());
        chosen.sort_by_key(|(it, _)| declared.get_index_of(&pattern(*it).unwrap_or(*it)));

        for &(function, instance) in &chosen {
            let written = [Some(function), pattern(function)].into_iter().flatten();
            let written =
                Vec::from_iter(written.filter_map(|it| declared.get(&it)).flatten().copied());
            let mut kernel = self.kernel(function, &written);
            match instance {
                Some(instance) => {
                    kernel.name = instance.name.clone();
                    kernel.expression = probes::cast(&instance.expression);
                }
                None if namesakes.get(&kernel.expression).is_some_and(|count| *count > 1) => {
                    kernel.expression = probes::cast(&kernel.overload);
                }
                None => {}
            }
            let spelled = format!("{} {}", kernel.overload, kernel.expression);
            found.depends_on_dialect |= kernel.symbols.iter().any(|it| it.starts_with("_Z"))
                && (spelled.contains("long") || words(&spelled).any(|it| it.1.ends_with("_t")));
            found.kernels.push(kernel);
        }
        let templates = declared.keys().filter(|it| it.get_kind() == EntityKind::FunctionTemplate);
        let idle =
            templates.filter(|it| chosen.iter().all(|(made, _)| pattern(*made) != Some(**it)));
        found.templates = idle.map(|it| path(*it)).collect();
        found
    }

    /// `written` lists the declarations of the function, and of its template, in the user's files.
    fn kernel(&mut self, function: Entity<'tu>, written: &[Entity<'tu>]) -> Kernel {
        let spans = Vec::from_iter(written.iter().filter_map(|it| Span::of(*it, self.files)));
        let expression = path(function);
        let arguments = function.get_arguments().unwrap_or_default();
        let types = Vec::from_iter(arguments.iter().filter_map(Entity::get_type));
        let spelled = Vec::from_iter(types.iter().map(|it| self.spelling(it.get_canonical_type())));

        let lists = written.iter().rev().map(|it| {
            let params = it.get_children().into_iter();
            Vec::from_iter(params.filter(|it| it.get_kind() == EntityKind::ParmDecl))
        });
        let lists = Vec::from_iter(lists.filter(|list| list.len() == types.len()));
        let params = types.iter().enumerate().map(|(index, ty)| {
            let name = lists.iter().find_map(|list| cursors::name(list[index]));
            let name = name.unwrap_or_else(|| format!("arg{index}"));
            match self.parameter(*ty) {
                Ok(ty) => Ok(Param { name, ty }),
                Err(SkipReason(reason)) => Err(format!("`{name}`: {reason}")),
            }
        });
        let params = params.collect();

        let own = function.get_name().unwrap_or_default();
        let symbol = function.get_mangled_name().unwrap_or_else(|| own.clone());
        let is_static = function.get_linkage() != Some(Linkage::External);
        // clang marks a `static` function's name with an `L`, and NVIDIA's compilers do not.
        let mangled = format!("{}{own}", own.len());
        let symbol = symbol.replacen(&format!("L{mangled}"), &mangled, usize::from(is_static));
        Kernel {
            name: cursors::flattened(&expression),
            overload: format!("{expression}({})", spelled.join(", ")),
            expression,
            symbols: vec![symbol],
            needs_lowering: is_static || function.get_template().is_some(),
            params,
            comment: spans.iter().find_map(|span| self.files.comment(span)),
            place: spans.first().map(|span| self.files.place(span.start())).unwrap_or_default(),
        }
    }
}

/// The kernel whose address initialises the probe variable of an `--instantiate`.
fn kernel_in(variable: Entity) -> Option<Entity> {
    let mut kernel = None;
    variable.visit_children(|child, _| {
        let named = child.get_reference().filter(|_| child.get_kind() == EntityKind::DeclRefExpr);
        kernel = kernel.or(named.filter(|it| cursors::is_kernel(*it)));
        EntityVisitResult::Recurse
    });
    kernel
}

/// The function's full name, with its template arguments.
fn path(function: Entity) -> String {
    let name = function.get_name().unwrap_or_default();
    let arguments = function.get_template().and_then(|_| {
        // Only clang's pretty printer can write every kind of template argument.
        let printer = function.get_pretty_printer();
        let printed = printer.set_flag(PrintingPolicyFlag::UseTerseOutput, true).print();
        let rest = &printed[printed.find(&format!(" {name}<"))? + 1 + name.len()..];
        let mut depth = 0;
        let end = rest.find(|c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0
        })?;
        Some(unpacked(&rest[..=end]).replace("(anonymous namespace)::", ""))
    });
    cursors::qualified(function, &(name + &arguments.unwrap_or_default()))
}

/// Removes the extra angle brackets that clang prints around a parameter pack, as in
/// `<int, <float, char>>`.
fn unpacked(arguments: &str) -> String {
    let (mut text, mut open) = (String::new(), Vec::new());
    for c in arguments.chars() {
        let is_packs = match c {
            '<' => {
                open.push(text.ends_with(['<', ' ']));
                open.last() == Some(&true)
            }
            '>' => open.pop() == Some(true),
            _ => false,
        };
        text.extend((!is_packs).then_some(c));
    }
    text.replace(", >", ">")
}
