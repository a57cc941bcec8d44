//! Library names in, their annotations out: the project's file, or else the embedded one.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::{AnnotationSet, Annotations};
use crate::{document, embedded};

const FORMAT: u32 = 1;

/// `folder` is a project's `annotations/`, which need not exist.
pub fn load(folder: Option<&Path>, libraries: &[&str]) -> Result<AnnotationSet> {
    let loaded: Vec<_> = libraries
        .par_iter()
        .map(|&library| Ok((library.to_owned(), load_one(folder, library)?)))
        .collect();
    // Collected in order, so that the same error is reported on every run.
    loaded.into_iter().collect()
}

fn load_one(folder: Option<&Path>, library: &str) -> Result<Annotations> {
    let file = format!("{library}.toml");
    if let Some(path) = folder.map(|folder| folder.join(&file))
        && let Some(text) = document::read(&path)?
    {
        return document::parse(&path.display().to_string(), &text, FORMAT);
    }
    match embedded::ANNOTATIONS.iter().find(|(name, _)| *name == library) {
        Some((_, text)) => document::parse(&format!("the built-in {file}"), text, FORMAT),
        None => Ok(Annotations::default()),
    }
}
