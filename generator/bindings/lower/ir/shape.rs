//! What one definition is in Rust.
//!
//! Equality here means "the same Rust definition, provided that the names in it mean the same".

use std::ops::Deref;

use super::Namespace;
use crate::bindings::lower::CodeRow;
use crate::bindings::lower::ids::PassedIds;
use crate::bindings::lower::per_thread::DefaultFlag;
use crate::compat::{Guard, LibraryVersion, SymbolRule};
use crate::model::{
    Access, MinorRelease, PerTarget, RecordKind, Scalar, Signature, Target, TargetSet, Type, Value,
};
use crate::rust::layout::Repr;
use crate::rust::names::RustNames;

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
    pub rust_names: RustNames,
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
    pub since: LibraryVersion,
    /// Where it is refused, and where another serves. Older libraries come first.
    pub rules: Vec<SymbolRule>,
    /// The constants in its arguments that some libraries number otherwise.
    pub ids: Vec<PassedIds>,
    /// Set where C's per-thread form is an inline function that adds a flag.
    pub flag: Option<DefaultFlag>,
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
