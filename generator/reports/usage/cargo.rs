//! Reads what `Cargo.toml` says about the two crates that call CUDA on a program's behalf.

use std::path::{Path, PathBuf};

use toml::Value;

use crate::common::files;
use crate::model::MinorRelease;

#[derive(Default)]
pub struct Dependencies {
    /// The name in the code and the real name of each dependency that is renamed.
    pub renamed: Vec<(String, String)>,
    /// The newest release that a feature of cudarc names, as `cuda-12060` does.
    pub cudarc_release: Option<MinorRelease>,
}

/// The manifests of the file's package and of the workspaces around it, nearest first.
pub fn manifests_above(file: &Path) -> Vec<PathBuf> {
    let file = file.canonicalize().unwrap_or_default();
    let candidates = file.ancestors().map(|folder| folder.join("Cargo.toml"));
    candidates.filter(|manifest| manifest.is_file()).collect()
}

impl Dependencies {
    /// A manifest that cannot be read adds nothing, which leads to a higher guess.
    pub fn add(&mut self, manifest: &Path) {
        let text = files::read(manifest).ok().flatten().unwrap_or_default();
        if let Ok(table) = text.parse() {
            self.add_entry("", &Value::Table(table));
        }
    }

    /// Dependencies may be listed under a target or a workspace, and features may turn theirs on,
    /// so the whole document is searched.
    fn add_entry(&mut self, key: &str, value: &Value) {
        match value {
            Value::Table(table) => {
                if let Some(package) = table.get("package").and_then(Value::as_str) {
                    self.renamed.push((key.replace('-', "_"), package.replace('-', "_")));
                }
                table.iter().for_each(|(key, value)| self.add_entry(key, value));
            }
            Value::Array(values) => {
                let releases = values.iter().filter_map(|value| feature_release(value.as_str()?));
                self.cudarc_release = self.cudarc_release.max(releases.max());
            }
            _ => {}
        }
    }
}

fn feature_release(feature: &str) -> Option<MinorRelease> {
    let number: u16 = feature.rsplit('/').next()?.strip_prefix("cuda-")?.parse().ok()?;
    (number >= 1000).then_some(MinorRelease { major: number / 1000, minor: number % 1000 / 10 })
}
