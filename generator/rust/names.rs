//! Turns C names into Rust identifiers that clash with no keyword, no name that the generated code
//! uses, and no other C name.
//!
//! A test keeps the lists below complete. It collects every word in the generated crate's macros
//! and in `render`, and compiles a header that uses each word as every kind of C name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::model::Scalar;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "Self", "_", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The names that generated modules define or import in addition to the headers' items.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "CODES", "CStr", "Default", "Err", "Error", "From", "LIBRARY", "None", "Ok", "Option", "Result",
    "Send", "Some", "String", "Symbol", "Sync", "Vec", "checked", "core", "fmt",
    "new_symbol", "per_thread", "ptr", "raw", "support", "symbols",
];

/// The other types, traits and crates that generated code refers to, apart from the scalar types.
const USED_TYPES: &[&str] = &["Clone", "Copy", "Eq", "c_void", "std", "str"];

/// The variables in the generated crate's macros and in `derive`. A constant or a newtype with such
/// a name would turn the variable into a pattern, which macro hygiene does not prevent.
#[rustfmt::skip]
const USED_VARIABLES: &[&str] = &[
    "answer", "call", "code", "count", "error", "f", "function", "length", "name", "names",
    "other", "result", "room", "state", "status", "succeeded", "value", "values",
];

/// The associated items that the generated code adds to each kind of type. An enumerator or a
/// bit-field accessor cannot have one of these names.
#[rustfmt::skip]
pub const STATUS_MEMBERS: &[&str] = &[
    "LAYOUT_MISMATCH", "LIBRARY_NOT_LOADED", "SYMBOL_NOT_FOUND", "explanation", "hint",
    "is_warning", "name", "result", "table",
];
pub const STATUS_WRAPPER_MEMBERS: &[&str] = &["default", "explanation", "hint", "name", "result"];
pub const FLAGS_MEMBERS: &[&str] = &["contains"];
pub const VERSIONED_MEMBERS: &[&str] = &["versioned"];

pub fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

/// Whether the name is unavailable to a header's item, even as an alias that only the crate's users
/// see.
pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

pub fn is_used_type(name: &str) -> bool {
    USED_TYPES.contains(&name) || Scalar::from_rust_name(name).is_some()
}

pub fn is_used_variable(name: &str) -> bool {
    // `derive` uses variables such as `__self_0`.
    USED_VARIABLES.contains(&name) || name.starts_with("__self") || name.starts_with("__arg")
}

/// The name as a valid identifier, without checking for clashes with other names. A keyword gets a
/// trailing underscore.
pub fn identifier(name: &str) -> Cow<'_, str> {
    let escaped = escape(name);
    if is_keyword(name) { escaped + "_" } else { escaped }
}

/// Like [`identifier`], with underscores appended while `is_taken` returns true.
pub fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = identifier(name).into_owned();
    while is_taken(&name) {
        name.push('_');
    }
    name
}

/// Maps the C names in one Rust scope to their identifiers. Only the names that differ are stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RustNames(BTreeMap<String, String>);

impl RustNames {
    pub fn of<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.get(name).map_or(name, String::as_str)
    }

    /// Each C name that was changed, with its identifier.
    pub fn changed(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, renamed)| (name.as_str(), renamed.as_str()))
    }
}

/// Allocates unique identifiers in one scope.
#[derive(Default)]
pub struct NameAllocator {
    pub rust_names: RustNames,
    used: FxHashSet<String>,
}

impl NameAllocator {
    /// Names that are valid and free are kept, and the others get underscores until they are free.
    /// Names from earlier calls never change.
    pub fn add<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a str>,
        is_reserved: impl Fn(&str) -> bool,
    ) {
        let mut to_rename = Vec::new();
        for name in names {
            if self.rust_names.0.contains_key(name) {
                continue;
            }
            let is_used_by_another =
                self.used.contains(name) && self.rust_names.0.values().any(|used| used == name);
            if identifier(name) != name || is_reserved(name) || is_used_by_another {
                to_rename.push(name);
            } else if !self.used.contains(name) {
                self.used.insert(name.to_owned());
            }
        }
        for name in to_rename {
            if !self.rust_names.0.contains_key(name) {
                let renamed = self.fresh(name, |candidate| candidate == name);
                self.rust_names.0.insert(name.to_owned(), renamed);
            }
        }
    }

    /// Allocates `wanted`, with underscores appended if it is in use.
    pub fn fresh(&mut self, wanted: &str, is_reserved: impl Fn(&str) -> bool) -> String {
        let name =
            unique(wanted, |candidate| self.used.contains(candidate) || is_reserved(candidate));
        self.used.insert(name.clone());
        name
    }

    /// Allocates all the names of a scope at once.
    pub fn with<'a>(names: impl IntoIterator<Item = &'a str>, reserved: &[&str]) -> Self {
        let mut allocator = Self::default();
        allocator.add(names, |name| reserved.contains(&name));
        allocator
    }
}

fn escape(name: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let has_valid_start = name.starts_with(|c: char| !c.is_ascii_digit());
    if has_valid_start && name.chars().all(is_plain) {
        name.into()
    } else {
        // C compilers also accept `$` and non-ASCII letters in names.
        let renamed = name
            .chars()
            .map(|c| if is_plain(c) { c.to_string() } else { format!("_u{:x}_", u32::from(c)) });
        format!("{}{}", if has_valid_start { "" } else { "_0" }, renamed.collect::<String>()).into()
    }
}
