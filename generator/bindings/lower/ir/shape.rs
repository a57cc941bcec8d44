//! What one definition is in Rust.
//!
//! Equality here means "the same Rust definition, provided that the names in it mean the same".

use super::{ConstValue, PassedIds, RustEnum, RustEq, RustRecord};
use crate::compat::{Guard, LibraryVersion, SymbolRule};
use crate::model::{Signature, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// `ty` is `None` for text.
    Constant {
        ty: Option<RustEq<Type>>,
        value: ConstValue,
    },
    Enum(RustEnum),
    Handle {
        inner: RustEq<Type>,
        kind: HandleKind,
    },
    Opaque,
    Record(RustRecord),
    Alias(RustEq<Type>),
    /// A `pub use`, which unlike an alias also names a newtype's constructor.
    Reexport {
        module: Option<String>,
        /// As Rust spells it, in the finished crate.
        name: String,
        is_newtype: bool,
    },
    Function(RustFunction),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HandleKind {
    Pointer,
    /// An integer that is an address.
    Address,
    Number,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RustFunction {
    pub symbol: Symbol,
    pub per_thread_symbol: Option<Symbol>,
    /// The parameter names are valid in Rust.
    pub signature: RustEq<Signature>,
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

/// Bits that a call sets in an integer argument, unless the caller has set any of `mask`.
#[derive(Clone, Debug, PartialEq)]
pub struct DefaultFlag {
    /// The parameter's position.
    pub param: usize,
    /// The constant that has the bits.
    pub name: String,
    pub bits: i128,
    pub mask: i128,
}

/// Rust looks up types and values apart, and a newtype is both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Type,
    Value,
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
