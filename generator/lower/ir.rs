//! The crate as lowering leaves it. Items and enumerators go by their C names, beside a [`Spelling`].
//!
//! Equality here means "the same Rust definition, provided that the names in it mean the same".

use std::collections::BTreeMap;
use std::ops::Deref;

use super::guards::Guard;
use super::names::Spelling;
use super::rules::Rule;
use super::{CodeRow, Inherited, Mark, Package, Prelude, StatusPage, Submodule};
use crate::model::{
    Access, MinorRelease, PerTarget, RecordKind, Repr, Scalar, Signature, Target, TargetSet, Type,
    Value,
};

/// The private module of the types that several libraries declare.
pub const SHARED: &str = "shared";

pub struct Crate<'a> {
    pub package: Package<'a>,
    pub releases: Vec<ReleaseModule>,
    pub status_pages: Vec<StatusPage>,
    /// What the maintainer should add to the annotations.
    pub warnings: Vec<String>,
}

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
    pub gates: BTreeMap<String, String>,
    /// What the base offers and this module must not.
    pub dropped: Vec<Dropped>,
    pub submodules: Vec<Submodule>,
    /// `None` if the earlier release's serves as it is.
    pub prelude: Option<Prelude>,
    pub inherited: Inherited,
    /// The same in each release of the library's major.
    pub spelling: Spelling,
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
}

/// What a name of a module stands for.
#[derive(Clone)]
pub struct Definition {
    pub shapes: PerTarget<Shape>,
    /// The release that defines it.
    pub origin: MinorRelease,
    pub declaration: Declaration,
    /// Markdown.
    pub docs: String,
}

/// The C declaration that a definition binds. A shared type keeps that of its first library.
#[derive(Clone)]
pub struct Declaration {
    pub library: String,
    pub name: String,
    pub tag: Option<String>,
}

impl Definition {
    pub fn functions(&self) -> impl Iterator<Item = (TargetSet, &Function)> {
        self.shapes.variants().filter_map(|(targets, shape)| match shape {
            Shape::Function(function) => Some((targets, function)),
            _ => None,
        })
    }

    /// An enum has the same values in each of its shapes.
    pub fn enumeration(&self) -> Option<&Enum> {
        self.shapes.values().find_map(|shape| match shape {
            Shape::Enum(enumeration) => Some(enumeration),
            _ => None,
        })
    }

