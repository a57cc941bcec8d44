//! Gives the user's types and constants Rust names that collide with nothing in the templates.
//!
//! A test uses every word of the templates as each kind of C++ name, and compiles the result.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::merge::Merged;
use super::methods;
use crate::kernels::model::DefinedBy;
use crate::model::{Access, Constant, Item, Scalar, Type};
use crate::rust::names::{self, NameAllocator};

/// The items that a launcher file defines, imports or relies on, for `ctk-core` or for `cudarc`.
#[rustfmt::skip]
const ITEMS: &[&str] = &[
    "Arc", "CUstream", "CudaContext", "CudaModule", "CudaStream", "Default", "Device", "DevicePtr",
    "DeviceRepr", "DriverError", "Entry", "Input", "Kernels", "LaunchConfig", "LoadError", "Module",
    "Output", "Padding", "Pod", "Result", "Stream", "ValidAsZeroBits", "Value", "Zeroable",
    "ctk_core", "cudarc", "core", "half", "i128", "source", "support", "u128",
];

/// The variables and functions that a launcher file or a `derive` expansion uses. If a constant or
/// a newtype had such a name, Rust would read the variable's binding as a pattern.
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "Err", "None", "Ok", "Some", "align_of", "arg", "arguments", "config", "context", "device", "f",
    "kernel", "module", "modules", "other", "size_of", "state", "stream", "value",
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

/// The Rust names of all the sources. Two sources share a name where they define the same thing.
#[derive(Default)]
pub struct Names<'a> {
    allocator: NameAllocator,
    /// For each source, each type's Rust name by its C++ name, and whether no earlier source has it.
    types: Vec<HashMap<&'a str, (String, bool)>>,
    /// The same for constants.
    constants: Vec<HashMap<&'a str, (String, bool)>>,
    /// The names of constants and newtypes, which Rust would read as patterns in a parameter list.
    patterns: HashSet<String>,
    /// For host functions, whose pointers are raw, the struct that a stream's handle points to.
    stream_tag: Option<&'a str>,
}

/// The names as one source uses them.
#[derive(Clone, Copy)]
pub struct SourceNames<'a> {
    pub all: &'a Names<'a>,
    source: usize,
}

/// What makes an item the same in two sources: its value, and every type that it reaches.
type Identity<'a> = (Option<&'a Constant>, Vec<(&'a str, &'a Item, Option<Scalar>)>);

impl<'a> Names<'a> {
    pub fn new(merged: &'a [Merged<'a>], stream_tag: Option<&'a str>) -> Self {
        let mut names = Self { stream_tag, ..Self::default() };
        let (mut given, disputed) =
            (HashMap::<_, Vec<(Identity, String)>>::new(), disputed(merged));
        for (source, own) in merged.iter().enumerate() {
            let mut share = |key: &'a str, identity: Identity<'a>, wanted: &str, is_pattern| {
                let key = (key, identity.0.is_some());
                let earlier = given.entry(key).or_default();
                if let Some((_, name)) = earlier.iter().find(|(other, _)| *other == identity) {
                    return (name.clone(), false);
                }
                let wanted = if disputed.contains(&key) {
                    &methods::prefixed(merged, source, wanted)
                } else {
                    wanted
                };
                let name = names.give(wanted, is_pattern);
                earlier.push((identity, name.clone()));
                (name, true)
            };
            let types = own.types.iter().map(|(key, it)| match (&it.origin, &it.item) {
                (DefinedBy::Rust(path), _) => (*key, (path.clone(), false)),
                (_, Item::Opaque { .. }) => (*key, ("c_void".to_owned(), false)),
                _ => (
                    *key,
                    share(
                        key,
                        (None, reached(own, Some(key))),
                        &it.name,
                        it.newtype_of().is_some(),
                    ),
                ),
            });
            let types = types.collect();
            let constants = own.constants.iter().map(|(named, constant)| {
                let identity = constant_identity(own, constant);
                (&*named.expression, share(&named.expression, identity, &named.name, true))
            });
            let constants = constants.collect();
            names.types.push(types);
            names.constants.push(constants);
        }
        names
    }

    fn give(&mut self, wanted: &str, is_pattern: bool) -> String {
        let is_value =
            |it: &str| VALUES.contains(&it) || it.starts_with("__self") && !it.ends_with('_');
        let is_ours = |it: &str| ITEMS.contains(&it) || names::is_used_type(it);
        let name = self.allocator.fresh(wanted, |it| is_ours(it) || (is_pattern && is_value(it)));
        self.patterns.extend(is_pattern.then(|| name.clone()));
        name
    }

    /// A name for a further item of the file, which gives way to the user's types and constants.
    pub fn fresh(&mut self, wanted: &str) -> String {
        self.give(wanted, false)
    }

    pub fn sources(&self) -> usize {
        self.types.len()
    }

    pub fn of_source(&self, source: usize) -> SourceNames<'_> {
        SourceNames { all: self, source }
    }

    pub fn is_type(&self, name: &str) -> bool {
        self.types.iter().flat_map(HashMap::values).any(|it| it.0 == name)
    }

    pub fn is_reserved_in_launcher(&self, name: &str) -> bool {
        IN_LAUNCHER.contains(&name) || self.patterns.contains(name)
    }
}

