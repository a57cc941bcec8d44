//! The lowered crate in, a map of path to text out.

pub mod loader;

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use crate::lower::Input;

/// Text by relative path, with `/` between the parts.
pub type Files = BTreeMap<String, String>;

pub struct Rendered {
    /// The crate, relative to its own root.
    pub bindings: Files,
    /// The status tables for reading, as `<library>.md`.
    pub explanations: Files,
    /// What the maintainer should add to the annotations.
    pub warnings: Vec<String>,
}

pub fn render(_input: &Input) -> Result<Rendered> {
    bail!("render is not written yet")
}
