//! Describes each release module, such as `v13_3`, the library modules in it, and their
//! definitions.

use std::collections::BTreeMap;

use super::{
    CodeRow, DefaultStream, Destructor, EnumKind, Inherited, Namespace, Prelude, RustEnum,
    RustFunction, Shape, Submodule, TargetsByName, TypedItem,
};
use crate::model::{MinorRelease, PerTarget, TargetSet};
use crate::rust::names::RustNames;

/// The name of the private module that defines the types that several libraries declare.
pub const SHARED: &str = "shared";

pub struct ReleaseModule {
    pub version: MinorRelease,
    /// The targets on which the release module is public. It is also compiled, privately, on
    /// targets that only later releases support, because those releases re-export from it.
    pub targets: TargetSet,
    /// A library's module comes after the modules that it imports from.
    pub modules: Vec<Module>,
}

/// The Rust module of one library in one release, such as `v13_3::driver`.
#[derive(Default)]
pub struct Module {
    pub library: String,
    pub title: String,
    /// The URL of the library's manual.
    pub manual: Option<String>,
    /// The name of the oldest known release of the library, as Markdown.
    pub oldest: Option<String>,
    pub release: MinorRelease,
    /// The targets for which the module is compiled.
    pub targets: TargetSet,
    /// The name of the static that loads the library.
    pub loader: String,
    pub has_per_thread: bool,
    /// Whether the module has the function `include_dirs`.
    pub has_includes: bool,
    /// The previous release, if this module re-exports that release's module.
    pub base: Option<MinorRelease>,
    /// Every item of the module by its C name, including those re-exported from earlier releases.
    pub definitions: BTreeMap<String, Definition>,
    /// The `cfg` predicate of each definition that only some Cargo features need.
    pub feature_cfgs: BTreeMap<String, String>,
    /// The names that the previous release exports and this release has removed.
    pub dropped: Vec<Dropped>,
    pub submodules: Vec<Submodule>,
    /// `None` if the previous release's prelude is re-exported unchanged.
    pub prelude: Option<Prelude>,
    /// Every item of the submodule `typed`, including those re-exported from earlier releases.
    pub typed: Vec<TypedItem>,
    /// Whether this release has a `typed` of its own, and does not re-export the previous one whole.
    pub defines_typed: bool,
    /// The handles that get their `Destroy` implementation in this module.
    pub destructors: Vec<Destructor>,
    /// The handles of this library that have such an implementation, here or in another module.
    pub owned: TargetsByName,
    pub inherited: Inherited,
    /// The Rust name of each item. All releases of one major version use the same names.
    pub rust_names: RustNames,
    /// The C names of items that are defined under another Rust name, and that the crate's root
    /// also exports under the C name.
    pub aliases: Vec<String>,
}

impl Module {
    /// The definitions that are new or changed in this release, and so are not re-exported from an
    /// earlier one.
    pub fn own(&self) -> impl Iterator<Item = (&str, &Definition)> {
        let own =
            self.definitions.iter().filter(|(_, definition)| definition.origin == self.release);
        own.map(|(name, definition)| (name.as_str(), definition))
    }

    /// Whether the item `name` is re-exported from an earlier release.
    pub fn inherits(&self, name: &str) -> bool {
        self.definitions.get(name).is_some_and(|definition| definition.origin != self.release)
    }

    /// `None` if the module has no `checked` submodule, or re-exports the previous release's
    /// unchanged.
    pub fn checked(&self) -> Option<&Submodule> {
        self.submodules.iter().find(|submodule| submodule.path() == "checked")
    }

    /// The symbol to give as the function's `doc(alias)`, unless an item already has that name.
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
            function.per_thread_symbol.as_deref().filter(|_| stream == DefaultStream::PerThread);
        let symbol = &per_thread.unwrap_or(&function.symbol).name;
        // An assembler label may contain characters that `doc(alias)` rejects.
        let is_word = symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_other = !self.definitions.contains_key(symbol) && symbol != self.rust_names.of(name);
        (is_word && is_other && !symbol.is_empty()).then_some(symbol)
    }
}

/// One named item of a library's module.
#[derive(Clone)]
pub struct Definition {
    pub shapes: PerTarget<Shape>,
    /// The release whose module defines the item. Later releases re-export it.
    pub origin: MinorRelease,
    pub declaration: CDeclaration,
    /// The documentation, as Markdown.
    pub docs: String,
}

/// The C declaration that a definition binds. For a type that several libraries declare, this is
/// the declaration in the first library that has the type.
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

    /// The targets on which the definition has a Rust form that `is_wanted` accepts.
    pub fn targets_where(&self, is_wanted: impl Fn(&Shape) -> bool) -> TargetSet {
        self.shapes
            .variants()
            .filter(|(_, shape)| is_wanted(shape))
            .flat_map(|(on, _)| on)
            .collect()
    }

    /// The explanation of each status code, if this is a status enum.
    pub fn status_table(&self) -> Option<&[CodeRow]> {
        if let EnumKind::Status(table) = &self.enumeration()?.kind { Some(table) } else { None }
    }

    /// The enum, if this is one. Any target's definition will do, since each lists all the values.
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

/// A name that the previous release exports and this release must hide.
pub struct Dropped {
    pub name: String,
    pub targets: TargetSet,
    pub namespace: Namespace,
    pub was_function: bool,
}
