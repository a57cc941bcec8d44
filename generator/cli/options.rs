//! The options that every command takes.

use std::path::PathBuf;

use anyhow::Result;

use crate::fetch::{Cache, Fetcher, Network};
use crate::project::Project;

#[derive(Clone, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Project and cache")]
pub struct Options {
    /// Use only what is cached; never run pip
    #[arg(long, global = true)]
    pub offline: bool,

    /// The project's manifest [default: headers-manifest.toml in this folder or the nearest parent]
    #[arg(long, global = true, value_name = "FILE")]
    pub manifest: Option<PathBuf>,

    /// Where headers are kept [default: $CTK_CODEGEN_CACHE, or the user's cache folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub cache: Option<PathBuf>,
}

impl Options {
    pub fn project(&self) -> Result<Project> {
        Project::find(self.manifest.as_deref())
    }

    pub fn fetcher<'a>(&self, project: &'a Project) -> Result<Fetcher<'a>> {
        let network = if self.offline { Network::Offline } else { Network::Allowed };
        let cache = Cache::new(self.cache.as_deref())?;
        Ok(Fetcher::new(&project.manifest, project.lock()?, cache, network))
    }
}
