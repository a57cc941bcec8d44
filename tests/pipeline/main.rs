//! The whole pipeline on NVIDIA's headers, and what the committed snapshots must say.

mod annotations;
mod counts;
mod facts;
mod output;

use std::sync::LazyLock;

use ctk_codegen::model::Toolkit;
use ctk_codegen::project::Project;

static PROJECT: LazyLock<Project> = LazyLock::new(|| Project::find(None).unwrap());

static COMMITTED: LazyLock<Vec<Toolkit>> = LazyLock::new(|| {
    let store = PROJECT.snapshots().unwrap();
    let libraries: Vec<&str> = PROJECT.manifest.libraries.keys().map(String::as_str).collect();
    PROJECT
        .manifest
        .releases
        .iter()
        .map(|&release| store.toolkit(release, &libraries).unwrap())
        .collect()
});

fn api(release: &str, library: &str) -> &'static ctk_codegen::model::Api {
    let toolkit = COMMITTED.iter().find(|toolkit| toolkit.release.to_string() == release);
    toolkit.unwrap().api(library).unwrap()
}
