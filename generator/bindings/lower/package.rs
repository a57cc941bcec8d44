//! Collects what the crate's top-level files need: its Cargo features, releases and platforms.

use serde::Serialize;

use super::{Flavor, Input, ReleaseModule, SHARED, loader, platform};
use crate::model::TargetSet;
use crate::project::manifest::{CrateMetadata, DocSource};

/// The context for the templates of the crate's top-level files.
#[derive(Serialize)]
pub struct Package<'a> {
    pub identity: &'a CrateMetadata,
    /// The comment in the first line of each file.
    pub banner: &'a str,
    /// Whether the crate contains no text from the headers' comments.
    pub own_text: bool,
    standalone: bool,
    features: Vec<CargoFeature<'a>>,
    pub releases: Vec<ReleaseContext<'a>>,
    libraries: Vec<loader::Static<'a>>,
}

#[derive(Serialize)]
struct CargoFeature<'a> {
    name: &'a str,
    title: &'a str,
    needs: Vec<&'a str>,
    default: bool,
}

#[derive(Serialize)]
pub struct ReleaseContext<'a> {
    pub module: String,
    version: String,
    /// The name of the previous release module with the same major version, such as `v13_2`.
    base: Option<String>,
    /// The `cfg` predicate of the targets on which the release module is private, and exists only
    /// for later releases to re-export from.
    private_on: Option<String>,
    has_shared: bool,
    /// Whether docs.rs shows it, which limits the size of the documentation. It shows the manifest's
    /// `docs_module` if the crate has that, and otherwise the newest release of each library.
    pub is_on_docs_rs: bool,
    libraries: Vec<LibraryContext<'a>>,
}

#[derive(Serialize)]
struct LibraryContext<'a> {
    name: &'a str,
    present: bool,
    /// The `cfg` predicate of the targets on which the library is an empty module.
    absent_on: Option<String>,
    present_on: Option<String>,
}

impl<'a> Package<'a> {
    pub fn new(input: &Input<'a>, releases: &[ReleaseModule]) -> Self {
        let standalone = input.flavor == Flavor::Standalone;
        let names: Vec<&str> = input.libraries().collect();
        let feature = |&name: &&'a str| {
            let library = &input.manifest.libraries[name];
            let needs =
                library.needs.iter().map(String::as_str).filter(|needed| names.contains(needed));
            let default = standalone || library.default_feature;
            CargoFeature { name, title: input.title(name), needs: needs.collect(), default }
        };
        let each = releases.iter().enumerate().map(|(index, module)| {
            let base =
                releases[..index].last().filter(|base| base.version.major == module.version.major);
            release(module, base, &releases[index + 1..], &names)
        });
        let mut each = Vec::from_iter(each);
        let chosen = input.manifest.identity.docs_module.as_ref();
        if each.iter().any(|release| Some(&release.module) == chosen) {
            each.iter_mut()
                .for_each(|release| release.is_on_docs_rs = Some(&release.module) == chosen);
        }
        Self {
            identity: &input.manifest.identity,
            banner: input.banner,
            own_text: input.doc_source == DocSource::Own,
            standalone,
            features: names.iter().map(feature).collect(),
            releases: each,
            libraries: loader::statics(input),
        }
    }
}

fn release<'a>(
    release: &ReleaseModule,
    base: Option<&ReleaseModule>,
    later: &[ReleaseModule],
    libraries: &[&'a str],
) -> ReleaseContext<'a> {
    let on = |targets: TargetSet| {
        platform::predicate(targets, TargetSet::ALL).filter(|_| !targets.is_empty())
    };
    let targets_of = |name: &str| {
        release.modules.iter().find(|module| module.library == name).map(|module| module.targets)
    };
    let library = |&name: &&'a str| {
        let targets = targets_of(name).unwrap_or_default();
        LibraryContext {
            name,
            present: !targets.is_empty(),
            absent_on: on(TargetSet::ALL - targets),
            present_on: on(targets),
        }
    };
    let later = Vec::from_iter(later.iter().flat_map(|release| &release.modules));
    let is_last = |name: &str| name != SHARED && later.iter().all(|module| module.library != name);
    let compiled: TargetSet = release.modules.iter().flat_map(|module| module.targets).collect();
    ReleaseContext {
        module: release.version.module(),
        version: release.version.to_string(),
        base: base.map(|base| base.version.module()),
        private_on: on(compiled - release.targets),
        has_shared: targets_of(SHARED).is_some(),
        is_on_docs_rs: release.modules.iter().any(|module| is_last(&module.library)),
        libraries: libraries.iter().map(library).collect(),
    }
}
