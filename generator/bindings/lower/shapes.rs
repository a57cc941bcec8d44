//! Turns each C declaration of a release into its Rust definition, unless the declaration is
//! skipped.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::ids;
use super::view::View;
use super::{
    CDeclaration, Definition, HandleKind, Input, Module, ReleaseModule, RustEq, RustFunction,
    Shape, Symbol, constants, enums, loader, per_thread, platform, records,
};
use crate::common::parallel;
use crate::compat::{Caller, Guards, IdSet, LibraryRelease, SymbolRules};
use crate::model::{self, Access, Item, PerTarget, Target, TargetSet, Toolkit, Type};

/// The data that decides which versions of a library the functions in that library's module may be
/// called with.
struct CallRules<'a> {
    guards: &'a Guards,
    rules: SymbolRules<'a>,
    ids: Vec<IdSet<'a>>,
}

/// `later` holds the targets of this release and of all later releases with the same major version.
pub fn release(
    input: &Input,
    toolkit: &Toolkit,
    later: TargetSet,
    guards: &Guards,
) -> Result<ReleaseModule> {
    let targets = toolkit.targets();
    // The manifest lists a library after its dependencies, and the modules keep that order.
    let apis = input.libraries().filter_map(|name| toolkit.api(name));
    let modules = parallel::try_map(apis, |api| {
        let substitutes = (later - targets).into_iter().filter_map(|missing| {
            Some((missing, platform::substitute_target(missing, api.targets)?))
        });
        let views = api.targets.into_iter().map(|target| (target, target)).chain(substitutes);
        let views: Vec<_> = views
            .map(|(compiled, target)| (compiled, View::new(input, toolkit.scope(api, target))))
            .collect();
        let (library, release) = (&api.library, api.release.minor_release());
        let caller = Caller { catalog: input.catalog, own: LibraryRelease { toolkit, api } };
        Ok(Module {
            library: library.clone(),
            title: input.title(library).to_owned(),
            manual: input.manifest.libraries[library].manual.clone(),
            release,
            targets: views.iter().map(|(compiled, _)| *compiled).collect(),
            loader: loader::static_name(library, release.major),
            has_per_thread: input.manifest.libraries[library].headers.per_thread_macro.is_some(),
            has_includes: input.manifest.libraries[library].load.includes.is_some(),
            definitions: definitions(
                &views,
                &CallRules { guards, rules: SymbolRules::new(caller), ids: IdSet::all(caller) },
            )
            .with_context(|| format!("in {library} {}", api.release))?,
            ..Module::default()
        })
    })?;
    Ok(ReleaseModule { version: toolkit.release.minor_release(), targets, modules })
}

/// `views` pairs each target to compile for with the declarations to use on it.
fn definitions(
    views: &[(Target, View)],
    call_rules: &CallRules,
) -> Result<BTreeMap<String, Definition>> {
    let mut definitions = BTreeMap::new();
    let Some((_, first)) = views.first() else { return Ok(definitions) };
    let define = |name: &str, tag: Option<&str>, shapes| Definition {
        shapes,
        origin: first.api.release.minor_release(),
        declaration: CDeclaration {
            library: first.api.library.clone(),
            name: name.to_owned(),
            tag: tag.map(str::to_owned),
        },
        docs: String::new(),
    };
    for (name, variants) in &first.api.items {
        let mut shapes = PerTarget::default();
        for &(compiled, view) in views {
            let Some(item) = variants.get(view.target) else { continue };
            let shape = shape(view, name, item, call_rules)
                .with_context(|| format!("cannot bind `{name}`"))?;
            shape.into_iter().for_each(|shape| shapes.insert(compiled.into(), shape));
        }
        let (counters, values): (Vec<_>, Vec<_>) = enums::values(views, name, &shapes)
            .into_iter()
            .partition(|value| first.annotations.counters.contains_key(&value.name));
        for counter in counters {
            let constant = define(&counter.name, None, enums::counter(name, &counter));
            definitions.insert(counter.name, constant);
        }
        if !shapes.targets().is_empty() {
            let mut definition = define(name, variants.values().find_map(Item::tag), shapes);
            definition.enums_mut().for_each(|enumeration| enumeration.values.clone_from(&values));
            definitions.insert(name.clone(), definition);
        }
    }
    Ok(definitions)
}

