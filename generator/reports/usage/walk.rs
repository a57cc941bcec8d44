//! Lists the user's own Rust files in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use crate::output;

/// Whether the path ends with one of the values of `--exclude`.
pub fn is_excluded(path: &Path, excluded: &[PathBuf]) -> bool {
    let mut ends = excluded.iter().map(|end| without_dot(end));
    ends.any(|end| end != Path::new("") && path.ends_with(end))
}

/// The path without a leading `./`.
pub fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

/// The `.rs` files at any depth below `root`, or `root` itself if it is one.
pub fn rust_files(root: &Path, excluded: &[PathBuf]) -> Result<Vec<PathBuf>> {
    // Generated bindings mention every declaration, which would hide what the user's code uses.
    let (mut found, mut generated) = (Vec::new(), HashSet::new());
    let is_skipped =
        |path: &Path| path != root && (is_excluded(path, excluded) || is_skipped_by_default(path));
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| !is_skipped(entry.path())) {
        let entry = match entry {
            Ok(entry) => entry,
            // The entry is a symbolic link to a folder that is already being read.
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => match error.path() {
                Some(path) if is_skipped(path) => continue,
                Some(path) if path.is_symlink() && !path.exists() => match may_hold_code(path) {
                    true => bail!(
                        "{0} is a broken symbolic link, so its code cannot be read; repair it, \
                         or leave it out with `--exclude {0}`",
                        path.display()
                    ),
                    false => continue,
                },
                _ => return Err(error).context(format!(
                    "cannot read all of {}; make it readable, or `--exclude` the unreadable path",
                    root.display()
                )),
            },
        };
        if entry.file_type().is_dir() && entry.depth() > 0 {
            generated.extend(output::listed_files(entry.path())?);
        }
        if entry.file_type().is_file() && is_rust(entry.path()) && !generated.contains(entry.path())
        {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rs"))
}

/// Whether the name could be that of a Rust file or of a folder, as `gpu` and `gpu-1.2` could.
fn may_hold_code(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_extension = |part: &str| part.starts_with(|c: char| c.is_ascii_alphabetic());
    is_rust(path) || !name.split('.').skip(1).any(is_extension)
}

/// Whether the path is hidden, or contains build output or a crate that `cargo vendor` copied. The
/// folder's name is not enough to go by, because a package may be called `target`.
fn is_skipped_by_default(path: &Path) -> bool {
    let has = |name: &str| path.join(name).exists();
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_build_output = || has("CACHEDIR.TAG") || has(".rustc_info.json") || has(".fingerprint");
    has(".cargo-checksum.json") || ((is_hidden || is_build_output()) && !has("Cargo.toml"))
}
