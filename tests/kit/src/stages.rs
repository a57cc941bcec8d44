//! Joins the generator's stages for the tests: it opens the repository's project, fetches and
//! parses headers, and renders a crate from any models.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use ctk_codegen::bindings::lower::{self, Flavor, Input};
use ctk_codegen::bindings::parse::{self, Job};
use ctk_codegen::bindings::pipeline::Pipeline;
use ctk_codegen::bindings::render;
use ctk_codegen::cli::Options;
use ctk_codegen::common::Files;
use ctk_codegen::compat::{Catalog, Guards};
use ctk_codegen::fetch::{self, Fetcher, HeaderSet};
use ctk_codegen::model::snapshot::{self, Store};
use ctk_codegen::model::{Api, History, Release, Target, Toolkit};
use ctk_codegen::project::annotations::{AnnotationSet, Annotations};
use ctk_codegen::project::manifest::{DocSource, Library, Manifest, Selection};
use ctk_codegen::project::{Project, document};

use crate::root;

/// The repository's own project.
pub static PROJECT: LazyLock<Project> = LazyLock::new(|| Project::find(Some(root())).unwrap());

static SNAPSHOTS: LazyLock<Store> = LazyLock::new(|| PROJECT.snapshots().unwrap());

/// The model of every committed release, oldest first.
pub static COMMITTED: LazyLock<Vec<Toolkit>> = LazyLock::new(|| {
    let libraries: Vec<&str> = PROJECT.manifest.libraries.keys().map(String::as_str).collect();
    SNAPSHOTS.toolkits(&PROJECT.manifest.releases, &libraries).unwrap()
});

/// The model of every release of the manifest's history, oldest first.
pub static HISTORY: LazyLock<Vec<Toolkit>> = LazyLock::new(|| {
    let libraries: Vec<&str> = PROJECT.manifest.libraries.keys().map(String::as_str).collect();
    SNAPSHOTS.toolkits(&PROJECT.manifest.history, &libraries).unwrap()
});

/// The model of one release, from the committed snapshots of these libraries.
pub fn committed(release: Release, libraries: &[&str]) -> Toolkit {
    SNAPSHOTS.toolkit(release, libraries).unwrap()
}

/// The model of one library, from its committed snapshot.
pub fn committed_api(release: Release, library: &str) -> Api {
    committed(release, &[library]).apis.remove(0)
}

/// The project's annotations of these libraries. Here the built-in entries earn warnings too.
pub fn annotations(libraries: &[&str]) -> AnnotationSet {
    let mut all = PROJECT.annotations(libraries).unwrap();
    all.values_mut().for_each(|notes| notes.own = None);
    all
}

pub fn annotations_of(library: &str) -> Annotations {
    annotations(&[library]).remove(library).unwrap()
}

/// The annotations that a file with this text gives.
pub fn read_annotations(library: &str, text: &str) -> AnnotationSet {
    [(library.to_owned(), document::parse(&format!("{library}.toml"), text, 1).unwrap())].into()
}

/// As `--lib` and `--target` choose: none of either means the defaults.
pub fn select(libraries: &[&str], targets: &[Target]) -> Selection {
    let libraries: Vec<String> = libraries.iter().map(ToString::to_string).collect();
    PROJECT.manifest.select(&libraries, targets).unwrap()
}

/// Uses the same cache as `codegen`.
pub fn fetcher() -> Fetcher<'static> {
    Options::default().fetcher(&PROJECT).unwrap()
}

/// A release's headers, from its wheels.
pub fn headers(release: Release, selection: &Selection) -> HeaderSet {
    fetcher().headers(&[release], selection).unwrap().remove(0)
}

/// The headers of the toolkit that is installed in `folder`.
pub fn installed_headers(folder: &Path, selection: &Selection) -> HeaderSet {
    fetch::installed(&PROJECT.manifest, folder, None, selection).unwrap()
}

/// The models that parsing these releases' wheels gives.
pub fn parse_releases(releases: &[Release], selection: Selection, text: DocSource) -> Vec<Toolkit> {
    Pipeline::new(&PROJECT, selection, text).unwrap().releases(&mut fetcher(), releases).unwrap()
}

/// The model of an installed toolkit. `release` is for headers that do not tell theirs.
pub fn parse_folder(folder: &Path, release: Option<&str>, selection: Selection) -> Toolkit {
    let pipeline = Pipeline::new(&PROJECT, selection, DocSource::Own).unwrap();
    pipeline.installed(folder, release.map(|release| release.parse().unwrap())).unwrap()
}

