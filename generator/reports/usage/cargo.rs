//! Reads what `Cargo.toml` says about ctk-core and cudarc, which call CUDA on a program's behalf.

use std::path::{Path, PathBuf};

use toml::Value;

use crate::common::files;
use crate::model::MinorRelease;

#[derive(Default)]
pub struct Dependencies {
    /// For each renamed dependency, its name in the code and its package name.
    pub renamed: Vec<(String, String)>,
    /// The newest release that a feature of cudarc names, as `cuda-12060` does.
    pub cudarc_release: Option<MinorRelease>,
}

/// The `Cargo.toml` files of the file's package and of the workspaces around it, nearest first.
pub fn manifests_above(file: &Path) -> Vec<PathBuf> {
    let file = file.canonicalize().unwrap_or_default();
    let candidates = file.ancestors().map(|folder| folder.join("Cargo.toml"));
    candidates.filter(|manifest| manifest.is_file()).collect()
}

impl Dependencies {
    /// An unreadable `Cargo.toml` is ignored. That is safe, because `min-version` then assumes the
    /// newest release.
    pub fn add(&mut self, manifest: &Path) {
        let text = files::read(manifest).ok().flatten().unwrap_or_default();
        if let Ok(table) = text.parse() {
            self.add_entry("", &Value::Table(table));
        }
    }

    /// Searches the whole document, because a dependency may be listed under a target or a
    /// workspace, and a feature may turn on a dependency's features.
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
