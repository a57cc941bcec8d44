//! Writing and checking generated files: nothing needless is touched, and nothing is lost.

mod checking;
#[cfg(unix)]
mod mishaps;
mod writing;

use std::fs;
use std::path::Path;

use ctk_codegen::output::Ownership;
use ctk_codegen::render::Files;

const BOTH: [Ownership; 2] = [Ownership::Project, Ownership::Out];
const RECORD: &str = ".codegen-files";

fn files(entries: &[(&str, &str)]) -> Files {
    entries.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect()
}

fn sample() -> Files {
    files(&[("Cargo.toml", "[package]\n"), ("src/lib.rs", "a\nb\nc\n"), ("src/v1/x.rs", "x\n")])
}

fn put(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Every file below `root`, but for the record.
fn contents(root: &Path) -> Files {
    let mut found = Files::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            let inner = contents(&entry.path());
            found.extend(inner.into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
        } else if name != RECORD {
            found.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    found
}

fn refusal<T: std::fmt::Debug>(outcome: anyhow::Result<T>) -> String {
    format!("{:#}", outcome.unwrap_err())
}
