//! Describes a library's `typed` submodule, and the functions that destroy its handles.

use std::ops::Range;

use crate::compat::VersionBound;
use crate::model::attribute::{Access, ValueType};
use crate::model::{MinorRelease, TargetSet, Type};

/// A key, function or trait implementation of `typed`. Each type name in it is a path from the
/// release module, such as `cublas::cublasOperation_t`.
#[derive(Clone, PartialEq)]
pub struct TypedItem {
    pub name: String,
    pub targets: TargetSet,
    pub kind: TypedKind,
    pub docs: String,
    /// The release whose `typed` defines the item. Later releases re-export it.
    pub origin: MinorRelease,
    /// The releases that define the types and functions which the item uses.
    pub uses: Vec<MinorRelease>,
}

#[derive(Clone, PartialEq)]
pub enum TypedKind {
    Key {
        enumeration: Type,
        value: ValueType,
        access: Option<Access>,
        /// The library versions in which the value has another type.
        refused: Vec<Range<VersionBound>>,
    },
    Function {
        access: Access,
        params: Vec<(String, TypedParam)>,
        deprecated: bool,
    },
    /// The item's name is the value of `enumeration` that stands for `ty`.
    Element {
        enumeration: Type,
        ty: Type,
    },
}

#[derive(Clone, PartialEq)]
pub enum TypedParam {
    Plain(Type),
    Key(Type),
    Value,
    Size,
    /// A pointer to the size, which the function may change.
    SizePointer,
    /// A pointer that receives how much was written.
    Written,
    ElementType(Type),
}

/// An implementation of `Destroy`.
pub struct Destructor {
    pub handle: String,
    pub function: String,
    pub targets: TargetSet,
    /// Whether the function takes a pointer to the handle.
    pub takes_pointer: bool,
    pub returns_status: bool,
}
