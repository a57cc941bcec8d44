//! `annotations/<library>.toml`: what the headers do not say. Every exception carries its reason.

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
pub use groups::Groups;
pub use load::load;
pub use quirks::{Ids, PerThreadFlag, ResizedBuilds};
pub use summaries::missing_summaries;
pub use unused::unused_entries;

/// Names, each with the reason that it is listed.
pub type Reasons = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Annotations {
    pub format: u32,
    /// By table, the keys of the entries that the project wrote. `None` if there is no built-in file.
    #[serde(skip)]
    pub own: Option<BTreeMap<String, Vec<String>>>,
    pub status: Option<Status>,
    /// Typedefs of an integer or `void *` that become newtypes.
    pub handles: Reasons,
    /// The handles that are addresses held in an integer.
    pub addresses: Reasons,
    /// Enums of bit masks whose name does not say so.
    pub flags: Reasons,
    /// Enums called flags that are not bit masks.
    pub not_flags: Reasons,
    /// Enumerators and macros that count or number, and may move without harm.
    pub counters: Reasons,
    /// By name pattern.
    pub constant_types: BTreeMap<String, ConstantType>,
    /// Patterns for inline functions that the library also exports under their own name.
    pub exported_inlines: Reasons,
    /// Patterns for functions to leave unbound.
    pub skipped: Reasons,
    pub not_exported: BTreeMap<String, NotExported>,
    /// Structs whose size may differ between a program and the library without harm.
    pub resizable: Reasons,
    /// By struct.
    pub resized_builds: BTreeMap<String, ResizedBuilds>,
    /// By name pattern.
    pub ids: BTreeMap<String, Ids>,
    /// By function.
    pub per_thread_flags: BTreeMap<String, PerThreadFlag>,
    pub versioned_structs: Option<VersionedStructs>,
    pub codes: BTreeMap<String, Code>,
    /// Our own sentence on what each function does.
    pub summaries: BTreeMap<String, String>,
    /// What a function without a summary opens with.
    pub groups: Groups,
    /// What the caller of a checked function must see to, beyond what its roles tell.
    pub safety: Groups,
    /// What each parameter is for, by the prototype or the family that it was decided for. A
    /// library without the table has no `checked` module.
    pub roles: Option<roles::RoleTable>,
    pub families: roles::Lists,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Status {
    #[serde(rename = "type")]
    pub ty: String,
    /// A macro of `ENTRY(value, NAME, text)` rows that holds the text in place of comments.
    pub text_macro: Option<String>,
    pub wrapper: Option<StatusWrapper>,
    /// The code that asks for a longer array.
    pub too_small: Option<String>,
    /// Whether a code above zero is a warning, with which a call has still succeeded.
    #[serde(default)]
    pub positive_warnings: bool,
}

/// A struct that functions return in place of the bare status.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusWrapper {
    #[serde(rename = "type")]
    pub ty: String,
    /// The field that holds the status.
    pub code: String,
    /// A field with another library's status, which has a meaning only under `detail_when`.
    pub detail: String,
    pub detail_when: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConstantType {
    #[serde(rename = "type")]
    pub ty: String,
    pub reason: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NotExported {
    /// Absent if no platform exports it.
    pub os: Option<Os>,
    pub reason: String,
}

/// The struct `<constant><suffix>` expects `<constant>` in its field `field`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VersionedStructs {
    pub field: String,
    pub suffix: String,
    /// The structs whose constant is named otherwise.
    #[serde(default)]
    pub constants: BTreeMap<String, String>,
}

/// Our own words for a status code.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Code {
    pub explanation: String,
    pub hint: Option<String>,
}

impl Annotations {
    pub fn has_own(&self) -> bool {
        self.own.as_ref().is_none_or(|own| !own.is_empty())
    }

    /// Whether the project wrote the entry. A built-in one is not the user's to correct.
    pub fn is_own(&self, table: &str, key: &str) -> bool {
        let has_key = |keys: &Vec<String>| keys.iter().any(|it| it == key);
        self.own.as_ref().is_none_or(|own| own.get(table).is_some_and(has_key))
    }

    pub fn status_type(&self) -> Option<&str> {
        self.status.as_ref().map(|status| status.ty.as_str())
    }

    pub fn is_flags(&self, name: &str) -> bool {
        let called_flags = name.to_ascii_lowercase().contains("flag");
        self.flags.contains_key(name) || (called_flags && !self.not_flags.contains_key(name))
    }

    /// The longest pattern that matches decides.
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

    /// Why a struct that has these names in two releases may change size, if it may.
    pub fn why_resizable(&self, names: [&str; 2]) -> Option<&str> {
        names.into_iter().find_map(|name| self.resizable.get(name)).map(String::as_str)
    }

    pub fn is_exported_inline(&self, name: &str) -> bool {
        self.exported_inlines.keys().any(|pattern| WildMatch::new(pattern).matches(name))
    }
}

/// The annotations of each library in use. A library without a file has the default, empty ones.
pub type AnnotationSet = BTreeMap<String, Annotations>;
