//! Tests the extra libraries on NVIDIA's wheels, which take gigabytes.

mod added;
mod attributes;
mod calls;
mod gpu;
mod proof;

use std::path::PathBuf;

use ctk_testkit::package::standalone_crate;
use ctk_testkit::stages::PROJECT;

fn libraries() -> Vec<&'static str> {
    PROJECT.manifest.extra_libraries.iter().map(String::as_str).collect()
}

/// The standalone crate that has them all.
fn generated(release: &str) -> PathBuf {
    let arguments = ["--ctk", release, "--lib", &libraries().join(",")];
    standalone_crate(&format!("libraries-{release}"), &arguments)
}
