//! Reads `annotations/<library>.toml`, which records facts that the headers do not state. Every
//! exception in it comes with a reason.

pub mod attributes;
mod groups;
mod load;
mod quirks;
pub mod roles;
mod summaries;
mod unused;

use std::collections::BTreeMap;

use serde::Deserialize;
use wildmatch::WildMatch;

use crate::model::Os;
use crate::model::attribute::ValueType;
pub use groups::TextByPattern;
pub use load::{load, without_tables};
pub use quirks::{Ids, PerThreadFlag, ResizedBuilds};
pub use summaries::missing_summaries;
pub use unused::unused_entries;

/// Names, each with the reason that it is listed.
pub type Reasons = BTreeMap<String, String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Annotations {
    pub format: u32,
    /// The keys that the project's annotations file adds or changes, by table. `None` means every
    /// key, because the library has no built-in annotations.
    #[serde(skip)]
    pub own: Option<BTreeMap<String, Vec<String>>>,
    pub status: Option<Status>,
    /// Typedefs of an integer or `void *` that become newtypes.
    pub handles: Reasons,
    /// The handles that are memory addresses stored in an integer.
    pub addresses: Reasons,
    /// Enums that are bit masks, although their name does not contain "flag".
    pub flags: Reasons,
    /// Enums that are not bit masks, although their name contains "flag".
    pub not_flags: Reasons,
    /// Enumerators and macros, such as a count or a version number, whose value may change between
    /// releases without breaking anything.
    pub counters: Reasons,
    /// Other constants and enumerators whose value differs between major releases without harm.
    pub harmless_values: Reasons,
    /// The Rust types of constants, by name pattern.
    pub constant_types: BTreeMap<String, ConstantType>,
    /// Patterns for inline functions that the library also exports under their own name.
    pub exported_inlines: Reasons,
    /// Patterns for functions to leave unbound.
    pub skipped: Reasons,
    pub not_exported: BTreeMap<String, NotExported>,
    /// Structs whose size may differ between a program and the library without harm.
    pub resizable: Reasons,
    /// By struct, the library builds in which it has an unexpected size.
    pub resized_builds: BTreeMap<String, ResizedBuilds>,
    /// By name pattern, the constants that were renumbered between releases.
    pub ids: BTreeMap<String, Ids>,
    /// By function, the flag that the header adds in per-thread default stream mode.
    pub per_thread_flags: BTreeMap<String, PerThreadFlag>,
    pub versioned_structs: Option<VersionedStructs>,
    pub codes: BTreeMap<String, CodeDescription>,
    /// A one-sentence description of each function, which is not copied from the headers.
    pub summaries: BTreeMap<String, String>,
    /// The opening text of the documentation of functions that have no summary.
    pub groups: TextByPattern,
    /// Safety requirements of `checked` wrappers, beyond those that follow from their `[roles]`.
    pub safety: TextByPattern,
    /// What each parameter is for, such as an output or a slice. A key is a prototype, or a name
    /// pattern such as `get{Min,Max}`. A library without this table has no `checked` wrappers.
    pub roles: Option<roles::RoleTable>,
    pub families: roles::Lists,
    /// By name pattern, the functions of the `typed` module.
    pub attribute_functions: BTreeMap<String, attributes::AttributeFunction>,
    /// The type of each attribute's value, by enumerator.
    pub attributes: BTreeMap<String, attributes::Attribute>,
    /// What has confirmed an attribute's type, apart from the header's comment.
    pub confirmed_attributes: TextByPattern,
    /// By enumerator, the type that it names in a function's `element_type` parameter.
    pub element_types: BTreeMap<String, ValueType>,
    /// By handle, the function that destroys it, which `Owned` calls.
    pub destructors: BTreeMap<String, String>,
    /// Handles that get no `Owned`, although a function destroys some of them.
    pub unowned: Reasons,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Status {
    #[serde(rename = "type")]
    pub ty: String,
    /// A macro of `ENTRY(value, NAME, text)` rows, for a header that describes its codes that way
    /// instead of in comments.
    pub text_macro: Option<String>,
    pub wrapper: Option<StatusWrapper>,
    /// The code that a function returns when the caller's array is too short.
    pub too_small: Option<String>,
    /// Whether codes above zero are warnings, meaning that the call still succeeded.
    #[serde(default)]
    pub positive_warnings: bool,
}

/// A struct that functions return in place of the bare status.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusWrapper {
    #[serde(rename = "type")]
    pub ty: String,
    /// The field that holds the status.
    pub code: String,
    /// A field with another library's status. It is valid only when the code is `detail_when`.
    pub detail: String,
    pub detail_when: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConstantType {
    #[serde(rename = "type")]
    pub ty: String,
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NotExported {
    /// The system on which the function is missing. `None` means every system.
    pub os: Option<Os>,
    pub reason: String,
}

/// A naming rule: the struct `<constant><suffix>` must have `<constant>` in the field `field`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VersionedStructs {
    pub field: String,
    pub suffix: String,
    /// The constant of each struct that does not follow the rule.
    #[serde(default)]
    pub constants: BTreeMap<String, String>,
}

/// The description of a status code, which is not copied from the headers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeDescription {
    pub explanation: String,
    pub hint: Option<String>,
}

impl Annotations {
    /// Whether any of these annotations come from the project, rather than from the built-in file.
    pub fn has_own(&self) -> bool {
        self.own.as_ref().is_none_or(|own| !own.is_empty())
    }

    /// Whether `key` in `table` comes from the project's annotations file. Users are not warned
    /// about built-in annotations.
    pub fn is_own(&self, table: &str, key: &str) -> bool {
        let has_key = |keys: &Vec<String>| keys.iter().any(|own_key| own_key == key);
        self.own.as_ref().is_none_or(|own| own.get(table).is_some_and(has_key))
    }

    pub fn status_type(&self) -> Option<&str> {
        self.status.as_ref().map(|status| status.ty.as_str())
    }

    pub fn is_flags(&self, name: &str) -> bool {
        let called_flags = name.to_ascii_lowercase().contains("flag");
        self.flags.contains_key(name) || (called_flags && !self.not_flags.contains_key(name))
    }

    /// The annotated type of a constant. If several patterns match, the longest wins.
    pub fn constant_type(&self, name: &str) -> Option<&str> {
        let matching = self.constant_types.iter().filter(|(pattern, _)| {
            name.starts_with(pattern.split(['*', '?']).next().unwrap_or_default())
                && WildMatch::new(pattern).matches(name)
        });
        Some(&matching.max_by_key(|(pattern, _)| pattern.len())?.1.ty)
    }

    /// Why the function is left unbound, if it is.
    pub fn reason_to_skip(&self, name: &str) -> Option<&str> {
        let mut entries = self.skipped.iter();
        let (_, reason) = entries.find(|(pattern, _)| WildMatch::new(pattern).matches(name))?;
        Some(reason)
    }

    /// The reason that a struct may change size, if it may. `names` are its names in two releases.
    pub fn why_resizable(&self, names: [&str; 2]) -> Option<&str> {
        names.into_iter().find_map(|name| self.resizable.get(name)).map(String::as_str)
    }

    pub fn is_exported_inline(&self, name: &str) -> bool {
        self.exported_inlines.keys().any(|pattern| WildMatch::new(pattern).matches(name))
    }
}

/// The annotations of each library in use. A library without a file has the default, empty ones.
pub type AnnotationSet = BTreeMap<String, Annotations>;
