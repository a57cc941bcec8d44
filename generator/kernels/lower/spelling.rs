//! Gives the user's types and constants Rust names that collide with nothing in the templates.
//!
//! A test uses every word of the templates as each kind of C++ name, and compiles the result.

use std::collections::{HashMap, HashSet};

use super::merge::Merged;
use crate::kernels::model::DefinedBy;
use crate::model::{Item, Scalar, Type};
use crate::rust::names::{self, NameAllocator};

/// The items that a launcher file defines, imports or relies on, for `ctk-core` or for `cudarc`.
#[rustfmt::skip]
const ITEMS: &[&str] = &[
    "Arc", "CudaContext", "CudaModule", "CudaStream", "Default", "Device", "DevicePtr",
    "DeviceRepr", "DriverError", "Entry", "Input", "Kernels", "LaunchConfig", "LoadError", "Module",
    "Output", "Padding", "Pod", "Result", "Stream", "ValidAsZeroBits", "Value", "Zeroable",
    "ctk_core", "cudarc", "core", "half", "i128", "source", "support", "u128",
];

/// The variables and functions that a launcher file or a `derive` expansion uses. If a constant or
/// a newtype had such a name, Rust would read the variable's binding as a pattern.
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "Err", "None", "Ok", "Some", "align_of", "arg", "arguments", "config", "context", "device", "f",
    "kernel", "module", "other", "size_of", "state", "stream", "value",
];

/// The names that a kernel's parameter cannot have, because the launcher's body uses them.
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

pub struct RustNames<'a> {
    /// The Rust name of each type, by its C++ name. `constants` has the same for constants.
    types: HashMap<&'a str, String>,
    constants: HashMap<&'a str, String>,
    /// The names of constants and newtypes, which Rust would read as patterns in a parameter list.
    patterns: HashSet<String>,
}

impl<'a> RustNames<'a> {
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
            (DefinedBy::Rust(path), _) => (*key, path.clone()),
            (_, Item::Opaque { .. }) => (*key, "c_void".to_owned()),
            _ => (*key, give(&it.name, it.newtype_of().is_some())),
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

    pub fn is_reserved_in_launcher(&self, name: &str) -> bool {
        IN_LAUNCHER.contains(&name) || self.patterns.contains(name)
    }

    /// The Rust type for a value in device memory. Any bits are valid for it, so `bool` becomes `u8`.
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

    /// The Rust type for a kernel argument or a constant. These values come from Rust code, never
    /// from the device, so `bool` is safe here.
    pub fn passed(&self, ty: &Type) -> String {
        if *ty == Type::Scalar(Scalar::Bool) { "bool".to_owned() } else { self.stored(ty) }
    }
}
