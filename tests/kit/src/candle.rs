//! Has Cargo fetch the crate candle-kernels, whose CUDA sources the tests read.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::Value;

use crate::{cargo, host, output, scratch, write};

const MANIFEST: &str = "[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
                        [dependencies]\ncandle-kernels = '=0.11.1'\n[workspace]\n";

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let package = scratch("candle");
    write(&package.join("Cargo.toml"), MANIFEST);
    write(&package.join("lib.rs"), "");
    let mut metadata = cargo(&package, &package);
    metadata.args(["metadata", "--format-version=1", "--filter-platform", host().triple()]);
    let metadata: Value = serde_json::from_str(&output(&mut metadata)).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let candle = packages.find(|it| it["name"] == "candle-kernels").unwrap();
    PathBuf::from(candle["manifest_path"].as_str().unwrap()).with_file_name("src")
});

pub fn folder() -> PathBuf {
    FOLDER.clone()
}

/// The `.cu` files at its top, in order of name.
pub fn sources() -> Vec<PathBuf> {
    let all = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let mut sources = Vec::from_iter(all.filter(|it| it.extension().is_some_and(|it| it == "cu")));
    sources.sort();
    sources
}
