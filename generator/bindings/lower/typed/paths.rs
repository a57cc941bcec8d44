//! Writes the types in `typed` as paths, since an attribute may hold a type that only a library's
//! dependency declares.

use crate::bindings::lower::definitions::Modules;
use crate::bindings::lower::{Input, Module, TypedItem, TypedKind};
use crate::model::{TargetSet, Type};

pub struct Paths<'a, 'm> {
    pub input: &'m Input<'a>,
    pub modules: &'m Modules<'a>,
    pub module: &'a Module,
}

/// What an item needs: the targets that have all its types, and the releases that define them.
pub struct Needs {
    pub targets: TargetSet,
    pub releases: Vec<crate::model::MinorRelease>,
}

impl<'a> Paths<'a, '_> {
    /// `None` if neither the library nor a dependency declares a name in `ty`.
    pub fn qualify(&self, ty: &Type, needs: &mut Needs) -> Option<Type> {
        Some(match ty {
            Type::Pointer(access, to) => Type::Pointer(*access, Box::new(self.qualify(to, needs)?)),
            Type::Array(of, length) => Type::Array(Box::new(self.qualify(of, needs)?), *length),
            Type::Named(name) => {
                let libraries =
                    Vec::from_iter(self.input.manifest.library_and_needs(&self.module.library));
                let mut modules = (libraries.into_iter().rev())
                    .filter_map(|library| self.modules.get(self.module.release, library));
                let module = modules.find(|module| module.definitions.contains_key(name))?;
                let definition = &module.definitions[name];
                needs.targets = needs.targets & definition.shapes.targets();
                let found = self.modules.resolve(module, name, needs.targets);
                needs.releases.extend(found.iter().map(|found| found.module.release));
                Type::named(format!("{}::{}", module.library, module.rust_names.of(name)))
            }
            Type::Callback(_) => return None,
            Type::Void | Type::Scalar(_) => ty.clone(),
        })
    }

    pub fn item(&self, name: &str, kind: TypedKind, docs: String, needs: Needs) -> TypedItem {
        let Needs { targets, releases: uses } = needs;
        TypedItem { name: name.to_owned(), targets, kind, docs, origin: self.module.release, uses }
    }
}
