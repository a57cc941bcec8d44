//! `codegen add-library` writes a library's manifest entry and annotations, inferred from its files.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueHint;

use super::options::Options;
use super::outcome::{Outcome, count, print, shown};
use crate::add_library::{self, Addition, LibrarySource, WheelSpec};
use crate::common::files;
use crate::project::{Home, Project};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The name for the library's Rust module and Cargo feature
    name: String,

    /// The wheel that contains the library, as PKG or PKG==VERSION. May repeat, for each major release
    #[arg(long, value_name = "PKG", required_unless_present = "folder")]
    wheel: Vec<WheelSpec>,

    /// The folder that the library is installed in, or the folder of its headers
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "wheel")]
    folder: Option<PathBuf>,
}

pub fn run(Args { name, wheel, folder }: Args, options: &Options) -> Result<Outcome> {
    let home = Home::find(options.manifest.as_deref())?
        .context("there is no project here to add it to; start one with `codegen init`")?;
    let _project_lock = home.lock_folder()?;
    let project = Project::open(Some(home.clone()))?;
    let source = folder.map_or(LibrarySource::Wheels(wheel), LibrarySource::Folder);
    let Addition { manifest, tables, annotations, functions, follow_ups } =
        add_library::library(&project, &home, &mut options.fetcher(&project)?, &name, &source)?;

    let mut report = format!("Added to {}:\n\n{tables}\n", shown(&home.manifest));
    let folder = home.root.join("annotations");
    let path = folder.join(format!("{name}.toml"));
    match files::read(&path)? {
        Some(own) if !files::same_text(&own, &annotations) => {
            report += &format!(
                "Kept the existing {}. The inferred annotations are:\n\n{annotations}\n",
                shown(&path)
            );
        }
        _ if path.symlink_metadata().is_ok() => {}
        _ => {
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
            files::replace(&path, &annotations)?;
            report += &format!("Wrote {}\n", shown(&path));
        }
    }
    // The manifest is written last, so that an interrupted `add-library` can simply be run again.
    files::replace(&home.manifest, &manifest)?;

    if !follow_ups.is_empty() {
        report += "Still to do by hand:\n";
        report.extend(follow_ups.iter().map(|it| format!("  - {it}\n")));
    }
    print(&format!(
        "{report}{name} has {}. Run `codegen --all`, and turn on the feature `{name}`.\n\
         The headers do not say which types are handles, what the status codes mean, or what each \
         parameter is for (`[roles]`, for `checked` wrappers); add those to {}.\n",
        count(functions, "function", "functions"),
        shown(&path)
    ))?;
    Ok(Outcome::Done)
}
