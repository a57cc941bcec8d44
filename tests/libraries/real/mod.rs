//! Tests the eleven libraries on NVIDIA's wheels, which take gigabytes.

mod calls;
mod proof;

use std::path::PathBuf;

use ctk_testkit::package::standalone_crate;
use ctk_testkit::stages::PROJECT;

const RELEASES: [&str; 4] = ["12.9.1", "13.0.2", "13.3.0", "13.5.1"];

fn libraries() -> Vec<&'static str> {
    let manifest = &PROJECT.manifest;
    let names = manifest.libraries.keys();
    names.filter(|name| !manifest.default_libraries.contains(name)).map(String::as_str).collect()
}

/// The standalone crate that has them all.
fn generated(release: &str) -> PathBuf {
    let arguments = ["--ctk", release, "--lib", &libraries().join(",")];
    standalone_crate(&format!("libraries-{release}"), &arguments)
}
