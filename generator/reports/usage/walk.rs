//! Lists the user's own Rust files in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use crate::common::files;

/// Whether the path ends with one of the values of `--exclude`.
pub fn is_excluded(path: &Path, excluded: &[PathBuf]) -> bool {
    let mut ends = excluded.iter().map(|end| without_dot(end));
    ends.any(|end| end != Path::new("") && path.ends_with(end))
}

/// The path without a leading `./`.
pub fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

/// The files that codegen wrote into the folder, as its record there lists them.
pub fn generated_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let record = files::read(&folder.join(".codegen-files"))?.unwrap_or_default();
    let paths = record.lines().skip(1).filter(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(paths.map(|path| folder.join(path)).collect())
}

/// The `.rs` files at any depth below `root`, or `root` itself if it is one.
pub fn rust_files(root: &Path, excluded: &[PathBuf]) -> Result<Vec<PathBuf>> {
    // Bindings name everything, so they would hide what the code uses.
    let (mut found, mut generated) = (Vec::new(), HashSet::new());
    let is_skipped =
        |path: &Path| path != root && (is_excluded(path, excluded) || is_not_the_users(path));
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| !is_skipped(entry.path())) {
        let entry = match entry {
            Ok(entry) => entry,
            // A link to a folder that is being read already.
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => match error.path() {
                Some(path) if is_skipped(path) => continue,
                Some(path) if path.is_symlink() && !path.exists() => match may_hold_code(path) {
                    true => bail!(
                        "{0} is a link that leads nowhere, so its code cannot be read; repair it, \
                         or leave it out with `--exclude {0}`",
                        path.display()
                    ),
                    false => continue,
                },
                _ => return Err(error).context(format!("cannot read all of {}", root.display())),
            },
        };
        if entry.file_type().is_dir() && entry.depth() > 0 {
            generated.extend(generated_files(entry.path())?);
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

/// Whether the path is hidden, or holds build output or a crate that `cargo vendor` copied. Names
/// alone do not decide, since a package may be called `target`.
fn is_not_the_users(path: &Path) -> bool {
    let has = |name: &str| path.join(name).exists();
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_build_output = || has("CACHEDIR.TAG") || has(".rustc_info.json") || has(".fingerprint");
    has(".cargo-checksum.json") || ((is_hidden || is_build_output()) && !has("Cargo.toml"))
}
