//! Releases or a header folder in, their models out: fetch, parse and merge behind one call.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::annotations::AnnotationSet;
use crate::fetch::{self, Cache, Fetcher, HeaderSet, Network};
use crate::manifest::{Selection, Text, Wanted};
use crate::model::{Release, Toolkit};
use crate::parse::{self, Job};
use crate::project::Project;
use crate::{merge, progress};

/// The options that every command takes.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Project and cache")]
pub struct Options {
    /// Use only what is cached; never run pip
    #[arg(long, global = true)]
    pub offline: bool,

    /// The project's manifest [default: the nearest headers-manifest.toml upward]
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

/// Makes models of the selected libraries and targets. It changes nothing but the cache.
pub struct Source<'a> {
    pub project: &'a Project,
    pub selection: Selection,
    /// Of the selected libraries.
    pub annotations: AnnotationSet,
    pub text: Text,
}

impl<'a> Source<'a> {
    pub fn new(project: &'a Project, selection: Selection, text: Text) -> Result<Self> {
        let annotations = project.annotations(&selection.library_names())?;
        Ok(Self { project, selection, annotations, text })
    }

    /// The releases from their wheels, oldest first.
    pub fn releases(&self, fetcher: &mut Fetcher, releases: &[Release]) -> Result<Vec<Toolkit>> {
        // Before the downloads, which may take minutes.
        parse::load_libclang()?;
        let sets = fetcher.headers(releases, &self.selection)?;
        for set in &sets {
            report(set, &set.release.to_string())?;
        }
        self.parse(&sets)
    }

    /// The toolkit installed in `folder`, which must be of the release `wanted` if that is given.
    pub fn folder(&self, folder: &Path, wanted: Option<Wanted>) -> Result<Toolkit> {
        let set = fetch::installed(&self.project.manifest, folder, wanted, &self.selection)?;
        report(&set, &folder.display().to_string())?;
        Ok(self.parse(&[set])?.remove(0))
    }

    fn parse(&self, sets: &[HeaderSet]) -> Result<Vec<Toolkit>> {
        let located =
            sets.iter().flat_map(|set| set.located.iter().map(|found| (set.release, found)));
        let jobs: Vec<Job> = located
            .map(|(release, found)| Job {
                release,
                target: found.target,
                name: &found.library,
                library: &self.project.manifest.libraries[&found.library],
                annotations: &self.annotations[&found.library],
                include_dirs: found.include_dirs.clone(),
                text: self.text,
            })
            .collect();
        merge::toolkits(&jobs)
    }
}

/// Names what is left out, which is an error if it is everything.
fn report(set: &HeaderSet, origin: &str) -> Result<()> {
    let omissions = set.omissions();
    ensure!(
        !set.located.is_empty(),
        "{origin} has none of the libraries for the targets chosen; change --lib or --target{}",
        omissions.iter().map(|omission| format!("\n    {omission}")).collect::<String>()
    );
    for omission in omissions {
        progress::note(format_args!("{origin}: {omission}"));
    }
    Ok(())
}