    pub fn enums_mut(&mut self) -> impl Iterator<Item = &mut Enum> {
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

/// Rust looks up types and values apart, and a newtype is both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Type,
    Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// `ty` is `None` for text.
    Constant {
        ty: Option<Same<Type>>,
        value: Literal,
    },
    Enum(Enum),
    Handle {
        inner: Same<Type>,
        kind: HandleKind,
    },
    Opaque,
    Record(Record),
    Alias(Same<Type>),
    /// A `pub use`, which unlike an alias also names a newtype's constructor.
    Reexport {
        module: Option<String>,
        /// As Rust spells it, in the finished crate.
        name: String,
        is_newtype: bool,
    },
    Function(Function),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HandleKind {
    Pointer,
    /// An integer that is an address.
    Address,
    Number,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub repr: Scalar,
    pub kind: EnumKind,
    /// Whether it is a status whose codes above zero are warnings.
    pub has_warnings: bool,
    /// Where it is defined, those that later releases add are here too.
    pub values: Vec<EnumValue>,
    pub spelling: Spelling,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EnumKind {
    Plain,
    Flags,
    /// With its table, sorted by value.
    Status(Vec<CodeRow>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct EnumValue {
    pub name: String,
    pub value: PerTarget<i128>,
    /// The release that added it, if the enum was there before.
    pub added: Option<MinorRelease>,
    pub docs: String,
}

impl EnumValue {
    /// Its value on one of `targets`. One that only some headers name is valid on all of them.
    pub fn on(&self, target: Target, targets: TargetSet) -> Option<i128> {
        let elsewhere = || self.value.variants().find(|(on, _)| !(*on & targets).is_empty());
        self.value.get(target).or_else(|| Some(elsewhere()?.1)).copied()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Plain(Value),
    Bool(bool),
    /// A `c_char` outside ASCII, whose sign depends on the target.
    Char(u8),
    Address(Access, u64),
    Newtype(String, Box<Literal>),
    /// A struct or union that is zero but for these.
    Record(Vec<Assignment>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub place: Vec<Place>,
    /// A bit-field's start and width, in the bytes at `place`.
    pub bits: Option<(usize, u32)>,
    pub value: Literal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Field(String),
    Index(u64),
    /// What a newtype wraps.
    Inner,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub kind: RecordKind,
    pub repr: Repr,
    pub fields: Vec<Field>,
    pub bit_fields: Vec<BitField>,
    /// Whether `Debug` may copy the fields. If not, it is derived, which compiles more slowly.
    pub is_small: bool,
    /// The position of the anonymous member that `Deref` reaches.
    pub deref: Option<usize>,
    /// The version field, and the constant that belongs in it.
    pub version: Option<(String, String)>,
    pub status: Option<StatusWrapper>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its C name, unless it is only bytes of ours.
    pub declared: Option<String>,
    pub name: String,
    pub ty: Same<Type>,
    pub docs: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BitField {
    pub declared: String,
    /// The getter.
    pub name: String,
    pub setter: String,
    pub ty: Same<Type>,
    /// The integer under `ty`, and the newtype around it if there is one.
    pub scalar: Scalar,
    pub newtype: Option<String>,
    /// The byte array that holds it, and its bits there.
    pub storage: String,
    pub start: usize,
    pub width: u32,
    pub docs: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StatusWrapper {
    pub code: String,
    pub code_type: String,
    pub detail: String,
    pub detail_type: String,
    pub detail_when: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub symbol: Symbol,
    pub per_thread_symbol: Option<Symbol>,
    /// The parameter names are valid in Rust.
    pub signature: Same<Signature>,
    pub deprecated: bool,
    /// Whether its result can also say that the library was not reached. If not, it is wrapped
    /// in a `Result`.
    pub returns_status: bool,
    /// The releases that it may call, if some expect a struct of another size.
    pub guard: Option<Guard>,
    /// The header's group for it.
    pub group: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    /// The first release known to have it, or the first version.
    pub since: Mark,
    /// Where it is refused, and where another serves. Older libraries come first.
    pub rules: Vec<Rule>,
}

/// Compares by Rust's type identity, so that `c_uint` equals `u32`.
#[derive(Clone, Debug)]
pub struct Same<T>(pub T);

impl PartialEq for Same<Type> {
    fn eq(&self, other: &Self) -> bool {
        self.same_as(other)
    }
}

impl PartialEq for Same<Signature> {
    fn eq(&self, other: &Self) -> bool {
        self.same_as(other)
    }
}

impl<T> Deref for Same<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl Shape {
    /// The definitions of the same module that this one names.
    pub fn references(&self) -> Vec<&str> {
        let mut names = Vec::new();
        match self {
            Self::Constant { ty, .. } => ty.iter().for_each(|ty| ty.collect_names(&mut names)),
            Self::Handle { inner: ty, .. } | Self::Alias(ty) => ty.collect_names(&mut names),
            Self::Record(record) => {
                let bit_fields = record.bit_fields.iter().map(|field| &field.ty);
                record
                    .fields
                    .iter()
                    .map(|field| &field.ty)
                    .chain(bit_fields)
                    .for_each(|ty| ty.collect_names(&mut names));
                names.extend(record.version.iter().map(|(_, constant)| constant.as_str()));
            }
            Self::Reexport { module: None, name, .. } => names.push(name),
            Self::Function(function) => return function.signature.names(),
            Self::Enum(_) | Self::Opaque | Self::Reexport { .. } => {}
        }
        names
    }

    pub fn is_newtype(&self) -> bool {
        matches!(
            self,
            Self::Enum(_) | Self::Handle { .. } | Self::Reexport { is_newtype: true, .. }
        )
    }

    pub fn occupies(&self, namespace: Namespace) -> bool {
        let is_value = matches!(self, Self::Constant { .. } | Self::Function(_));
        self.is_newtype() || is_value == (namespace == Namespace::Value)
    }
}
