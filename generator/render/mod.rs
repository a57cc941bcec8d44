//! The lowered crate in, a map of path to text out.
//!
//! `quote`, `syn` and `prettyplease` build what depends on C types. Templates build documents.

mod checked;
mod documents;
mod enums;
mod functions;
mod layers;
mod layout;
mod loader;
mod module;
mod records;
mod rust;
mod templates;
mod types;

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use crate::lower::{self, Input};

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

pub fn render(input: &Input) -> Result<Rendered> {
    let lowered = lower::lower(input)?;
    let templates = templates::Templates::new()?;
    let modules = lowered.releases.par_iter().flat_map(|release| &release.modules);
    let modules: Vec<Files> =
        modules.map(|module| module::files(input, module, &templates)).collect::<Result<_>>()?;

    let mut bindings = documents::frame(input, &lowered, &templates)?;
    bindings.extend(loader::files(input, &templates)?);
    bindings.extend(modules.into_iter().flatten());
    let mut explanations = documents::explanations(input, &lowered, &templates)?;

    let notice = documents::notice(input);
    for (path, text) in bindings.iter_mut().chain(&mut explanations) {
        let line = match path.rsplit('.').next() {
            Some("rs") => format!("// {notice}\n\n"),
            Some("md") => format!("<!-- {notice} -->\n\n"),
            _ => format!("# {notice}\n\n"),
        };
        text.insert_str(0, &line);
    }
    bindings.extend(documents::licences(input));
    Ok(Rendered { bindings, explanations, warnings: lowered.warnings })
}
