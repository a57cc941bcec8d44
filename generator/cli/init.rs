//! `codegen init` starts a project: it writes a manifest, and generates from it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::generate;
use super::options::Options;
use super::outcome::{Outcome, print, shown};
use crate::common::files;
use crate::model::{Release, ReleaseSpec};
use crate::project::manifest::{CrateName, Manifest, Selection};
use crate::project::{Home, MANIFEST_NAME, Project};

#[derive(clap::Args)]
pub struct Args {
    /// A release, such as 13.3.0. May repeat [default: the newest that `codegen list` shows]
    #[arg(long, value_name = "VERSION", value_delimiter = ',')]
    ctk: Vec<ReleaseSpec>,

    /// Generate these libraries and their dependencies. NAME=VERSION picks a library's version
    /// [default: the eight default libraries]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    lib: Vec<String>,

    /// The crate's name
    #[arg(long, default_value_t)]
    name: CrateName,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let path = options.manifest.as_deref().unwrap_or(Path::new(MANIFEST_NAME));
    let home = Home::find(Some(path))?.context("--manifest must name a file or a folder")?;
    let project_lock = home.lock_folder()?;
    ensure_no_project(&home)?;
    let built_in = Project::open(None)?;
    let known = &built_in.manifest.releases;
    let selection = built_in.manifest.select(&args.lib, &[])?;
    let mut releases =
        generate::named_releases(&args.ctk, &mut options.fetcher(&built_in)?, known)?;
    if releases.is_empty() {
        releases.extend(known.last());
    }

    let text = manifest_text(&built_in.manifest, &args.name, &releases, &selection);
    let mut new_files = vec![(home.manifest.clone(), text)];
    let ignored = home.root.join(".gitignore");
    if ignored.symlink_metadata().is_err() {
        // `cargo publish` refuses a crate whose `Cargo.lock` is neither committed nor ignored.
        new_files.push((ignored, format!("target/\n/generated/{}/Cargo.lock\n", Home::CRATE)));
    }
    // The manifest is written last. If this run is killed before that, `init` can be run again.
    // If it is killed afterwards, `codegen --all` finishes the work.
    let written = new_files.iter().rev().try_for_each(|(path, text)| files::replace(path, text));
    drop(project_lock);
    written.and_then(|()| generate::all(options, home.clone())).inspect_err(|_| {
        new_files.iter().for_each(|(path, _)| drop(fs::remove_file(path)));
    })?;

    let mut report: String =
        new_files.iter().map(|(path, _)| format!("Created {}\n", shown(path))).collect();
    let modules = releases.last().map(|it| it.minor_release().module());
    let features = Vec::from_iter(modules.iter().chain(&selection.named_libraries));
    let folder = toml::Value::from(shown(&home.generated().join(Home::CRATE)));
    report += &format!(
        "To use the crate, add this to a Cargo.toml's [dependencies]:\n  \
         {} = {{ path = {folder}, features = {features:?} }}\n",
        args.name
    );
    print(&report).map(|()| Outcome::Done)
}

/// Fails if generating would replace a manifest, a lock, or files in `generated/`.
fn ensure_no_project(home: &Home) -> Result<()> {
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    if is_there(&home.manifest) {
        bail!(
            "{} exists, so this is a project already; run `codegen --all` to generate it",
            shown(&home.manifest)
        );
    }
    let is_empty = |path: &Path| fs::read_dir(path).is_ok_and(|mut it| it.next().is_none());
    for path in [home.lock_path(), home.generated()] {
        ensure!(
            !is_there(&path) || is_empty(&path),
            "{} is in the way, and `init` overwrites nothing; move it, or start in another folder",
            shown(&path)
        );
    }
    Ok(())
}

/// The new manifest. No value needs escaping, since each was validated as a name or a version.
fn manifest_text(
    built_in: &Manifest,
    name: &CrateName,
    releases: &[Release],
    selection: &Selection,
) -> String {
    let libraries = match &selection.named_libraries[..] {
        [] => format!("# default_libraries = {:?}", built_in.default_libraries),
        named => format!("default_libraries = {named:?}"),
    };
    let mut text = format!(
        r#"# What `codegen` generates. A key that is left out has its built-in value.
# After an edit, run `codegen --all`.
format = 1

# One patch release for each minor release. `codegen --ctk VERSION` adds or moves one.
releases = {:?}

# Each library is a feature of the crate. `codegen list` names them all.
{libraries}

[crate]
name = "{name}"
version = "0.1.0"
# description = "Our bindings to CUDA"
# repository = "https://example.com/our/bindings"
# license = "MIT OR Apache-2.0"
"#,
        Vec::from_iter(releases.iter().map(Release::to_string))
    );
    for (component, version) in &selection.versions {
        text += &format!("\n[components.{component}]\n");
        for major in BTreeSet::from_iter(releases.iter().map(|it| it.major)) {
            text += &format!("version.{major} = \"{version}\"\n");
        }
    }
    text
}
