//! Prints a finished [`Crate`] as files. It decides nothing but their layout.
//!
//! `quote`, `syn` and `prettyplease` build the items whose form varies. Templates build documents.

mod adjustments;
mod checked;
mod enums;
mod exports;
mod files;
mod functions;
mod inherited;
pub mod layout;
mod module;
mod prelude;
mod records;
mod rust;
mod submodules;
mod typed;
mod types;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::lower::Crate;
use crate::common::{Files, embedded, parallel};
use crate::rust::templates::{Templates, with_line_feeds};

pub struct Rendered {
    /// The crate's files, by their paths from the crate's root.
    pub bindings: Files,
    /// The Markdown tables of status codes, as `<library>.md`.
    pub explanations: Files,
}

pub fn render(lowered: &Crate) -> Result<Rendered> {
    let templates = Templates::new(lowered.package.identity.name.to_string())?;
    let own_text = lowered.package.own_text;
    let modules = lowered.releases.iter().flat_map(|release| &release.modules);
    let modules = || parallel::try_map(modules, |module| module::files(module, &templates));
    let (root_files, modules) = rayon::join(|| root_files(lowered, &templates), modules);
    let mut bindings = root_files?;
    bindings.extend(modules?.into_iter().flatten());

    let mut explanations = Files::new();
    for page in &lowered.status_pages {
        let text =
            templates.render("explanations.md", context! { page => Serde(page), own_text })?;
        explanations.insert(format!("{}.md", page.library), text);
    }

    let banner = lowered.package.banner;
    parallel::for_each(bindings.iter_mut().chain(&mut explanations), |(path, text)| {
        let line = match path.rsplit('.').next() {
            Some("rs") => format!("// {banner}\n\n"),
            Some("md") => format!("<!-- {banner} -->\n\n"),
            _ => format!("# {banner}\n\n"),
        };
        text.insert_str(0, &line);
    });
    // A crate that quotes NVIDIA's headers gets no licence files, since the licences do not cover
    // NVIDIA's text.
    let licences = embedded::LICENCES.into_iter().filter(|_| own_text);
    bindings.extend(licences.map(|(name, text)| (name.to_owned(), with_line_feeds(text))));
    Ok(Rendered { bindings, explanations })
}

/// Every file outside the libraries' modules: the support code, `Cargo.toml`, the README and the
/// module tree.
fn root_files(lowered: &Crate, templates: &Templates) -> Result<Files> {
    let name = lowered.package.identity.name.to_string();
    let mut files = Files::from_iter(embedded::texts(&embedded::SUPPORT).map(|(path, text)| {
        (format!("src/support/{path}"), with_line_feeds(&embedded::for_crate(text, &name)))
    }));
    files.insert("rustfmt.toml".to_owned(), "disable_all_formatting = true\n".to_owned());
    let releases = lowered.releases.iter().zip(&lowered.package.releases);
    let exports =
        releases.map(|(release, context)| exports::release(release, context.is_on_docs_rs));
    let exports: Vec<_> = exports.collect::<Result<_>>()?;
    let package = context! { exports => Serde(&exports), ..Value::from(Serde(&lowered.package)) };
    for path in ["Cargo.toml", "README.md", "src/lib.rs", "src/libraries.rs"] {
        let text = templates.render(path.trim_start_matches("src/"), package.clone())?;
        files.insert(path.to_owned(), text);
    }
    for release in &lowered.package.releases {
        let text = templates.render("release.rs", context! { release => Serde(release) })?;
        files.insert(format!("src/{}/mod.rs", release.module), text);
    }
    Ok(files)
}
