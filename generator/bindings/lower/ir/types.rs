//! Enums, structs, unions and the values of constants, as Rust will define them.

use std::ops::Deref;

use super::CodeRow;
use crate::model::{
    Access, MinorRelease, PerTarget, RecordKind, Scalar, Signature, Target, TargetSet, Type, Value,
};
use crate::rust::layout::Repr;
use crate::rust::names::RustNames;

#[derive(Clone, PartialEq)]
pub struct RustEnum {
    pub repr: Scalar,
    pub kind: EnumKind,
    /// Whether this is a status enum whose codes above zero are warnings.
    pub has_warnings: bool,
    /// The enumerators. In the release that defines the enum, this includes those that later
    /// releases add.
    pub values: Vec<EnumValue>,
    pub rust_names: RustNames,
}

#[derive(Clone, PartialEq)]
pub enum EnumKind {
    Plain,
    Flags,
    /// A status enum, with its table of explanations sorted by value.
    Status(Vec<CodeRow>),
}

#[derive(Clone, PartialEq)]
pub struct EnumValue {
    pub name: String,
    pub value: PerTarget<i128>,
    /// The release that added the value, if that is later than the release that defines the enum.
    pub added: Option<MinorRelease>,
    pub docs: String,
}

impl EnumValue {
    /// The value on `target`. If the headers declare the enumerator for only some of `targets`, it
    /// gets the same value on the rest.
    pub fn on(&self, target: Target, targets: TargetSet) -> Option<i128> {
        let elsewhere = || self.value.variants().find(|(on, _)| !(*on & targets).is_empty());
        self.value.get(target).or_else(|| Some(elsewhere()?.1)).copied()
    }
}

#[derive(Clone, PartialEq)]
pub enum ConstValue {
    Plain(Value),
    Bool(bool),
    /// A `c_char` outside ASCII, whose sign depends on the target.
    Char(u8),
    Address(Access, u64),
    Newtype(String, Box<ConstValue>),
    /// A struct or union that is all zeros except for these members.
    Record(Vec<Assignment>),
}

/// One nonzero member of a struct constant.
#[derive(Clone, PartialEq)]
pub struct Assignment {
    pub place: Vec<PathStep>,
    /// A bit-field's start and width, in the bytes at `place`.
    pub bits: Option<(usize, u32)>,
    pub value: ConstValue,
}

#[derive(Clone, PartialEq)]
pub enum PathStep {
    Field(String),
    Index(u64),
    /// The field `.0` of a newtype.
    Inner,
}

#[derive(Clone, PartialEq)]
pub struct RustRecord {
    pub kind: RecordKind,
    pub repr: Repr,
    pub fields: Vec<RustField>,
    pub bit_fields: Vec<BitField>,
    /// Whether the record is small enough for the generated crate's macro that implements `Debug`
    /// by copying the fields. Otherwise `Debug` is derived, which compiles more slowly.
    pub is_small: bool,
    /// The index of the anonymous member that is the target of `Deref`.
    pub deref: Option<usize>,
    /// The name of the version field, and of the constant that `versioned()` stores in it.
    pub version: Option<(String, String)>,
    pub status: Option<StatusStruct>,
}

#[derive(Clone, PartialEq)]
pub struct RustField {
    /// The C name. It is `None` for padding and for the bytes that store bit-fields.
    pub declared: Option<String>,
    pub name: String,
    pub ty: RustEq<Type>,
    pub docs: String,
}

#[derive(Clone, PartialEq)]
pub struct BitField {
    pub declared: String,
    /// The name of the getter.
    pub name: String,
    pub setter: String,
    pub ty: RustEq<Type>,
    /// The integer type underlying `ty`.
    pub scalar: Scalar,
    /// The newtype around that integer, if `ty` is an enum or a handle.
    pub newtype: Option<String>,
    /// The name of the byte array that stores the field. `start` and `width` count bits in that
    /// array.
    pub storage: String,
    pub start: usize,
    pub width: u32,
    pub docs: String,
}

/// A struct that functions return in place of a status. Its field `detail` holds a second status,
/// which is valid when the field `code` equals `detail_when`.
#[derive(Clone, PartialEq)]
pub struct StatusStruct {
    pub code: String,
    pub code_type: String,
    pub detail: String,
    pub detail_type: String,
    pub detail_when: String,
}

/// Wraps a type or a signature so that `==` compares as Rust does: `c_uint` equals `u32`.
#[derive(Clone)]
pub struct RustEq<T>(pub T);

impl PartialEq for RustEq<Type> {
    fn eq(&self, other: &Self) -> bool {
        self.same_as(other)
    }
}

impl PartialEq for RustEq<Signature> {
    fn eq(&self, other: &Self) -> bool {
        self.same_as(other)
    }
}

impl<T> Deref for RustEq<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}
