//! The manifest's `[crate]` table: the generated crate's name, version and registry metadata.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::common::embedded;

/// The crates that come with Rust, and the generated crate's dependency.
const RESERVED: [&str; 6] = ["std", "core", "alloc", "proc_macro", "test", "libloading"];

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct CrateMetadata {
    pub name: CrateName,
    pub version: CrateVersion,
    pub description: Option<SingleLine>,
    pub repository: Option<SingleLine>,
    pub license: Option<SingleLine>,
    /// The release module that docs.rs shows, in place of the newest.
    pub docs_module: Option<String>,
}

/// A name that is valid for Cargo, for crate registries and in a `use` declaration.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct CrateName(String);

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct CrateVersion(String);

/// Text that is not blank, on one line.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct SingleLine(String);

impl Default for CrateName {
    fn default() -> Self {
        Self(embedded::CRATE.to_owned())
    }
}

impl Default for CrateVersion {
    fn default() -> Self {
        Self("0.1.0".to_owned())
    }
}

impl FromStr for CrateName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shown = text.escape_debug();
        ensure!(
            text.starts_with(|c: char| c.is_ascii_alphabetic())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
                && text.len() <= 64,
            "`{shown}` is not a valid crate name; begin with a letter, and use up to 64 of a-z, \
             0-9, - and _"
        );
        // rustc warns about upper case in a crate name.
        ensure!(
            !text.contains(|c: char| c.is_ascii_uppercase()),
            "a crate name must be in lower case; write `{}`",
            text.to_ascii_lowercase()
        );
        let in_code = text.replace('-', "_");
        ensure!(
            syn::parse_str::<syn::Ident>(&in_code).is_ok()
                && in_code != "gen"
                && !RESERVED.contains(&&*in_code),
            "`{text}` is a Rust keyword or the name of a crate that the bindings need; choose \
             another name, such as `{text}-sys`"
        );
        Ok(Self(text.to_owned()))
    }
}

impl TryFrom<String> for CrateName {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl TryFrom<String> for CrateVersion {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let is_valid = semver::Version::parse(&text).is_ok();
        ensure!(is_valid, "{text:?} is not a valid crate version; write one like 1.2.0");
        Ok(Self(text))
    }
}

impl TryFrom<String> for SingleLine {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let line = Vec::from_iter(text.split_whitespace()).join(" ");
        ensure!(!line.is_empty(), "the text is empty; write it, or remove the key");
        Ok(Self(line))
    }
}

impl fmt::Display for CrateName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
