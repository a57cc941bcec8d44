//! Describes the arguments that contain ids: constants that are listed under `[ids]` in the
//! annotations, because library versions number them differently.

use crate::compat::IdTable;
use crate::model::Access;

/// The constants of one `[ids]` entry that a function takes, and their numbers in other versions of
/// the library.
#[derive(Clone, PartialEq)]
pub struct PassedIds {
    pub pattern: String,
    /// The loader uses the first table whose version range includes the loaded library.
    pub tables: Vec<IdTable>,
    pub carriers: Vec<Carrier>,
}

/// A parameter that passes one or more structs that each contain an `[ids]` constant.
#[derive(Clone, PartialEq)]
pub struct Carrier {
    /// The position of the parameter.
    pub param: usize,
    /// The Rust name of the field that holds the id.
    pub field: String,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Value,
    Pointer {
        length: Length,
        access: Access,
    },
    /// A pointer whose `[roles]` entry does not say how many structs the function reads.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Fixed(u64),
    /// The position of the parameter that holds the length.
    Param(usize),
}
