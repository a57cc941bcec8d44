//! The manifest's `[crate]`: what the generated crate is called, and what a registry shows of it.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::common::embedded;

/// Crates that Rust provides, and the one that ours depends on.
const TAKEN: [&str; 6] = ["std", "core", "alloc", "proc_macro", "test", "libloading"];

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Identity {
    pub name: CrateName,
    pub version: CrateVersion,
    pub description: Option<Line>,
    pub repository: Option<Line>,
    pub license: Option<Line>,
}

/// A name that Cargo and its registries take, and that a `use` can spell.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct CrateName(String);

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct CrateVersion(String);

/// Text that is not blank, on one line.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Line(String);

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
            "`{shown}` is not a crate's name; begin with a letter, and use up to 64 of a-z, 0-9, - and _"
        );
        // rustc warns of any other.
        ensure!(
            !text.contains(|c: char| c.is_ascii_uppercase()),
            "a crate's name is in lower case; write `{}`",
            text.to_ascii_lowercase()
        );
        let in_code = text.replace('-', "_");
        ensure!(
            syn::parse_str::<syn::Ident>(&in_code).is_ok()
                && in_code != "gen"
                && !TAKEN.contains(&&*in_code),
            "`{text}` already means something in Rust code; choose another name, such as `{text}-sys`"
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
        match semver::Version::parse(&text) {
            Ok(_) => Ok(Self(text)),
            Err(_) => Err(anyhow!("{text:?} is not a crate's version; write one like 1.2.0")),
        }
    }
}

impl TryFrom<String> for Line {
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
