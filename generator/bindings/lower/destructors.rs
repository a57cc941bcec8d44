//! Decides which module implements `Destroy` for each handle in the annotations' `[destructors]`.
//!
//! Releases and libraries share handles, and a Rust type can have only one implementation. It goes
//! to the first module that has both the type and its function, so the driver comes before the
//! runtime.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::definitions::{FoundDefinition, Modules};
use super::{Destructor, Input, Module, ReleaseModule, RustEq, Shape, TargetsByName};
use crate::model::{MinorRelease, TargetSet, Type};

/// The release, module and name of a type's definition.
type TypeId<'a> = (MinorRelease, &'a str, &'a str);

pub fn fill(input: &Input, releases: &mut [ReleaseModule]) -> Result<()> {
    let (modules, mut implemented) = (Modules::of(releases), HashMap::new());
    let all = releases.iter().flat_map(|release| &release.modules);
    let found = all.map(|module| of_module(input, &modules, module, &mut implemented));
    let found = found.collect::<Result<Vec<_>>>()?;
    for (module, found) in releases.iter_mut().flat_map(|release| &mut release.modules).zip(found) {
        (module.destructors, module.owned) = found;
    }
    Ok(())
}

/// `None` unless the type is a handle, or an alias of a pointer to a struct. The latter is the same
/// Rust type for as long as the struct is.
fn type_id<'a>(modules: &Modules<'a>, found: &FoundDefinition<'a>) -> Option<TypeId<'a>> {
    let id =
        |found: &FoundDefinition<'a>| (found.module.release, &*found.module.library, found.name);
    match found.shape {
        Shape::Handle { .. } => Some(id(found)),
        Shape::Alias(RustEq(Type::Pointer(_, to))) => {
            let pointees = modules.resolve(found.module, to.name()?, found.targets);
            pointees.iter().find(|to| matches!(to.shape, Shape::Record(_) | Shape::Opaque)).map(id)
        }
        _ => None,
    }
}

fn of_module<'a>(
    input: &Input<'a>,
    modules: &Modules<'a>,
    module: &'a Module,
    implemented: &mut HashMap<TypeId<'a>, TargetSet>,
) -> Result<(Vec<Destructor>, TargetsByName)> {
    let (mut destructors, mut owned) = (Vec::new(), TargetsByName::new());
    for (handle, name) in &input.annotations_of(&module.library).destructors {
        let Some(definition) = module.definitions.get(name) else { continue };
        for (targets, function) in definition.functions() {
            for found in modules.resolve(module, handle, targets) {
                let is_handle = |ty: &'a Type| {
                    let named = ty.name().map(|name| modules.resolve(module, name, found.targets));
                    named.into_iter().flatten().any(|other| std::ptr::eq(other.shape, found.shape))
                };
                let (takes_pointer, id) = match (
                    type_id(modules, &found),
                    &function.signature.params[..],
                ) {
                    (Some(id), [param]) if is_handle(&param.ty) => (false, id),
                    (Some(id), [param]) if matches!(&param.ty, Type::Pointer(_, to) if is_handle(to)) => {
                        (true, id)
                    }
                    _ => bail!(
                        "annotations/{}.toml: [destructors] gives `{name}` for `{handle}`, which \
                         must be a handle and that function's only parameter. A typedef of an \
                         integer or of `void *` must also be listed under [handles]",
                        module.library
                    ),
                };
                let on = owned.entry(handle.clone()).or_default();
                *on = *on | found.targets;
                let before = implemented.entry(id).or_default();
                let targets = found.targets - *before;
                *before = *before | targets;
                destructors.extend((!targets.is_empty()).then(|| Destructor {
                    handle: handle.clone(),
                    function: name.clone(),
                    targets,
                    takes_pointer,
                    returns_status: function.returns_status,
                }));
            }
        }
    }
    Ok((destructors, owned))
}