fn shape<'a>(
    view: View<'a>,
    name: &'a str,
    item: &'a Item,
    call_rules: &CallRules,
) -> Result<Option<Shape>> {
    if let Some(missing) =
        item.references().into_iter().find(|used| !view.item(used).is_some_and(Item::is_type))
    {
        bail!(
            "it refers to `{missing}`, which is not a type of this library; regenerate the \
             snapshot with `codegen --all --refresh`"
        );
    }
    Ok(Some(match item {
        Item::Skipped { .. } => return Ok(None),
        Item::Constant(constant) => constants::shape(view, name, constant)?,
        Item::Enum(enumeration) => enums::shape(view, name, enumeration)?,
        Item::Function(declared) => Shape::Function(function(view, name, declared, call_rules)),
        Item::Record(record) => Shape::Record(records::shape(view, name, record)?),
        Item::Handle { .. } => Shape::Handle {
            inner: RustEq(Type::Pointer(Access::Mut, Box::new(Type::Void))),
            kind: HandleKind::Pointer,
        },
        Item::Opaque { .. } => Shape::Opaque,
        Item::Typedef(ty) => typedef(view, name, ty)?,
        Item::Import { library } => {
            let imported = Type::named(name);
            let resolved = view.resolve(&imported);
            let resolved = resolved.with_context(|| {
                format!("the type is imported from {library}; generate that library too")
            })?;
            Shape::Reexport {
                module: Some(library.clone()),
                name: name.to_owned(),
                is_newtype: resolved.is_newtype(),
            }
        }
    }))
}

fn typedef<'a>(view: View<'a>, name: &'a str, ty: &'a Type) -> Result<Shape> {
    let (inner, is_address) =
        (view.handle_inner(name), view.annotations.addresses.contains_key(name));
    if is_address && inner.is_none_or(|inner| view.integer(inner).is_none()) {
        bail!(
            "it is listed under [addresses] in annotations/{}.toml, so it must be an integer \
             type that is also listed under [handles]",
            view.api.library
        );
    }
    if let Some(inner) = inner {
        let kind = match inner {
            Type::Pointer(..) => HandleKind::Pointer,
            _ if is_address => HandleKind::Address,
            _ => HandleKind::Number,
        };
        return Ok(Shape::Handle { inner: RustEq(inner.clone()), kind });
    }
    Ok(match view.resolve(&Type::named(name)) {
        Some(resolved) if resolved.is_newtype() => {
            Shape::Reexport { module: None, name: resolved.local_name.to_owned(), is_newtype: true }
        }
        _ => Shape::Alias(RustEq(ty.clone())),
    })
}

fn function<'a>(
    view: View<'a>,
    name: &str,
    function: &'a model::Function,
    call_rules: &CallRules,
) -> RustFunction {
    let guard = call_rules.guards.of(view.api, name);
    let symbol = |symbol: &String| {
        let rules = call_rules.rules.of(view.target, name, symbol, guard);
        Symbol {
            name: symbol.clone(),
            since: view.input.catalog.symbol_since(view.api, name, symbol),
            unreachable_in: call_rules.rules.unreachable_in(name, symbol, &rules),
            rules,
            ids: ids::passed(view, name, function, &call_rules.ids),
            flag: None,
        }
    };
    let per_thread_symbol = function.per_thread_symbol.as_ref().map(symbol).or_else(|| {
        let flag = per_thread::flag(view, name, function)?;
        Some(Symbol { flag: Some(flag), ..symbol(&function.symbol) })
    });
    RustFunction {
        symbol: symbol(&function.symbol),
        per_thread_symbol: per_thread_symbol.map(Box::new),
        guard: guard.cloned(),
        group: function.notes.group.clone(),
        deprecated: function.deprecated,
        returns_status: is_status(view, &function.signature.returns),
        signature: RustEq(function.signature.clone()),
    }
}

fn is_status<'a>(view: View<'a>, ty: &'a Type) -> bool {
    view.resolve(ty).is_some_and(|resolved| match resolved.item {
        Item::Record(record) => {
            records::status_wrapper(resolved.view, resolved.name, record).is_some()
        }
        _ => resolved.is_status(),
    })
}
