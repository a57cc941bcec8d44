//! Turns `--lib` and `--target` into the libraries and targets that a command works on.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::{Manifest, Version};
use crate::common::suggest;
use crate::model::{Release, Target, TargetSet};

/// The libraries and targets that a command works on.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The selected libraries and their dependencies, in the manifest's order.
    pub libraries: Vec<String>,
    /// The libraries given to `--lib`. Empty if the manifest's defaults are used.
    pub named_libraries: Vec<String>,
    /// The versions given as `--lib NAME=VERSION`, by component.
    pub versions: BTreeMap<String, Version>,
    pub targets: TargetSet,
    /// The targets given to `--target`. Empty if the manifest's targets are used.
    pub named_targets: TargetSet,
}

impl Selection {
    pub fn library_names(&self) -> Vec<&str> {
        self.libraries.iter().map(String::as_str).collect()
    }
}

impl Manifest {
    /// Resolves the values of `--lib` and `--target`. An empty list selects the manifest's default.
    pub fn select(&self, libraries: &[String], targets: &[Target]) -> Result<Selection> {
        let (mut named_libraries, mut versions) = (Vec::new(), BTreeMap::new());
        for typed in libraries {
            let (name, version) =
                typed.split_once('=').map_or((&**typed, None), |(name, rest)| (name, Some(rest)));
            let name = self.library_name(name)?;
            named_libraries.push(name.to_owned());
            if let Some(version) = version {
                self.choose_version(name, version, &mut versions)
                    .with_context(|| format!("--lib {typed}"))?;
            }
        }
        let roots = if libraries.is_empty() { &self.default_libraries } else { &named_libraries };
        let libraries = self.with_siblings(roots).into_iter().map(str::to_owned).collect();
        let named_targets = targets.iter().copied().collect();
        let targets = if targets.is_empty() { &self.targets } else { targets };
        let targets = targets.iter().copied().collect();
        Ok(Selection { libraries, named_libraries, versions, targets, named_targets })
    }

    /// Selects what goes in a project's `generated/`: `default_libraries` and `extra_libraries`.
    pub fn committed(&self) -> Result<Selection> {
        self.defaults_and(&self.extra_libraries)
    }

    /// Selects what the `history` releases have: `default_libraries`, and those of
    /// `history_libraries` that the project generates.
    pub fn historical(&self) -> Result<Selection> {
        let generated = self.history_libraries.iter().filter(|library| self.is_extra(library));
        self.defaults_and(&Vec::from_iter(generated.cloned()))
    }

    fn defaults_and(&self, others: &[String]) -> Result<Selection> {
        let all = [&self.default_libraries[..], others].concat();
        let libraries = self.with_siblings(&all).into_iter().map(str::to_owned).collect();
        Ok(Selection { libraries, ..self.select(&[], &[])? })
    }

    /// The manifest's `history` releases, without the minor releases that `releases` already has.
    pub fn history_except(&self, releases: &[Release]) -> Vec<Release> {
        let is_free = |old: &Release| {
            releases.iter().all(|release| release.minor_release() != old.minor_release())
        };
        self.history.iter().copied().filter(is_free).collect()
    }

    /// The libraries that are generated only because of `extra_libraries`.
    pub fn extras(&self) -> Vec<&str> {
        let (mut extras, defaults) = (
            self.with_siblings(&self.extra_libraries),
            self.with_siblings(&self.default_libraries),
        );
        extras.retain(|library| !defaults.contains(library));
        extras
    }

    pub fn is_extra(&self, library: &str) -> bool {
        self.extras().contains(&library)
    }

    fn choose_version(
        &self,
        library: &str,
        typed: &str,
        versions: &mut BTreeMap<String, Version>,
    ) -> Result<()> {
        let component = self.own_versioned_component(library).with_context(|| {
            format!(
                "{library} has no version of its own, since the toolkit release determines it; \
                 choose the release with --ctk, or set a version under [overrides] in the \
                 manifest"
            )
        })?;
        let version = Version::try_from(typed.trim().trim_start_matches('=').to_owned())?;
        let chosen = versions.entry(component.to_owned()).or_insert(version.clone());
        ensure!(*chosen == version, "--lib also has {library}={chosen}; give only one version");
        Ok(())
    }

    /// The component that contains the library, if it is versioned separately from the toolkit.
    pub fn own_versioned_component(&self, library: &str) -> Option<&str> {
        let name = self.libraries.get(library)?.components.first()?;
        (!self.components.get(name)?.version.is_empty()).then_some(name)
    }

    /// The header folders of the library and its dependencies, for components that are not wheels.
    pub fn header_folders(&self, library: &str) -> Vec<PathBuf> {
        let own = &self.libraries[library];
        let libraries = [own].into_iter().chain(own.needs.iter().map(|name| &self.libraries[name]));
        let components = libraries.flat_map(|library| &library.components);
        components.filter_map(|name| self.components[name].folder.clone()).collect()
    }

    /// Resolves a library's name or alias, ignoring case.
    pub fn library_name(&self, typed: &str) -> Result<&str> {
        let is_typed = |name: &String| name.eq_ignore_ascii_case(typed.trim());
        let by_alias = || {
            let mut libraries = self.libraries.iter();
            Some(libraries.find(|(_, library)| library.aliases.iter().any(is_typed))?.0)
        };
        let found = self.libraries.keys().find(|name| is_typed(name)).or_else(by_alias);
        found.map(String::as_str).ok_or_else(|| {
            anyhow!(suggest::unknown("library", typed, self.libraries.keys().map(String::as_str)))
        })
    }

    /// Like [`Self::with_needs`], but also adds the `load.needs` libraries that come in the same
    /// wheel, since they cost no extra download.
    fn with_siblings(&self, roots: &[String]) -> Vec<&str> {
        let mut wanted = roots.to_vec();
        for library in self.with_needs(roots).into_iter().map(|name| &self.libraries[name]) {
            let is_sibling = |name: &&String| {
                self.libraries[*name].components.first() == library.components.first()
            };
            wanted.extend(library.loads_first().iter().filter(is_sibling).cloned());
        }
        self.with_needs(&wanted)
    }

    /// The libraries and all their dependencies, in the manifest's order.
    pub fn with_needs(&self, libraries: &[String]) -> Vec<&str> {
        let (mut wanted, mut all) = (Vec::from_iter(libraries), Vec::new());
        // A library comes after its dependencies, so one backward pass finds them all.
        for (name, library) in self.libraries.iter().rev() {
            if wanted.contains(&name) {
                wanted.extend(&library.needs);
                all.push(name.as_str());
            }
        }
        all.reverse();
        all
    }
}
