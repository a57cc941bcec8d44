//! The module of each library in each release, and its definitions.

use std::collections::BTreeMap;

use super::{
    DefaultStream, Inherited, Namespace, Prelude, RustEnum, RustFunction, Shape, Submodule,
};
use crate::model::{MinorRelease, PerTarget, TargetSet};
use crate::rust::names::RustNames;

/// The private module of the types that several libraries declare.
pub const SHARED: &str = "shared";

pub struct ReleaseModule {
    pub version: MinorRelease,
    /// Where users see it. It is also compiled, privately, where only later releases exist.
    pub targets: TargetSet,
    /// A module comes after those that it imports from.
    pub modules: Vec<Module>,
}

/// One library in one release.
#[derive(Default)]
pub struct Module {
    pub library: String,
    pub title: String,
    /// The address of the library's manual.
    pub manual: Option<String>,
    /// The oldest release of it that is known, as Markdown.
    pub oldest: Option<String>,
    pub release: MinorRelease,
    /// Where it is compiled.
    pub targets: TargetSet,
    /// The static that loads the library.
    pub loader: String,
    pub has_per_thread: bool,
    /// Whether it offers `include_dirs`.
    pub has_includes: bool,
    /// The release whose module it re-exports.
    pub base: Option<MinorRelease>,
    /// Everything that it offers, inherited or not.
    pub definitions: BTreeMap<String, Definition>,
    /// The `cfg` predicate of each definition that only some features need.
    pub feature_cfgs: BTreeMap<String, String>,
    /// What the base offers and this module must not.
    pub dropped: Vec<Dropped>,
    pub submodules: Vec<Submodule>,
    /// `None` if the earlier release's serves as it is.
    pub prelude: Option<Prelude>,
    pub inherited: Inherited,
    /// The same in each release of the library's major.
    pub rust_names: RustNames,
    /// The respelled items that users also get under their C names.
    pub aliases: Vec<String>,
}

impl Module {
    /// What this module writes out itself.
    pub fn own(&self) -> impl Iterator<Item = (&str, &Definition)> {
        let own =
            self.definitions.iter().filter(|(_, definition)| definition.origin == self.release);
        own.map(|(name, definition)| (name.as_str(), definition))
    }

    /// `None` if it has no `checked`, or takes the earlier release's as it is.
    pub fn checked(&self) -> Option<&Submodule> {
        self.submodules.iter().find(|it| it.path() == "checked")
    }

    /// The symbol that a search should find the function by, unless that is an item's own name.
    pub fn search_alias(
        &self,
        name: &str,
        targets: TargetSet,
        stream: DefaultStream,
    ) -> Option<&str> {
        let Shape::Function(function) = self.definitions.get(name)?.shapes.get(targets.first()?)?
        else {
            return None;
        };
        let per_thread =
            function.per_thread_symbol.as_ref().filter(|_| stream == DefaultStream::PerThread);
        let symbol = &per_thread.unwrap_or(&function.symbol).name;
        // An assembler label may hold what `doc(alias)` refuses.
        let is_word = symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_other = !self.definitions.contains_key(symbol) && symbol != self.rust_names.of(name);
        (is_word && is_other && !symbol.is_empty()).then_some(symbol)
    }
}

/// What a name of a module stands for.
#[derive(Clone)]
pub struct Definition {
    pub shapes: PerTarget<Shape>,
    /// The release that defines it.
    pub origin: MinorRelease,
    pub declaration: CDeclaration,
    /// Markdown.
    pub docs: String,
}

/// The C declaration that a definition binds. A shared type keeps that of its first library.
#[derive(Clone)]
pub struct CDeclaration {
    pub library: String,
    pub name: String,
    pub tag: Option<String>,
}

impl Definition {
    pub fn functions(&self) -> impl Iterator<Item = (TargetSet, &RustFunction)> {
        self.shapes.variants().filter_map(|(targets, shape)| match shape {
            Shape::Function(function) => Some((targets, function)),
            _ => None,
        })
    }

    /// An enum has the same values in each of its shapes.
    pub fn enumeration(&self) -> Option<&RustEnum> {
        self.shapes.values().find_map(|shape| match shape {
            Shape::Enum(enumeration) => Some(enumeration),
            _ => None,
        })
    }

    pub fn enums_mut(&mut self) -> impl Iterator<Item = &mut RustEnum> {
        self.shapes.values_mut().filter_map(|shape| match shape {
            Shape::Enum(enumeration) => Some(enumeration),
            _ => None,
        })
    }
}

pub struct Dropped {
    pub name: String,
    pub targets: TargetSet,
    pub namespace: Namespace,
    pub was_function: bool,
}
