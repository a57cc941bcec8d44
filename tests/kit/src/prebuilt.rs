//! Compiles programs against the crates that the workspace has built already.
//!
//! A package of its own would have Cargo build the bindings again, which takes far longer than any
//! of the programs.

use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::output;
use crate::process::workspace_build;

const CRATES: [&str; 5] = ["ctk_bindings", "ctk_core", "cudarc", "half", "libloading"];

/// The options by which rustc finds [`CRATES`] and their dependencies.
static OPTIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
    // This example depends on all of them. Without `--bins`, Cargo would give the procedural macros
    // other settings than it does in `cargo test`, and build them again.
    let targets = ["--bins", "--example", "cudarc_interop"];
    let messages = output(workspace_build().args(targets).arg("--message-format=json"));
    let mut options = Vec::new();
    for message in messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let name = message["target"]["name"].as_str().filter(|name| CRATES.contains(name));
        if let (Some(name), Some(file)) = (name, message["filenames"][0].as_str()) {
            let folder = Path::new(file).parent().unwrap().display();
            options.extend([format!("--extern={name}={file}"), format!("-Ldependency={folder}")]);
        }
    }
    options
});

/// The command that compiles `source`, which may use [`CRATES`], into the file `program`.
pub fn rustc(source: &Path, program: &Path) -> Command {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.args(["--edition=2024", "--crate-name=program"]).args(&*OPTIONS);
    rustc.arg(source).arg("-o").arg(program);
    rustc
}
