//! The arguments in which a function passes ids that other library versions number differently.

use crate::compat::IdTable;
use crate::model::Access;

/// A set of constants that a function passes, and how other libraries number it.
#[derive(Clone, Debug, PartialEq)]
pub struct PassedIds {
    pub pattern: String,
    /// The loader uses the first table that covers the loaded library.
    pub tables: Vec<IdTable>,
    pub carriers: Vec<Carrier>,
}

/// A parameter that passes one or more structs with an id in each.
#[derive(Clone, Debug, PartialEq)]
pub struct Carrier {
    /// The position of the parameter.
    pub param: usize,
    /// The Rust name of the field that holds the id.
    pub field: String,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Value,
    Pointer {
        length: Length,
        access: Access,
    },
    /// A pointer whose role does not say how many structs the function reads.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Fixed(u64),
    /// The position of the parameter that holds the length.
    Param(usize),
}
