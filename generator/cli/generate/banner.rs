//! The options that an `--out` crate records in the first line of each file.

use std::path::Path;

use anyhow::{Context, Result};

use super::args::Args;
use crate::bindings::pipeline::Pipeline;
use crate::cli::recorded;
use crate::common::files;
use crate::model::{Target, Toolkit};
use crate::output::command_line;
use crate::project::manifest::{CrateName, DocSource};

/// Stands for the crate's folder, so that the files are the same wherever they are written.
const OUT: [&str; 2] = ["--out", "DIR"];

/// The banner that records the options. The next run reuses them, so they list the libraries and
/// targets that the user selected, including any that these releases lack.
pub fn write(pipeline: &Pipeline, toolkits: &[Toolkit]) -> Result<String> {
    let (manifest, selection) = (&pipeline.project.manifest, &pipeline.selection);
    let mut words = Vec::new();
    let mut add = |flag: &str, value: String| words.extend([flag.to_owned(), value]);
    // An installed toolkit's headers state only the minor release.
    toolkits.iter().for_each(|toolkit| add("--ctk", toolkit.release.minor_release().to_string()));
    let libraries = Vec::from_iter(selection.libraries.iter().map(|name| {
        let component = manifest.own_versioned_component(name);
        let version = component.and_then(|component| selection.versions.get(component));
        version.map_or(name.clone(), |version| format!("{name}={version}"))
    }));
    if libraries != manifest.with_needs(&manifest.default_libraries) {
        add("--lib", libraries.join(","));
    }
    if selection.named_targets != manifest.targets.iter().copied().collect() {
        selection.named_targets.into_iter().for_each(|it: Target| add("--target", it.to_string()));
    }
    add("--text", if pipeline.doc_source == DocSource::Own { "own" } else { "header" }.into());
    if manifest.identity.name != CrateName::default() {
        add("--name", manifest.identity.name.to_string());
    }
    words.extend(OUT.map(String::from));
    command_line::banner(&words)
}

/// The recorded options, or the default ones if the folder has no crate yet.
pub fn read(out: &Path) -> Result<Args> {
    // Several files are tried, since one may have been deleted or edited, and `--check` must still
    // work to report that.
    let found = ["src/lib.rs", "Cargo.toml", "README.md"].into_iter().find_map(|file| {
        let words = command_line::recorded(&files::read(&out.join(file)).ok()??)?;
        words.ends_with(&OUT.map(String::from)).then_some((out.join(file), words))
    });
    let Some((path, words)) = found else { return Ok(Args::default()) };
    let recorded: Args = recorded::parse(&words).with_context(|| {
        let path = path.display();
        format!("the options in the first line of {path} are invalid; restore that line, or delete the file")
    })?;
    // A crate that records no `--text` was written when the headers' text was the default.
    Ok(Args { text: recorded.text.or(Some(DocSource::Header)), ..recorded })
}

/// Fills each option that is not on the command line with its recorded value. `--ctk` is not
/// filled, because the crate's lock has the exact patch releases.
pub fn fill_in(mut typed: Args, recorded: &Args) -> Args {
    recorded::fill(&mut typed.lib, &recorded.lib);
    recorded::fill(&mut typed.target, &recorded.target);
    let name = typed.name.or_else(|| recorded.name.clone());
    Args { text: typed.text.or(recorded.text), name, ..typed }
}
