//! Compiles programs against the crates that the workspace has built already.
//!
//! A package of its own would have Cargo build the bindings again, which takes far longer than any
//! of the programs.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::folders::profile_folder;
use crate::output;
use crate::process::workspace_build;

const CRATES: [&str; 5] = ["ctk_bindings", "ctk_core", "cudarc", "half", "libloading"];

/// The options by which rustc finds [`CRATES`] and their dependencies.
static OPTIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
    // This example depends on all of them. Without `--bins`, Cargo would give the procedural macros
    // other settings than it does in `cargo test`, and build them again.
    let targets = ["--bins", "--example", "cudarc_interop"];
    let messages = output(workspace_build().args(targets).arg("--message-format=json"));
    let mut built = Vec::from_iter(messages.lines().flat_map(serde_json::from_str::<Value>));
    // Of two versions of a crate, the later one stays.
    built.sort_by_key(|message| message["package_id"].to_string());
    let files = BTreeMap::from_iter(built.iter().filter_map(|message| {
        let name = message["target"]["name"].as_str().filter(|name| CRATES.contains(name))?;
        Some((name, message["filenames"][0].as_str()?))
    }));
    let externs = files.iter().map(|(name, file)| format!("--extern={name}={file}"));
    externs.chain([format!("-Ldependency={}", profile_folder().join("deps").display())]).collect()
});

/// The command that compiles `source`, which may use [`CRATES`], into the file `program`.
pub fn rustc(source: &Path, program: &Path) -> Command {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["--edition=2024", "--crate-name=program"]).args(&*OPTIONS);
    rustc.arg(source).arg("-o").arg(program);
    rustc
}
