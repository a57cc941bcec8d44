//! Follows a name through earlier releases and re-exports, to the module that defines it.

use std::collections::HashMap;

use super::{Module, ReleaseModule, Shape};
use crate::model::{MinorRelease, TargetSet};

/// Every library module of the generated crate, by release and library.
pub struct Modules<'a>(HashMap<(MinorRelease, &'a str), &'a Module>);

/// The definition that a name refers to on some targets. `shape` is never a re-export.
pub struct FoundDefinition<'a> {
    pub module: &'a Module,
    /// The definition's C name in `module`.
    pub name: &'a str,
    pub shape: &'a Shape,
    /// The targets for which `module` has this definition.
    pub compiled_for: TargetSet,
    /// The subset of `compiled_for` on which the name refers to this definition.
    pub targets: TargetSet,
}

impl<'a> Modules<'a> {
    pub fn of(releases: &'a [ReleaseModule]) -> Self {
        let modules = releases.iter().flat_map(|release| &release.modules);
        Self(modules.map(|module| ((module.release, module.library.as_str()), module)).collect())
    }

    pub fn get(&self, release: MinorRelease, library: &'a str) -> Option<&'a Module> {
        self.0.get(&(release, library)).copied()
    }

    /// Yields `module`, and then the same library's module in each earlier release that it
    /// re-exports from.
    pub fn lineage(&self, module: &'a Module) -> impl Iterator<Item = &'a Module> {
        std::iter::successors(Some(module), |module| self.get(module.base?, &module.library))
    }

    pub fn resolve(
        &self,
        module: &'a Module,
        name: &'a str,
        on: TargetSet,
    ) -> Vec<FoundDefinition<'a>> {
        let (mut found, mut pending) = (Vec::new(), vec![(module, name, on)]);
        while let Some((module, name, on)) = pending.pop() {
            let origin = module.definitions.get(name).map(|definition| definition.origin);
            let Some(module) = origin.and_then(|origin| self.get(origin, &module.library)) else {
                continue;
            };
            for (compiled_for, shape) in module.definitions[name].shapes.variants() {
                let targets = compiled_for & on;
                match shape {
                    _ if targets.is_empty() => {}
                    Shape::Reexport { module: library, name: identifier, .. } => {
                        let library = library.as_ref().unwrap_or(&module.library);
                        let source = self.get(module.release, library);
                        pending
                            .extend(source.map(|from| (from, c_name(from, identifier), targets)));
                    }
                    _ => found.push(FoundDefinition { module, name, shape, compiled_for, targets }),
                }
            }
        }
        found
    }
}

fn c_name<'a>(module: &'a Module, identifier: &'a str) -> &'a str {
    let mut renamed = module.rust_names.changed();
    renamed.find(|(_, rust_name)| *rust_name == identifier).map_or(identifier, |(c_name, _)| c_name)
}
