//! Judges a generated crate by what a C compiler makes of the same headers.
//!
//! The compiler builds NVIDIA's headers into an object. Its debug information, data and relocations
//! become claims in Rust, which rustc evaluates against the crate for the same target. The
//! generator supplies names, and never an expected value.
//!
//! ```ignore
//! let folder = standalone_crate("blas", &["--ctk", "13.3.0", "--lib", "cublas"]);
//! let subject = Subject::standalone("blas", &folder, "13.3.0", &["cublas"], &[Target::LinuxX64]);
//! subject.judge(Target::LinuxX64).assert_sound();
//! ```
#![cfg(target_os = "linux")]

mod agreement;
mod calls;
mod census;
mod claims;
mod compiler;
mod dwarf;
pub mod exports;
mod fakes;
mod object;
mod spelling;
mod text;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::committed_crate;
use crate::package::Package;
use crate::stages::{self, PROJECT};
use ctk_codegen::cli::Options;
use ctk_codegen::fetch::{HeaderSet, Located};
use ctk_codegen::model::{Release, Target, Toolkit};
use ctk_codegen::project::Project;
use ctk_codegen::project::manifest::DocSource;
use rayon::prelude::*;

pub use calls::{Callers, Tally};
use claims::Claims;
pub use claims::Fact;
use spelling::Spelling;
pub use view::View;

/// A crate, with the headers that it was generated from.
pub struct Subject {
    /// Names its scratch folders, so each test needs its own.
    name: String,
    /// Whose manifest and annotations describe the libraries.
    project: &'static Project,
    pub folder: PathBuf,
    pub releases: Vec<(HeaderSet, Toolkit)>,
}

#[derive(Debug, Default)]
pub struct Verdict {
    pub facts: BTreeMap<Fact, usize>,
    /// How many names the compiler found in the headers, each of which had to be accounted for.
    pub declared: usize,
    pub failures: Vec<String>,
    /// The skipped names that are not internal, and that have a symbol, a value or a type.
    pub bindable: BTreeSet<String>,
}

impl Subject {
    /// The committed crate. No `libraries` means the default ones.
    pub fn committed(name: &str, releases: &[Release], libraries: &[&str], on: &[Target]) -> Self {
        let selection = stages::select(libraries, on);
        let both = |&release| {
            (
                stages::headers(release, &selection),
                stages::committed(release, &selection.library_names()),
            )
        };
        Self::new(name, &committed_crate(), releases.iter().map(both).collect())
    }

    /// The crate that `codegen --out` wrote to `folder`. It has no snapshots, so the names come
    /// from parsing the headers again.
    pub fn standalone(
        name: &str,
        folder: &Path,
        release: &str,
        libraries: &[&str],
        on: &[Target],
    ) -> Self {
        let (release, selection) = (crate::release(release), stages::select(libraries, on));
        let headers = stages::headers(release, &selection);
        let toolkit = stages::parse_releases(&[release], selection, DocSource::Own).remove(0);
        Self::new(name, folder, vec![(headers, toolkit)])
    }

    pub fn new(name: &str, folder: &Path, releases: Vec<(HeaderSet, Toolkit)>) -> Self {
        Self { name: name.into(), project: &PROJECT, folder: folder.into(), releases }
    }

    /// One library of the crate in another project's `generated/`, in the project's first release.
    pub fn of_project(name: &str, root: &Path, library: &str, target: Target) -> Self {
        let project = Box::leak(Box::new(Project::find(Some(root)).unwrap()));
        let selection = project.manifest.select(&[library.to_owned()], &[target]).unwrap();
        let (release, names) = (project.manifest.releases[0], selection.library_names());
        let toolkit = project.snapshots().unwrap().toolkit(release, &names).unwrap();
        let mut fetcher = Options::default().fetcher(project).unwrap();
        let mut headers = fetcher.headers(&[release], &selection).unwrap().remove(0);
        headers.located.retain(|it| it.library == library);
        let folder = root.join("generated/ctk-bindings");
        Self { project, ..Self::new(name, &folder, vec![(headers, toolkit)]) }
    }

    /// What the C compiler sees in each release and library that `target` has.
    pub fn views(&self, target: Target) -> impl ParallelIterator<Item = (Release, View<'_>)> {
        let all = self.releases.iter().flat_map(|(set, toolkit)| {
            set.located.iter().filter(|it| it.target == target).map(move |it| (it, toolkit))
        });
        Vec::from_iter(all).into_par_iter().map(|(located, toolkit): (&Located, _)| {
            let names = view::names(toolkit.api(&located.library).unwrap(), located);
            (toolkit.release, View::new(self.project, located, names))
        })
    }

    pub fn judge(&self, target: Target) -> Verdict {
        let examine = |(release, view): (Release, View)| {
            let spelling = Spelling::new(&view);
            let Claims { program, counts, covered, .. } =
                Claims::new(&view, &spelling, release.minor_release());
            let name = format!("{}_{}", release.minor_release().module(), view.located.library);
            (name, program, counts, census::take(&view, &spelling, &covered))
        };
        let located = self.releases.iter().flat_map(|(set, _)| &set.located);
        let libraries = Vec::from_iter(located.map(|it| &it.library));
        let name = format!("{}-{}", self.name, target.short_name());
        let package = Package::with_extras(&name, &self.folder, &libraries);
        let (mut verdict, mut programs) = (Verdict::default(), BTreeMap::new());
        for (name, program, counts, census) in self.views(target).map(examine).collect::<Vec<_>>() {
            package.program(&name, &program);
            counts.into_iter().for_each(|(fact, n)| *verdict.facts.entry(fact).or_default() += n);
            verdict.declared += census.declared;
            verdict.failures.extend(census.failures.iter().map(|it| format!("{name}: {it}")));
            verdict.bindable.extend(census.bindable);
            programs.insert(name, program);
        }
        assert!(!programs.is_empty(), "{} has nothing for {target}", self.name);
        for diagnostic in package.check(target.triple()) {
            let program = programs.get(&diagnostic.program);
            let claim = program.and_then(|program| program.lines().nth(diagnostic.line - 1));
            let (name, claim) = (&diagnostic.program, claim.unwrap_or_default().trim());
            verdict.failures.push(format!("{name}: {claim}\n{}", diagnostic.message));
        }
        verdict
    }
}

impl Verdict {
    pub fn total(&self) -> usize {
        self.facts.values().sum()
    }

    /// Requires that the crate agrees with C. It may still have skipped [`Self::bindable`] names.
    #[track_caller]
    pub fn assert_sound(&self) -> &Self {
        let shown = self.failures[..self.failures.len().min(30)].join("\n");
        assert!(self.failures.is_empty(), "{} failures:\n{shown}", self.failures.len());
        self
    }
}
