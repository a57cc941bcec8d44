//! The pipeline from headers to crate, and the only place where one stage's result is handed to the
//! next:
//!
//! ```text
//! fetch -> parse -> model -> lower -> render -> output
//!                     \-> snapshots, reports
//! ```

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::lower::{self, Flavor};
use super::{parse, render};
use crate::clang::library;
use crate::common::{Files, progress};
use crate::compat::Catalog;
use crate::fetch::{self, Fetcher, HeaderSet};
use crate::model::snapshot::{self, Origin, Origins};
use crate::model::{History, Release, ReleaseSpec, Toolkit};
use crate::output::{self, Ownership, Staleness, Written, command_line};
use crate::project::annotations::{AnnotationSet, missing_summaries};
use crate::project::lock::{self, Lock};
use crate::project::manifest::{DocSource, Selection};
use crate::project::{Home, Project};
use crate::reports::bump::{Bump, Sources, listing};
use crate::reports::diff::{self, HeaderComment};
use crate::reports::{majors, skipped};

/// Works on the selected libraries and targets of a project.
pub struct Pipeline<'a> {
    pub project: &'a Project,
    pub selection: Selection,
    /// The annotations of the selected libraries.
    pub annotations: AnnotationSet,
    pub doc_source: DocSource,
}

/// What a run of codegen writes.
pub enum Product {
    /// A project's `generated/`. The releases in `history` get snapshots but no bindings. The
    /// releases in `known` come from codegen's built-in snapshots, and are only compared against.
    Tree { origins: Origins, history: Vec<Toolkit>, known: Vec<Toolkit> },
    /// A standalone crate, with a lock file in `pins` if its headers come from wheels. `known` has
    /// the other releases, which are only compared against.
    Crate { banner: String, pins: Option<Lock>, known: Vec<Toolkit> },
}

impl<'a> Pipeline<'a> {
    pub fn new(project: &'a Project, selection: Selection, doc_source: DocSource) -> Result<Self> {
        let annotations = project.annotations(&selection.library_names())?;
        Ok(Self { project, selection, annotations, doc_source })
    }

    /// Fetches the headers of `releases`, and parses them into one model for each release.
    pub fn releases(&self, fetcher: &mut Fetcher, releases: &[Release]) -> Result<Vec<Toolkit>> {
        self.releases_of(&self.selection, fetcher, releases)
    }

    /// Like [`Self::releases`], for only the libraries and targets in `part`.
    pub fn releases_of(
        &self,
        part: &Selection,
        fetcher: &mut Fetcher,
        releases: &[Release],
    ) -> Result<Vec<Toolkit>> {
        // A missing libclang is reported before the downloads, which may take minutes.
        library::load()?;
        fetcher.headers(releases, part)?.iter().map(|set| self.model(set)).collect()
    }

    /// The wheels and the digest of inputs that each library's snapshot would record now.
    pub fn origins(
        &self,
        part: &Selection,
        fetcher: &Fetcher,
        release: Release,
    ) -> Result<BTreeMap<String, Origin>> {
        let (manifest, notes) = (&self.project.manifest, &self.annotations);
        fetcher.origins(release, part, |library| {
            let each = manifest.library_and_needs(library);
            let each = each.map(|it| parse::settings(&manifest.libraries[it], &notes[it]));
            each.chain([parse::own_settings(&manifest.libraries[library], &notes[library])])
                .collect()
        })
    }

    /// The model of the toolkit in `folder`, which must be the CUDA release `release` if one is
    /// given.
    pub fn installed(&self, folder: &Path, release: Option<ReleaseSpec>) -> Result<Toolkit> {
        self.model(&fetch::installed(&self.project.manifest, folder, release, &self.selection)?)
    }

    fn model(&self, headers: &HeaderSet) -> Result<Toolkit> {
        let manifest = &self.project.manifest;
        if !self.selection.named_libraries.is_empty() {
            headers.require_named(manifest, &self.project.lock()?, &self.selection)?;
        }
        headers.report_omissions()?;
        let jobs = headers.located.iter().map(|found| parse::Job {
            release: headers.release,
            target: found.target,
            name: &found.library,
            library: &manifest.libraries[&found.library],
            annotations: &self.annotations[&found.library],
            include_dirs: &found.include_dirs,
            doc_source: self.doc_source,
        });
        let parsed =
            parse::all(&jobs.collect::<Vec<_>>()).map_err(|error| match error.downcast_ref() {
                Some(parse::HeaderNotFound { library, header, .. }) => {
                    anyhow!("{error}\n{}", headers.advice(manifest, library, header))
                }
                None => error,
            });
        Ok(parse::merge(headers.release, parsed?))
    }

    /// Brings `folder` up to date, and returns the version bump that the changes to the crate
    /// require. `toolkits` come oldest first.
    pub fn write(
        &self,
        toolkits: &[Toolkit],
        product: &Product,
        folder: &Path,
    ) -> Result<(Written, Option<Bump>)> {
        let files = self.files(toolkits, product)?;
        let written = output::write(folder, &files, product.ownership())?;
        let kept = files.iter().filter(|(path, _)| !written.before.contains_key(*path));
        let replaced = written.before.iter().filter_map(|(path, old)| Some((path, old.as_ref()?)));
        let old = product.crate_among(kept.chain(replaced));
        // A project's lock file is written after its first crate, so a lock file proves that a
        // crate was generated before.
        let is_pinned = self.project.home.as_ref().is_some_and(|home| home.lock_path().exists());
        let bump = match product {
            Product::Tree { .. } if old.is_empty() && is_pinned => {
                Some(Bump::unknown("there was no earlier crate to compare with"))
            }
            _ => Bump::between(&old, &product.crate_among(files.iter())),
        };
        Ok((written, bump))
    }

