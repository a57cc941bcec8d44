//! Finds the user's own Rust files.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::Usage;
use crate::common::files;

/// A folder with one of these holds build output, a vendored crate or bindings that we generated.
/// Bindings name everything, so they would hide what the code uses.
const NOT_THE_USERS: [&str; 3] = ["CACHEDIR.TAG", ".cargo-checksum.json", ".codegen-files"];

/// Each path is a file, or a folder whose `.rs` files are read at any depth.
pub fn read(paths: &[PathBuf]) -> Result<Usage> {
    let mut usage = Usage::default();
    for path in paths {
        let shown = path.display();
        ensure!(path.exists(), "{shown} does not exist; name a Rust file, or a folder with some");
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let mut has_code = false;
        for entry in walk.filter_entry(|it| it.depth() == 0 || is_the_users(it)) {
            let entry = match entry {
                // A link that leads nowhere, or in a circle.
                Err(it) if it.io_error().is_none_or(|it| it.kind() == ErrorKind::NotFound) => {
                    continue;
                }
                entry => entry.with_context(|| format!("cannot read all of {shown}"))?,
            };
            let is_rust = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("rs"));
            if entry.file_type().is_file() && is_rust {
                let source = files::read(entry.path())?.unwrap_or_default();
                let file = entry.path().strip_prefix(".").unwrap_or(entry.path());
                usage.add(file.display().to_string(), &source);
                has_code = true;
            }
        }
        ensure!(has_code, "{shown} has no Rust code; name a `.rs` file, or a folder with some");
    }
    Ok(usage)
}

fn is_the_users(entry: &DirEntry) -> bool {
    let (name, path) = (entry.file_name(), entry.path());
    let is_foreign = || {
        NOT_THE_USERS.iter().any(|marker| path.join(marker).exists())
            || (name == "target" && path.with_file_name("Cargo.toml").exists())
    };
    !(name.as_encoded_bytes().starts_with(b".") || (entry.file_type().is_dir() && is_foreign()))
}
