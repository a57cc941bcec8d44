//! Turns C names into Rust identifiers, so that none collides with Rust's, ours or another.
//!
//! The lists below are held to the shipped macros and to the renderer by a test that gives each of
//! their words to every kind of C name.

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

/// What generated modules define or rely on beside the headers' items.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "CODES", "CStr", "Default", "Err", "Error", "From", "LIBRARY", "None", "Ok", "Option", "Result",
    "Send", "Some", "String", "Symbol", "Sync", "Vec", "checked", "core", "fmt",
    "new_symbol", "per_thread", "ptr", "raw", "support", "symbols",
];

/// The other types, traits and crates that they name, beside the scalars.
const USED_TYPES: &[&str] = &["Clone", "Copy", "Eq", "c_void", "std", "str"];

/// The variables of our macros and of `derive`. A constant or a newtype of such a name would turn
/// the variable into a pattern, which a macro's hygiene does not prevent.
#[rustfmt::skip]
const USED_VARIABLES: &[&str] = &[
    "answer", "call", "code", "count", "error", "f", "function", "length", "name", "names",
    "other", "result", "room", "state", "status", "succeeded", "value", "values",
];

/// What a status enum has beside the header's values, and what a struct that wraps one has.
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

/// Whether no item of a module may have the name, even as its users see it.
pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

pub fn is_used_type(name: &str) -> bool {
    USED_TYPES.contains(&name) || Scalar::from_rust_name(name).is_some()
}

pub fn is_used_variable(name: &str) -> bool {
    // `derive` has `__self_0` and the like.
    USED_VARIABLES.contains(&name) || name.starts_with("__self") || name.starts_with("__arg")
}

/// The name as an identifier, with no regard to its neighbours. A keyword gets an underscore.
pub fn identifier(name: &str) -> Cow<'_, str> {
    let escaped = escape(name);
    if is_keyword(name) { escaped + "_" } else { escaped }
}

/// Like [`identifier`], with more underscores until `is_taken` lets it be.
pub fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = identifier(name).into_owned();
    while is_taken(&name) {
        name.push('_');
    }
    name
}

/// The identifier of each C name in one of Rust's scopes. It holds only those that differ.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RustNames(BTreeMap<String, String>);

impl RustNames {
    pub fn of<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.get(name).map_or(name, String::as_str)
    }

    /// Each C name that differs, with its identifier.
    pub fn changed(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, renamed)| (name.as_str(), renamed.as_str()))
    }
}

/// Hands out the identifiers of one scope, each once.
#[derive(Default)]
pub struct NameAllocator {
    pub rust_names: RustNames,
    used: FxHashSet<String>,
}

impl NameAllocator {
    /// A name that needs no change keeps its spelling, and the others take underscores until they
    /// are free. Names that were added earlier are never respelled.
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
                self.used.contains(name) && self.rust_names.0.values().any(|it| it == name);
            if identifier(name) != name || is_reserved(name) || is_used_by_another {
                to_rename.push(name);
            } else if !self.used.contains(name) {
                self.used.insert(name.to_owned());
            }
        }
        for name in to_rename {
            if !self.rust_names.0.contains_key(name) {
                let renamed = self.fresh(name, |it| it == name);
                self.rust_names.0.insert(name.to_owned(), renamed);
            }
        }
    }

    /// An identifier like `wanted` that nothing else has.
    pub fn fresh(&mut self, wanted: &str, is_reserved: impl Fn(&str) -> bool) -> String {
        let name = unique(wanted, |it| self.used.contains(it) || is_reserved(it));
        self.used.insert(name.clone());
        name
    }

    /// For a scope whose names are all known at once.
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
        // C compilers also take `$` and other scripts.
        let renamed = name
            .chars()
            .map(|c| if is_plain(c) { c.to_string() } else { format!("_u{:x}_", u32::from(c)) });
        format!("{}{}", if has_valid_start { "" } else { "_0" }, renamed.collect::<String>()).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_becomes_an_identifier() {
        assert_eq!(identifier("type"), "type_");
        assert_eq!(identifier("ptr"), "ptr");
        assert_eq!(identifier("a$b"), "a_u24_b");
        assert_eq!(unique("in", |name| name == "in_"), "in__");
    }

    #[test]
    fn a_valid_name_is_kept_unless_an_earlier_release_used_it_for_a_renamed_item() {
        let mut allocator =
            NameAllocator::with(["Result", "Result_", "in", "a$", "a_u24_"], &["Result"]);
        allocator.add(["in", "in_", "Result_"], |_| false);
        let renamed = ["Result", "Result_", "in", "in_", "a$", "a_u24_"]
            .map(|it| allocator.rust_names.of(it));
        assert_eq!(renamed, ["Result__", "Result_", "in_", "in__", "a_u24__", "a_u24_"]);
    }
}
