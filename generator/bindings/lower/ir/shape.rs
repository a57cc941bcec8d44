//! The Rust form of one definition on one target, which is called its shape.
//!
//! Two shapes are equal if they are the same Rust definition, provided that the types they name are
//! also the same.

use super::{ConstValue, PassedIds, RustEnum, RustEq, RustRecord};
use crate::compat::{Guard, LibraryVersion, OtherMajor, SymbolRule};
use crate::model::{Signature, Type};

#[derive(Clone, PartialEq)]
pub enum Shape {
    /// `ty` is `None` for a string constant.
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
    /// A `pub use`. Unlike a type alias, it also brings in a newtype's constructor.
    Reexport {
        module: Option<String>,
        /// The original's C name, which the `rust_names` pass replaces with its Rust name.
        name: String,
        is_newtype: bool,
    },
    Function(RustFunction),
}

#[derive(Clone, Copy, PartialEq)]
pub enum HandleKind {
    Pointer,
    /// An integer that holds a memory address.
    Address,
    Number,
}

#[derive(Clone, PartialEq)]
pub struct RustFunction {
    pub symbol: Symbol,
    pub per_thread_symbol: Option<Box<Symbol>>,
    /// The `rust_names` pass makes the parameter names valid in Rust.
    pub signature: RustEq<Signature>,
    pub deprecated: bool,
    /// Whether the function returns a status, which can also report that the library failed to
    /// load. Any other return type is wrapped in a `Result`.
    pub returns_status: bool,
    /// The library versions with which the function may be called, if other versions expect a
    /// struct of another size.
    pub guard: Option<Guard>,
    /// The Doxygen group that the header puts the function in.
    pub group: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct Symbol {
    pub name: String,
    /// The first known CUDA release, or version of the library, that exports the symbol.
    pub since: LibraryVersion,
    /// The library versions for which the call is refused or uses another symbol, oldest first.
    pub rules: Vec<SymbolRule>,
    /// Where in the other major releases the loader has no symbol to call.
    pub unreachable_in: Vec<OtherMajor>,
    /// The constants in the function's arguments that other versions of the library number
    /// differently.
    pub ids: Vec<PassedIds>,
    /// The flag that the call adds to an argument, if the header implements the per-thread default
    /// stream with an inline function that only adds this flag.
    pub flag: Option<DefaultFlag>,
}

/// Bits that a call sets in an integer argument, unless the caller has set a bit of `mask`.
#[derive(Clone, PartialEq)]
pub struct DefaultFlag {
    /// The parameter's position.
    pub param: usize,
    /// The name of the constant whose value is `bits`.
    pub name: String,
    pub bits: i128,
    pub mask: i128,
}

/// Rust has separate namespaces for types and values. A newtype is in both, as its constructor is a
/// value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Type,
    Value,
}

impl Shape {
    /// The names of the other definitions in the same module that this definition refers to.
    pub fn references(&self) -> Vec<&str> {
        let mut names = Vec::new();
        match self {
            Self::Constant { ty, .. } => ty.iter().for_each(|ty| ty.collect_names(&mut names)),
            Self::Handle { inner: ty, .. } | Self::Alias(ty) => ty.collect_names(&mut names),
            Self::Record(record) => {
                let bit_fields = record.bit_fields.iter().map(|field| &field.ty);
                let types = record.fields.iter().map(|field| &field.ty).chain(bit_fields);
                types.for_each(|ty| ty.collect_names(&mut names));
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
