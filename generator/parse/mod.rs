//! Headers in, one target's declarations out. The only stage that knows libclang.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::annotations::Annotations;
use crate::manifest::{Library, Text};
use crate::model::{Comments, Item, Release, Target};

/// One library's headers, for one target of one release.
pub struct Job<'a> {
    pub release: Release,
    pub target: Target,
    pub name: &'a str,
    pub library: &'a Library,
    pub annotations: &'a Annotations,
    pub include_dirs: Vec<PathBuf>,
    /// With [`Text::Own`], only the comments of status codes are kept.
    pub text: Text,
}

pub struct Parsed {
    pub items: BTreeMap<String, Item>,
    pub comments: Comments,
}

pub fn parse(_job: &Job) -> Result<Parsed> {
    bail!("parse is not written yet")
}