    /// Lists what [`Self::write`] would change.
    pub fn check(
        &self,
        toolkits: &[Toolkit],
        product: &Product,
        folder: &Path,
    ) -> Result<Staleness> {
        output::check(folder, &self.files(toolkits, product)?, product.ownership())
    }

    fn files(&self, toolkits: &[Toolkit], product: &Product) -> Result<Files> {
        let (banner, pins, known) = match product {
            Product::Tree { origins, history, known } => {
                return self.tree(toolkits, origins, history, known);
            }
            Product::Crate { banner, pins, known } => (banner, pins, known),
        };
        let history = history(toolkits, known.iter());
        let catalog = self.catalog(&history);
        let mut files = self.render(toolkits, &catalog, Flavor::Standalone, banner)?.bindings;
        files.insert(
            skipped::FILE_NAME.into(),
            format!("# {banner}\n\n{}", skipped::list(toolkits)),
        );
        files.extend(pins.iter().map(|pins| (lock::FILE_NAME.to_owned(), pins.to_string())));
        Ok(files)
    }

    fn tree(
        &self,
        toolkits: &[Toolkit],
        origins: &Origins,
        history: &[Toolkit],
        known: &[Toolkit],
    ) -> Result<Files> {
        let banner = command_line::banner(&["--all".to_owned()])?;
        let all = self::history(toolkits, history.iter().chain(known));
        let catalog = self.catalog(&all);
        let render::Rendered { bindings, explanations } =
            self.render(toolkits, &catalog, Flavor::Committed, &banner)?;
        let api = snapshot::files(history.iter().chain(toolkits), origins, |api| {
            self.project.manifest.is_extra(&api.library)
                || history.iter().any(|it| it.release == api.release)
        });
        let mut files = Files::new();
        for (folder, part) in
            [("api", api), (Home::CRATE, bindings), ("explanations", explanations)]
        {
            files.extend(part.into_iter().map(|(path, text)| (format!("{folder}/{path}"), text)));
        }
        for (old, new) in toolkits.iter().zip(toolkits.iter().skip(1)) {
            let page = diff::changes_page(old, new, &self.annotations)?;
            files.insert(format!("changes/{}-{}.md", old.release, new.release), page);
        }
        if toolkits.windows(2).any(|pair| pair[0].release.major != pair[1].release.major) {
            let page = majors::page(&catalog, self.selection.library_names().into_iter());
            files.insert(
                format!("changes/{}", majors::FILE_NAME),
                format!("<!-- {banner} -->\n\n{page}"),
            );
        }
        Ok(files)
    }

    fn catalog<'h>(&'h self, history: &'h History) -> Catalog<'h> {
        Catalog::new(&self.project.manifest, &self.annotations, history)
    }

    /// Only `toolkits` get release modules. The catalog's other releases help to find when each item
    /// was added, and which ABI checks are needed.
    fn render(
        &self,
        toolkits: &[Toolkit],
        catalog: &Catalog,
        flavor: Flavor,
        banner: &str,
    ) -> Result<render::Rendered> {
        let warnings = self.project.warnings(&self.annotations, toolkits, catalog.history);
        warnings.iter().for_each(progress::warning);
        let input = lower::Input {
            manifest: &self.project.manifest,
            toolkits,
            catalog,
            doc_source: self.doc_source,
            flavor,
            banner,
        };
        let lowered = lower::lower(&input)?;
        lowered.warnings.iter().for_each(progress::warning);
        if self.doc_source == DocSource::Own && flavor == Flavor::Committed {
            missing_summaries(&self.annotations, toolkits).iter().for_each(progress::warning);
        }
        let (rendered, surface) =
            rayon::join(|| render::render(&lowered), || lower::surface::list(&input, &lowered));
        let mut rendered = rendered?;
        let sources = rendered.bindings.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        let list = listing::write(&surface, &sources.collect(), banner);
        rendered.bindings.insert(listing::FILE_NAME.to_owned(), list);
        Ok(rendered)
    }
}

/// `toolkits`, and those of the `known` releases whose minor release they lack.
fn history<'t>(toolkits: &'t [Toolkit], known: impl Iterator<Item = &'t Toolkit>) -> History<'t> {
    let minor = |toolkit: &Toolkit| toolkit.release.minor_release();
    let others = known.filter(|other| toolkits.iter().all(|own| minor(own) != minor(other)));
    History::new(toolkits.iter().chain(others))
}

impl Product {
    fn crate_among<'a>(
        &self,
        files: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Sources<'a> {
        let within = |path: &'a str| match self {
            Self::Tree { .. } => path.strip_prefix(Home::CRATE)?.strip_prefix('/'),
            Self::Crate { .. } => Some(path),
        };
        files.filter_map(|(path, text)| Some((within(path)?, text.as_str()))).collect()
    }

    fn ownership(&self) -> Ownership {
        if matches!(self, Self::Tree { .. }) { Ownership::Project } else { Ownership::Out }
    }
}

/// Looks up the text of a status code's comment in the cached headers, since a snapshot stores only
/// its hash. `None` if the header is not in the cache.
pub fn recall(
    fetcher: &Fetcher,
    release: Release,
    selection: &Selection,
    comment: &HeaderComment,
) -> Option<String> {
    let folder = fetcher.cached_headers(release, selection, comment.library, comment.target)?;
    parse::find_comment(&folder, comment.code, comment.fingerprint)
}
