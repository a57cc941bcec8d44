//! `codegen` without a command generates a project's `generated/`, or a standalone crate.

mod args;
mod banner;
mod check;
mod project;
mod standalone;
mod summary;

use anyhow::Result;

pub use self::args::{Args, named_releases};
use super::options::Options;
use super::outcome::Outcome;
use crate::project::{Home, Project};

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    match (Home::find(options.manifest.as_deref())?, &args.out) {
        (Some(home), None) => project::run(args, options, home),
        (home, out) => {
            let named = || args.name.clone().unwrap_or_default().to_string().into();
            standalone::run(args, options, Project::open(home)?, &out.clone().unwrap_or_else(named))
        }
    }
}

/// Runs `codegen --all` in that project.
pub fn all(options: &Options, home: Home) -> Result<Outcome> {
    project::run(&Args { all: true, ..Args::default() }, options, home)
}
