//! Gives the user's types and constants Rust names that collide with nothing in the templates.
//!
//! A test gives every word of the templates to each kind of name, and compiles the result.

use std::collections::{HashMap, HashSet};

use super::merge::Merged;
use super::types;
use crate::kernels::model::Origin;
use crate::model::{Item, Scalar, Type};
use crate::rust::names::{self, NameAllocator};

/// What `Kernels` has beside the kernels.
pub const METHODS: [&str; 3] = ["from_module", "load", "module"];

/// What the top of a file defines, imports or relies on, in either flavour.
#[rustfmt::skip]
const ITEMS: &[&str] = &[
    "Arc", "CudaContext", "CudaModule", "CudaStream", "Default", "Device", "DevicePtr",
    "DeviceRepr", "DriverError", "Entry", "Input", "Kernels", "LaunchConfig", "LoadError", "Module",
    "Output", "Padding", "Pod", "Result", "Stream", "ValidAsZeroBits", "Value", "Zeroable",
    "ctk_core", "cudarc", "core", "half", "i128", "source", "support", "u128",
];

/// Its variables and functions, and those of `derive`. A constant or a newtype of such a name would
/// take their place.
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "Err", "None", "Ok", "Some", "align_of", "arg", "arguments", "config", "context", "device", "f",
    "kernel", "module", "other", "size_of", "state", "stream", "value",
];

/// Those of them that a launcher's body uses, or that no variable can be called.
const IN_LAUNCHER: &[&str] = &[
    "DriverError",
    "Err",
    "None",
    "Ok",
    "Some",
    "Value",
    "arg",
    "arguments",
    "config",
    "kernel",
    "stream",
];

pub struct Names<'a> {
    /// Of each type by its key, and each constant by its expression.
    types: HashMap<&'a str, String>,
    constants: HashMap<&'a str, String>,
    /// Those that a parameter cannot have.
    patterns: HashSet<String>,
}

impl<'a> Names<'a> {
    pub fn new(merged: &Merged<'a>) -> Self {
        let (mut speller, mut patterns) = (NameAllocator::default(), HashSet::new());
        let mut give = |wanted: &str, is_pattern: bool| {
            let is_value =
                |it: &str| VALUES.contains(&it) || it.starts_with("__self") && !it.ends_with('_');
            let is_ours = |it: &str| ITEMS.contains(&it) || names::is_used_type(it);
            let name = speller.fresh(wanted, |it| is_ours(it) || (is_pattern && is_value(it)));
            patterns.extend(is_pattern.then(|| name.clone()));
            name
        };
        let types = merged.types.iter().map(|(key, it)| match (&it.origin, &it.item) {
            (Origin::Rust(path), _) => (*key, path.clone()),
            (_, Item::Opaque { .. }) => (*key, "c_void".to_owned()),
            _ => (*key, give(&it.name, types::wrapped(it).is_some())),
        });
        let types = types.collect();
        let constants =
            merged.constants.iter().map(|(it, _)| (&*it.expression, give(&it.name, true)));
        Self { types, constants: constants.collect(), patterns }
    }

    pub fn of(&self, key: &str) -> &str {
        &self.types[key]
    }

    pub fn of_constant(&self, expression: &str) -> &str {
        &self.constants[expression]
    }

    pub fn is_type(&self, name: &str) -> bool {
        self.types.values().any(|it| it == name)
    }

    pub fn is_no_parameter(&self, name: &str) -> bool {
        IN_LAUNCHER.contains(&name) || self.patterns.contains(name)
    }

    /// The type as it lies in memory, where any bits are a valid value of it.
    pub fn stored(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar::Bool) => "u8".to_owned(),
            Type::Scalar(Scalar::Char) => "i8".to_owned(),
            Type::Scalar(scalar) => scalar.rust_name().to_owned(),
            Type::Named(key) => self.of(key).to_owned(),
            Type::Pointer(_, to) => format!("DevicePtr<{}>", self.stored(to)),
            Type::Array(element, length) => format!("[{}; {length}]", self.stored(element)),
            Type::Void | Type::Callback(_) => "c_void".to_owned(),
        }
    }

    /// The type of an argument or a constant, which only the host makes.
    pub fn passed(&self, ty: &Type) -> String {
        if *ty == Type::Scalar(Scalar::Bool) { "bool".to_owned() } else { self.stored(ty) }
    }
}
