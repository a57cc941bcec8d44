//! Checks that writing generated files touches nothing needlessly, and loses nothing.

mod checking;
#[cfg(unix)]
mod mishaps;
mod projects;
mod writing;

use std::path::Path;

use ctk_codegen::common::Files;
use ctk_codegen::output::Ownership;
use ctk_testkit::tree;

const BOTH: [Ownership; 2] = [Ownership::Project, Ownership::Out];
const RECORD: &str = ".codegen-files";

fn files(entries: &[(&str, &str)]) -> Files {
    entries.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect()
}

fn sample() -> Files {
    files(&[("Cargo.toml", "[package]\n"), ("src/lib.rs", "a\nb\nc\n"), ("src/v1/x.rs", "x\n")])
}

fn put(root: &Path, path: &str, text: &str) {
    ctk_testkit::write(&root.join(path), text);
}

/// Every file below `root`, but for the record.
fn contents(root: &Path) -> Files {
    let generated = tree(root).into_iter().filter(|(path, _)| !path.ends_with(RECORD));
    generated.map(|(path, text)| (path.to_str().unwrap().replace('\\', "/"), text)).collect()
}

fn refusal<T: std::fmt::Debug>(outcome: anyhow::Result<T>) -> String {
    format!("{:#}", outcome.unwrap_err())
}
