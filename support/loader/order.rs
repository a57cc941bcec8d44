//! The order in which places are searched, for a library and for its dependencies.

use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;

use super::search::{Search, Step};
use super::{paths, system};
use crate::support::library::{Library, Loaded};
use crate::support::os;

/// Limits the recursion for libraries that depend on each other.
const MAX_DEPTH: u8 = 4;

impl Search<'_> {
    /// Searches one major release, in the order that the documentation of `Library` gives.
    pub(super) fn run(&mut self) -> Step {
        if let Some(loaded) = self.library.loaded.get() {
            return Break(loaded);
        }
        for &library in &[self.library, self.wanted] {
            if let Some(path) = self.lock.record(library).explicit_path.clone() {
                return self.explicit_path(&path, "set_path");
            }
        }
        for name in self.spec.variables {
            if let Some(path) = self.variable(name) {
                return self.explicit_path(&path, name);
            }
            // The variable of the release module's major release accepts only that release.
            if let [own, ..] = self.library.spec.variables
                && self.wanted != self.library
                && paths::variable(own).is_some()
            {
                self.note(format_args!("nothing else, since {own} gave a path"));
                return Continue(());
            }
        }
        self.already_loaded()?;
        if self.spec.major.is_none() {
            return system::search(self);
        }

        self.toolkits_in_use(false)?;
        self.python_environments()?;
        self.load_dependencies(None);
        system::search(self)?;
        self.installed_toolkits()?;
        self.toolkits_in_use(true)?;
        self.extra_folders()
    }

    pub(super) fn python_environments(&mut self) -> Step {
        self.beside_program()?;
        self.wheels()?;
        self.toolkit_in_variable("CONDA_PREFIX", os::CONDA_FOLDER)
    }

    pub(super) fn installed_toolkits(&mut self) -> Step {
        self.toolkit_in_variable("CUDA_PATH", None)?;
        self.toolkit_in_variable("CUDA_HOME", None)?;
        for root in &system::usual_toolkits(self.spec.major.unwrap_or(0)) {
            self.toolkit(root, "usual folder")?;
        }
        self.homes()?;
        self.toolkits_of_nvcc()
    }

    /// Loads the library's dependencies, so that the system's loader uses those copies. A missing
    /// dependency is not an error here: if the library imports it, loading the library will fail.
    ///
    /// `file` is the candidate that is about to be opened. Without a candidate, only dependencies
    /// whose path is in an environment variable are loaded. The driver is not loaded if the system
    /// would pick the same file, so that the program can still call `set_path` for it.
    pub(super) fn load_dependencies(&mut self, file: Option<&Path>) {
        for &dependency in self.spec.needs {
            let spec = &dependency.spec;
            let should_load = spec.variables.iter().any(|name| paths::variable(name).is_some())
                || file.is_some() && (spec.major.is_some() || !system::picks_same_file(spec));
            if should_load && self.depth < MAX_DEPTH {
                self.load_dependency(dependency, file);
            }
        }
    }

    /// Loads a library that the current library needs. Unlike a normal load, this never falls back
    /// to another CUDA major release, and does not cache a failure.
    pub(super) fn load_dependency(
        &mut self,
        dependency: &'static Library,
        file: Option<&Path>,
    ) -> Option<&'static Loaded> {
        let mut search = Search::new(dependency, self.lock);
        search.needed_by = file.map(|file| (self.spec, file));
        search.depth = self.depth + 1;
        search.run().break_value()
    }
}
