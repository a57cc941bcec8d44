//! Lists `annotations/` and `generated/api/` for `embedded.rs`, so that a new file needs no edit.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |name| env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let (root, out) = (folder("CARGO_MANIFEST_DIR")?, folder("OUT_DIR")?);

    let mut annotations = String::new();
    for library in stems(&root.join("annotations"), ".toml") {
        annotations +=
            &format!("({library:?}, {}),\n", include(&format!("annotations/{library}.toml")));
    }
    let mut snapshots = String::new();
    for release in stems(&root.join("generated/api"), "") {
        for library in stems(&root.join("generated/api").join(&release), ".txt") {
            let text = include(&format!("generated/api/{release}/{library}.txt"));
            snapshots += &format!("({release:?}, {library:?}, {text}),\n");
        }
    }
    fs::write(out.join("annotations.rs"), format!("&[{annotations}]"))?;
    fs::write(out.join("snapshots.rs"), format!("&[{snapshots}]"))?;

    for folder in ["annotations", "support", "sysroot"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // Cargo would rerun on every build for a path that does not exist.
    let watched = if root.join("generated/api").exists() { "generated/api" } else { "generated" };
    println!("cargo::rerun-if-changed={watched}");
    Ok(())
}

/// The names in `folder` that end in `suffix`, without it.
fn stems(folder: &Path, suffix: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut stems: Vec<String> = entries
        .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(suffix)?.to_owned()))
        .filter(|stem| !stem.starts_with('.'))
        .collect();
    stems.sort();
    stems
}

fn include(path: &str) -> String {
    format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))"#)
}
