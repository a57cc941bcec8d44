//! Chooses the Rust name of each item, enumerator and parameter, once every module's definitions
//! are known.
//!
//! An item whose name would clash only inside the generated code, such as `u32` or `value`, is
//! defined with a trailing underscore. The crate's root also exports it under the C name, in a
//! module that the generated code does not import.

use std::collections::{HashMap, HashSet};

use super::{Definition, EnumKind, Module, Namespace, ReleaseModule, Shape};
use crate::common::parallel;
use crate::rust::names::{self, NameAllocator, RustNames};

/// `releases` share one major version, and come oldest first.
pub fn fill(releases: &mut [ReleaseModule]) {
    let mut by_library: HashMap<String, Vec<&mut Module>> = HashMap::new();
    for module in releases.iter_mut().flat_map(|release| &mut release.modules) {
        by_library.entry(module.library.clone()).or_default().push(module);
    }
    let library_names = parallel::map(&mut by_library, |(library, modules)| {
        values(modules);
        (library.clone(), items(modules))
    });
    let library_names: HashMap<String, RustNames> = library_names.into_iter().collect();
    parallel::for_each(by_library.into_values().flatten(), |module| {
        module.rust_names = library_names[&module.library].clone();
        module.aliases = aliases(module);
        reexports_and_parameters(module, &library_names);
    });
}

fn clashes_with_generated_code(name: &str, definition: &Definition) -> bool {
    let is_pattern = |shape: &Shape| shape.is_newtype() || matches!(shape, Shape::Constant { .. });
    definition.shapes.values().any(|shape| {
        shape.occupies(Namespace::Type) && names::is_used_type(name)
            || is_pattern(shape) && names::is_used_variable(name)
    })
}

fn items(modules: &[&mut Module]) -> RustNames {
    let definitions = modules.iter().flat_map(|module| &module.definitions);
    let clashing =
        definitions.filter(|(name, definition)| clashes_with_generated_code(name, definition));
    let reserved: HashSet<&str> = clashing.map(|(name, _)| name.as_str()).collect();
    let mut allocator = NameAllocator::default();
    for module in modules {
        let names = module.definitions.keys().map(String::as_str);
        allocator.add(names, |name| names::is_reserved(name) || reserved.contains(name));
    }
    allocator.rust_names
}

fn aliases(module: &Module) -> Vec<String> {
    let changed = module.rust_names.changed().map(|(name, _)| name);
    let reserved =
        changed.filter(|name| names::is_used_type(name) || names::is_used_variable(name));
    reserved.filter(|name| module.definitions.contains_key(*name)).map(str::to_owned).collect()
}

fn values(modules: &mut [&mut Module]) {
    let mut allocators: HashMap<String, NameAllocator> = HashMap::new();
    for (name, definition) in modules.iter_mut().flat_map(|module| &mut module.definitions) {
        for enumeration in definition.enums_mut() {
            let reserved = match enumeration.kind {
                EnumKind::Plain => &[],
                EnumKind::Flags => names::FLAGS_MEMBERS,
                EnumKind::Status(_) => names::STATUS_MEMBERS,
            };
            let allocator = allocators.entry(name.clone()).or_default();
            // The enumerators of the release that defines the enum are named first, so that adding
            // a later release renames none of them.
            let values = enumeration.values.iter();
            let (original, added): (Vec<_>, Vec<_>) =
                values.partition(|value| value.added.is_none());
            for values in [original, added] {
                let names = values.iter().map(|value| value.name.as_str());
                allocator.add(names, |name| reserved.contains(&name));
            }
            enumeration.rust_names = allocator.rust_names.clone();
        }
    }
}

fn reexports_and_parameters(module: &mut Module, library_names: &HashMap<String, RustNames>) {
    // A parameter cannot shadow a constant, a static or a constructor.
    let taken: HashSet<String> =
        module.definitions.keys().map(|name| module.rust_names.of(name).to_owned()).collect();
    let is_taken = |name: &str| {
        ["CODES", "LIBRARY", "None", "Some", "Ok", "Err"].contains(&name) || taken.contains(name)
    };
    for shape in
        module.definitions.values_mut().flat_map(|definition| definition.shapes.values_mut())
    {
        match shape {
            Shape::Reexport { module: from, name, .. } => {
                *name = library_names[from.as_ref().unwrap_or(&module.library)].of(name).to_owned();
            }
            Shape::Function(function) => {
                let params = &mut function.signature.0.params;
                for index in 0..params.len() {
                    let is_another = |name: &str| {
                        (0..params.len()).any(|at| at != index && params[at].name == name)
                    };
                    params[index].name = names::unique(&params[index].name, |name| {
                        is_taken(name) || is_another(name)
                    });
                }
            }
            _ => {}
        }
    }
}
