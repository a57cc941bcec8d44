//! Warns about entries in a project's manifest and annotations that are valid, but probably do not
//! do what their author meant.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::Project;
use super::annotations::{self, AnnotationSet};
use super::manifest::Library;
use crate::common::{progress, suggest};
use crate::model::{Api, History, Os, Toolkit};

impl Project {
    /// `toolkits` are the releases being generated, and `history` has every known release.
    pub fn warnings(
        &self,
        annotations: &AnnotationSet,
        toolkits: &[Toolkit],
        history: &History,
    ) -> Vec<String> {
        let mut warnings = self.unread_annotations();
        for (name, library) in &self.manifest.libraries {
            let generated: Vec<&Api> =
                toolkits.iter().filter_map(|toolkit| toolkit.api(name)).collect();
            let Some(notes) = annotations.get(name).filter(|_| !generated.is_empty()) else {
                continue;
            };
            warnings.extend(unowned_headers(name, library));
            warnings.extend(no_functions(name, &generated));
            warnings.extend(no_file_names(name, library, &generated));
            if !notes.has_own() {
                continue;
            }
            let known: Vec<&Api> = history.of(name).map(|(_, api)| api).collect();
            let unused =
                annotations::unused_entries(notes, &known, |table, key| notes.is_own(table, key));
            warnings.extend(unused.iter().map(|entry| {
                format!("annotations/{name}.toml: {entry}; correct the entry, or remove it")
            }));
        }
        warnings
    }

    fn unread_annotations(&self) -> Vec<String> {
        let folder = self.home.iter().flat_map(|home| fs::read_dir(home.root.join("annotations")));
        let files =
            folder.flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let libraries = || self.manifest.libraries.keys().map(String::as_str);
        let unread = BTreeSet::from_iter(files).into_iter().filter_map(|file| {
            let (stem, extension) = file.rsplit_once('.').filter(|_| !file.starts_with('.'))?;
            let is_read = extension == "toml" && libraries().any(|name| name == stem);
            (extension.eq_ignore_ascii_case("toml") && !is_read).then(|| {
                let name =
                    suggest::nearest(stem, libraries()).first().copied().unwrap_or("LIBRARY");
                format!(
                    "annotations/{} is not read, because its name matches no library; rename it \
                     to {name}.toml",
                    file.escape_debug()
                )
            })
        });
        unread.collect()
    }
}

fn unowned_headers(name: &str, library: &Library) -> Option<String> {
    let headers = &library.headers;
    let unowned = headers.listed().filter(|header| !headers.is_owned(Path::new(header)));
    let unowned = progress::list(unowned.map(|header| header.escape_debug()));
    (!unowned.is_empty()).then(|| {
        format!(
            "{name}: no function of {unowned} is bound, because `headers.owns` does not match it. \
             Add its file name there, without a folder; if the header only provides types, move \
             it to `headers.first`"
        )
    })
}

fn no_functions(name: &str, generated: &[&Api]) -> Option<String> {
    let empty = generated.iter().filter(|api| api.function_count() == 0);
    let releases = progress::list(empty.map(|api| api.release));
    (!releases.is_empty()).then(|| {
        format!(
            "{name} has no function in {releases}. Only function prototypes are bound, not inline \
             functions or function typedefs; check `headers.required`, `headers.owns` and the \
             list of skipped declarations"
        )
    })
}

fn no_file_names(name: &str, library: &Library, generated: &[&Api]) -> Option<String> {
    let targets = generated
        .iter()
        .flat_map(|api| api.targets.into_iter().map(|target| (target, api.release)));
    let missing: BTreeSet<String> = targets
        .filter_map(|(target, release)| {
            let (key, names) = match target.os() {
                Os::Linux => ("linux", &library.load.linux),
                Os::Windows => ("windows", &library.load.windows),
            };
            let is_missing = names.get(&release.major).is_none_or(Vec::is_empty);
            is_missing.then(|| format!("`load.{key}.{}`", release.major))
        })
        .collect();
    (!missing.is_empty()).then(|| {
        format!(
            "the manifest gives no file name for {name}, so programs will fail to load it; list \
             its shared library's names under {}",
            progress::list(missing)
        )
    })
}
