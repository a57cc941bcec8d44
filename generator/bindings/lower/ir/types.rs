//! Enums, structs, unions and the values of constants, as Rust will define them.

use std::ops::Deref;

use super::CodeRow;
use crate::model::{
    Access, MinorRelease, PerTarget, RecordKind, Scalar, Signature, Target, TargetSet, Type, Value,
};
use crate::rust::layout::Repr;
use crate::rust::names::RustNames;

#[derive(Clone, Debug, PartialEq)]
pub struct RustEnum {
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
pub enum ConstValue {
    Plain(Value),
    Bool(bool),
    /// A `c_char` outside ASCII, whose sign depends on the target.
    Char(u8),
    Address(Access, u64),
    Newtype(String, Box<ConstValue>),
    /// A struct or union that is zero but for these.
    Record(Vec<Assignment>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub place: Vec<PathStep>,
    /// A bit-field's start and width, in the bytes at `place`.
    pub bits: Option<(usize, u32)>,
    pub value: ConstValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PathStep {
    Field(String),
    Index(u64),
    /// What a newtype wraps.
    Inner,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RustRecord {
    pub kind: RecordKind,
    pub repr: Repr,
    pub fields: Vec<RustField>,
    pub bit_fields: Vec<BitField>,
    /// Whether `Debug` may copy the fields. If not, it is derived, which compiles more slowly.
    pub is_small: bool,
    /// The position of the anonymous member that `Deref` reaches.
    pub deref: Option<usize>,
    /// The version field, and the constant that belongs in it.
    pub version: Option<(String, String)>,
    pub status: Option<StatusStruct>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RustField {
    /// Its C name, unless it is only bytes of ours.
    pub declared: Option<String>,
    pub name: String,
    pub ty: RustEq<Type>,
    pub docs: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BitField {
    pub declared: String,
    /// The getter.
    pub name: String,
    pub setter: String,
    pub ty: RustEq<Type>,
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
pub struct StatusStruct {
    pub code: String,
    pub code_type: String,
    pub detail: String,
    pub detail_type: String,
    pub detail_when: String,
}

/// Compares by Rust's type identity, so that `c_uint` equals `u32`.
#[derive(Clone, Debug)]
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
