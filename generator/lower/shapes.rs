//! A release's model in, a Rust definition of every bound item out.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::resolve::Scope;
use super::since::FirstReleases;
use super::{Definition, Function, Input, Module, ReleaseModule, Same, Shape};
use super::{constants, enums, names, platform, records};
use crate::model::{self, Access, Api, Item, Line, PerTarget, Target, TargetSet, Toolkit, Type};

/// `later` holds the targets of this release and of its heirs.
pub fn release(
    input: &Input,
    toolkit: &Toolkit,
    later: TargetSet,
    since: &FirstReleases,
) -> Result<ReleaseModule> {
    let targets = toolkit.targets();
    let modules = in_dependency_order(input, toolkit)
        .into_par_iter()
        .map(|api| {
            let stand_ins = (later - targets)
                .into_iter()
                .filter_map(|missing| Some((missing, platform::stand_in(missing, api.targets)?)));
            let views: Vec<(Target, Target)> =
                api.targets.into_iter().map(|target| (target, target)).chain(stand_ins).collect();
            module(input, toolkit, api, &views, since)
                .with_context(|| format!("in {} {}", api.library, api.release))
        })
        .collect::<Result<_>>()?;
    Ok(ReleaseModule { line: toolkit.release.line(), targets, modules })
}

fn in_dependency_order<'a>(input: &Input, toolkit: &'a Toolkit) -> Vec<&'a Api> {
    let mut waiting: Vec<&Api> = input.libraries().filter_map(|name| toolkit.api(name)).collect();
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let needs = |api: &Api| {
            input.manifest.libraries.get(&api.library).map_or(&[][..], |library| &library.needs)
        };
        let is_ready =
            |api: &&Api| waiting.iter().all(|other| !needs(api).contains(&other.library));
        ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    ordered
}

/// Each view is a target to compile for, and the target whose declarations it gets.
fn module(
    input: &Input,
    toolkit: &Toolkit,
    api: &Api,
    views: &[(Target, Target)],
    since: &FirstReleases,
) -> Result<Module> {
    let line = api.release.line();
    let annotations = input.annotations_of(&api.library);
    let mut definitions: BTreeMap<String, Definition> = BTreeMap::new();
    let blank = |name: &str| Definition::new(line, &api.library, name);
    for &(compiled, target) in views {
        let scope = Scope { input, toolkit, api, annotations, target };
        for (name, item) in api.on(target) {
            let Some(shape) =
                shape(scope, name, item).with_context(|| format!("cannot bind `{name}`"))?
            else {
                continue;
            };
            let definition = definitions.entry(name.to_owned()).or_insert_with(|| {
                let mut definition =
                    Definition { tag: item.tag().map(str::to_owned), ..blank(name) };
                if let Item::Function(function) = item {
                    let symbols = [Some(&function.symbol), function.per_thread_symbol.as_ref()];
                    definition.since = symbols.map(|symbol| since.of(&api.library, symbol?));
                    definition.group.clone_from(&function.notes.group);
                }
                definition
            });
            definition.shapes.insert(compiled.into(), shape);
            if let Item::Enum(enumeration) = item {
                for (counter, shape) in
                    enums::add_values(scope, name, enumeration, compiled, &mut definition.values)
                {
                    definitions
                        .entry(counter.to_owned())
                        .or_insert_with(|| blank(counter))
                        .shapes
                        .insert(compiled.into(), shape);
                }
            }
        }
    }
    let has_per_thread = input
        .manifest
        .libraries
        .get(&api.library)
        .is_some_and(|library| library.headers.per_thread_macro.is_some());
    let targets = views.iter().map(|(compiled, _)| *compiled).collect();
    Ok(Module {
        library: api.library.clone(),
        line,
        targets,
        has_per_thread,
        base: None,
        definitions,
        dropped: Vec::new(),
        checked: None,
    })
}

fn shape<'a>(scope: Scope<'a>, name: &'a str, item: &'a Item) -> Result<Option<Shape>> {
    if let Some(missing) =
        item.references().into_iter().find(|used| !scope.item(used).is_some_and(Item::is_type))
    {
        bail!("it names `{missing}`, which is not a type of this library; regenerate the snapshot");
    }
    Ok(Some(match item {
        Item::Skipped { .. } => return Ok(None),
        Item::Constant(constant) => constants::shape(scope, name, constant)?,
        Item::Enum(enumeration) => enums::shape(scope, name, enumeration),
        Item::Function(declared) => Shape::Function(function(scope, declared)),
        Item::Record(record) => Shape::Record(records::shape(scope, name, record)?),
        Item::Handle { .. } => Shape::Handle {
            inner: Same(Type::Pointer(Access::Mut, Box::new(Type::Void))),
            is_pointer: true,
        },
        Item::Opaque { .. } => Shape::Opaque,
        Item::Typedef(ty) => typedef(scope, name, ty),
        Item::Import { library } => {
            let resolved = scope
                .resolve(name)
                .with_context(|| format!("it comes from {library}; generate that library too"))?;
            Shape::Reexport {
                module: Some(library.clone()),
                name: name.to_owned(),
                is_newtype: resolved.is_newtype(),
            }
        }
    }))
}

fn typedef<'a>(scope: Scope<'a>, name: &'a str, ty: &'a Type) -> Shape {
    if let Some(inner) = scope.handle_inner(name) {
        return Shape::Handle {
            inner: Same(inner.clone()),
            is_pointer: matches!(inner, Type::Pointer(..)),
        };
    }
    match scope.resolve(name) {
        Some(resolved) if resolved.is_newtype() => {
            Shape::Reexport { module: None, name: resolved.local_name.to_owned(), is_newtype: true }
        }
        _ => Shape::Alias(Same(ty.clone())),
    }
}

fn function<'a>(scope: Scope<'a>, function: &'a model::Function) -> Function {
    let mut signature = function.signature.clone();
    for index in 0..signature.params.len() {
        // A parameter cannot shadow a constant or a constructor.
        let is_taken = |name: &str| {
            ["CODES", "LIBRARY", "None", "Some", "Ok", "Err"].contains(&name)
                || scope
                    .item(name)
                    .is_some_and(|item| !matches!(item, Item::Function(_) | Item::Skipped { .. }))
                || signature
                    .params
                    .iter()
                    .enumerate()
                    .any(|(other, param)| other != index && param.name == name)
        };
        signature.params[index].name = names::unique(&signature.params[index].name, is_taken);
    }
    Function {
        symbol: function.symbol.clone(),
        per_thread_symbol: function.per_thread_symbol.clone(),
        deprecated: function.deprecated,
        returns_status: is_status(scope, &function.signature.returns),
        signature: Same(signature),
    }
}

fn is_status<'a>(scope: Scope<'a>, ty: &'a Type) -> bool {
    scope.resolve_type(ty).is_some_and(|resolved| match resolved.item {
        Item::Record(record) => {
            records::status_wrapper(resolved.scope, resolved.name, record).is_some()
        }
        _ => resolved.is_status(),
    })
}

impl Definition {
    pub(super) fn new(origin: Line, library: &str, name: &str) -> Self {
        Self {
            origin,
            shapes: PerTarget::default(),
            tag: None,
            source: (library.to_owned(), name.to_owned()),
            values: Vec::new(),
            codes: Vec::new(),
            since: [None; 2],
            guard: None,
            group: None,
            docs: String::new(),
            member_docs: Default::default(),
        }
    }
}