/// The types, and with `true` the constants, that two sources define differently.
fn disputed<'a>(merged: &'a [Merged<'a>]) -> HashSet<(&'a str, bool)> {
    let (mut first, mut disputed) = (HashMap::<_, Identity>::new(), HashSet::new());
    for own in merged {
        let defined = own.types.iter().filter(|it| !matches!(it.1.item, Item::Opaque { .. }));
        let types = defined.map(|(key, _)| ((*key, false), (None, reached(own, Some(key)))));
        let constants = own
            .constants
            .iter()
            .map(|(named, it)| ((&*named.expression, true), constant_identity(own, it)));
        for (key, identity) in types.chain(constants) {
            if *first.entry(key).or_insert_with(|| identity.clone()) != identity {
                disputed.insert(key);
            }
        }
    }
    disputed
}

fn constant_identity<'a>(merged: &Merged<'a>, constant: &'a Constant) -> Identity<'a> {
    (Some(constant), reached(merged, constant.ty.as_ref().and_then(Type::name)))
}

fn reached<'a>(
    merged: &Merged<'a>,
    root: Option<&'a str>,
) -> Vec<(&'a str, &'a Item, Option<Scalar>)> {
    let (mut keys, mut found) = (IndexSet::<&str>::from_iter(root), Vec::new());
    while let Some(&key) = keys.get_index(found.len()) {
        let definition = merged.types[key];
        found.push((key, &definition.item, definition.underlying));
        keys.extend(
            definition.item.references().into_iter().filter(|it| merged.types.contains_key(it)),
        );
    }
    found
}

impl<'a> SourceNames<'a> {
    pub fn of(self, key: &str) -> &'a str {
        &self.all.types[self.source][key].0
    }

    pub fn of_constant(self, expression: &str) -> &'a str {
        &self.all.constants[self.source][expression].0
    }

    pub fn defines_type(self, key: &str) -> bool {
        self.all.types[self.source][key].1
    }

    pub fn defines_constant(self, expression: &str) -> bool {
        self.all.constants[self.source][expression].1
    }

    pub fn has_raw_pointers(self) -> bool {
        self.all.stream_tag.is_some()
    }

    /// The Rust type for a value in memory. Any bits are valid for it, so `bool` becomes `u8`.
    pub fn stored(self, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar::Bool) => "u8".to_owned(),
            Type::Scalar(Scalar::Char) if !self.has_raw_pointers() => "i8".to_owned(),
            Type::Scalar(scalar) => scalar.rust_name().to_owned(),
            Type::Named(key) => self.of(key).to_owned(),
            Type::Pointer(_, to) if !self.has_raw_pointers() => {
                format!("DevicePtr<{}>", self.stored(to))
            }
            Type::Pointer(_, to) if to.name() == self.all.stream_tag => "CUstream".to_owned(),
            Type::Pointer(Access::Const, to) => format!("*const {}", self.stored(to)),
            Type::Pointer(Access::Mut, to) => format!("*mut {}", self.stored(to)),
            Type::Array(element, length) => format!("[{}; {length}]", self.stored(element)),
            Type::Void | Type::Callback(_) => "c_void".to_owned(),
        }
    }

    /// The Rust type for an argument, a result or a constant. These never come from the device's
    /// memory, so `bool` is safe here.
    pub fn passed(self, ty: &Type) -> String {
        if *ty == Type::Scalar(Scalar::Bool) { "bool".to_owned() } else { self.stored(ty) }
    }
}