/// A release that has one library.
pub fn toolkit(api: Api) -> Toolkit {
    Toolkit { release: api.release, apis: vec![api], comments: Default::default() }
}

/// The text of a snapshot that has these lines of facts.
pub fn snapshot_text(library: &str, release: &str, targets: &str, facts: &str) -> String {
    format!(
        "ctk-codegen snapshot 1\nlibrary {library}\nrelease {release}\ntargets {targets}\n{facts}"
    )
}

/// A release whose one library has these lines of a snapshot.
pub fn made_up(library: &str, release: &str, targets: &str, facts: &str) -> Toolkit {
    toolkit(snapshot::read(&snapshot_text(library, release, targets, facts)).unwrap())
}

/// One library's snapshots, each as its release and its text.
pub fn store<'a>(library: &str, texts: impl IntoIterator<Item = (&'a str, String)>) -> Store {
    let folder = tempfile::tempdir_in(crate::scratch("snapshots")).unwrap().keep();
    for (release, text) in texts {
        crate::write(&folder.join(format!("{release}/{library}.txt")), text);
    }
    Store::in_folder(&folder)
}

/// All that a standalone crate is made from, apart from the models of its own releases.
pub struct Inputs {
    pub manifest: Manifest,
    pub annotations: AnnotationSet,
    pub history: Store,
    pub text: DocSource,
}

impl Inputs {
    /// The built-in manifest, with no history.
    pub fn new(annotations: AnnotationSet) -> Self {
        let manifest =
            Manifest { identity: Default::default(), ..Manifest::embedded().unwrap().clone() };
        Self { manifest, annotations, history: Store::default(), text: DocSource::Own }
    }

    /// The project's manifest, annotations and snapshots.
    pub fn committed() -> Self {
        let libraries: Vec<&str> = PROJECT.manifest.libraries.keys().map(String::as_str).collect();
        Self { history: PROJECT.snapshots().unwrap(), ..Self::new(annotations(&libraries)) }
    }

    /// Parses the headers in `folder` as the library `name`, for every target.
    pub fn parse(
        &self,
        name: &str,
        library: &Library,
        release: Release,
        folder: PathBuf,
    ) -> Result<Toolkit> {
        let folders = [folder];
        let jobs = Target::ALL.map(|target| Job {
            release,
            target,
            name,
            library,
            annotations: &self.annotations[name],
            include_dirs: &folders,
            doc_source: self.text,
        });
        Ok(parse::merge(release, parse::all(&jobs)?))
    }

    /// The model of one release of the history.
    pub fn release(&self, release: &str) -> Toolkit {
        let libraries: Vec<&str> = self.manifest.libraries.keys().map(String::as_str).collect();
        self.history.toolkit(crate::release(release), &libraries).unwrap()
    }

    /// The crate that has a module for each of `toolkits`.
    pub fn render(&self, toolkits: &[Toolkit]) -> Result<Rendered> {
        self.with_input(toolkits, |input| {
            let lowered = lower::lower(input)?;
            let bindings = render::render(&lowered)?.bindings;
            Ok(Rendered { bindings, warnings: lowered.warnings })
        })
    }

    /// The guards of a crate that holds only this release of the history.
    pub fn guards(&self, release: &str) -> Guards {
        self.with_input(&[self.release(release)], |input| {
            Guards::derive(input.catalog, input.toolkits)
        })
    }

    fn with_input<T>(&self, toolkits: &[Toolkit], work: impl FnOnce(&Input) -> T) -> T {
        let Self { manifest, annotations, history, text } = self;
        let mut others = history.releases();
        others.retain(|other| toolkits.iter().all(|it| it.release != *other));
        let libraries: Vec<&str> = manifest.libraries.keys().map(String::as_str).collect();
        let others = history.toolkits(&others, &libraries).unwrap();
        let (history, flavor) = (&History::new(toolkits.iter().chain(&others)), Flavor::Standalone);
        work(&Input {
            manifest,
            toolkits,
            catalog: &Catalog::new(manifest, annotations, history),
            doc_source: *text,
            flavor,
            banner: "@generated by a test. Do not edit.",
        })
    }
}

pub struct Rendered {
    pub bindings: Files,
    pub warnings: Vec<String>,
}
