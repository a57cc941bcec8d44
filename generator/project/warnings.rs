//! Warns of what a project says in its manifest and annotations that is valid, yet does not do what
//! it seems to.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::Project;
use super::annotations::{self, AnnotationSet};
use super::manifest::Library;
use crate::common::{progress, suggest};
use crate::model::{Api, History, Os, Toolkit};

impl Project {
    /// `toolkits` are the releases that are generated, and `history` all that are known.
    pub fn warnings(
        &self,
        annotations: &AnnotationSet,
        toolkits: &[Toolkit],
        history: &History,
    ) -> Vec<String> {
        let mut warnings = self.unread_annotations();
        for (name, library) in &self.manifest.libraries {
            let generated: Vec<&Api> = toolkits.iter().filter_map(|it| it.api(name)).collect();
            let Some(notes) = annotations.get(name).filter(|_| !generated.is_empty()) else {
                continue;
            };
            warnings.extend(unowned(name, library));
            warnings.extend(functionless(name, &generated));
            warnings.extend(unloadable(name, library, &generated));
            if !notes.has_own() {
                continue;
            }
            let known: Vec<&Api> = history.of(name).map(|(_, api)| api).collect();
            let strays =
                annotations::unused_entries(notes, &known, |table, key| notes.is_own(table, key));
            warnings.extend(strays.iter().map(|stray| {
                format!("annotations/{name}.toml: {stray}; correct the entry, or remove it")
            }));
        }
        warnings
    }

    fn unread_annotations(&self) -> Vec<String> {
        let folder = self.home.iter().flat_map(|home| fs::read_dir(home.root.join("annotations")));
        let files = folder.flatten().flatten().filter_map(|it| it.file_name().into_string().ok());
        let libraries = || self.manifest.libraries.keys().map(String::as_str);
        let unread = BTreeSet::from_iter(files).into_iter().filter_map(|file| {
            let (stem, extension) = file.rsplit_once('.').filter(|_| !file.starts_with('.'))?;
            let is_read = extension == "toml" && libraries().any(|name| name == stem);
            (extension.eq_ignore_ascii_case("toml") && !is_read).then(|| {
                let name =
                    suggest::nearest(stem, libraries()).first().copied().unwrap_or("LIBRARY");
                format!(
                    "annotations/{} is not read; name it after its library, as {name}.toml",
                    file.escape_debug()
                )
            })
        });
        unread.collect()
    }
}

fn unowned(name: &str, library: &Library) -> Option<String> {
    let headers = &library.headers;
    let unowned = headers.listed().filter(|it| !headers.is_owned(Path::new(it)));
    let unowned = progress::list(unowned.map(|it| it.escape_debug()));
    (!unowned.is_empty()).then(|| {
        format!(
            "{name}: no function of {unowned} is bound, because `headers.owns` does not match it. \
             Add its file name there, without a folder; if it only lends types, move it to \
             `headers.first`"
        )
    })
}

fn functionless(name: &str, generated: &[&Api]) -> Option<String> {
    let empty = generated.iter().filter(|api| api.function_count() == 0);
    let releases = progress::list(empty.map(|api| api.release));
    (!releases.is_empty()).then(|| {
        format!(
            "{name} has no function in {releases}. Only prototypes are bound, and no inline function \
             or typedef of one; check `headers.required`, `headers.owns` and what was skipped"
        )
    })
}

fn unloadable(name: &str, library: &Library, generated: &[&Api]) -> Option<String> {
    let targets =
        generated.iter().flat_map(|api| api.targets.into_iter().map(|it| (it, api.release)));
    let lacking: BTreeSet<String> = targets
        .filter_map(|(target, release)| {
            let (key, names) = match target.os() {
                Os::Linux => ("linux", &library.load.linux),
                Os::Windows => ("windows", &library.load.windows),
            };
            let is_lacking = names.get(&release.major).is_none_or(Vec::is_empty);
            is_lacking.then(|| format!("`load.{key}.{}`", release.major))
        })
        .collect();
    (!lacking.is_empty()).then(|| {
        format!(
            "{name} has no file name to search for, so its calls will fail to load it; list the \
             names under {} in the manifest",
            progress::list(lacking)
        )
    })
}
