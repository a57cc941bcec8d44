//! Relative paths, which stay valid when a project is checked out elsewhere.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

/// The relative path from `folder` to `path`, with `/` as the separator. Both must be absolute,
/// without `..`, and `folder` must have no symbolic link.
pub fn relative(path: &Path, folder: &Path) -> Result<String> {
    let shared = path.iter().zip(folder).take_while(|(a, b)| a == b).count();
    ensure!(
        shared > 0,
        "no relative path leads from the output to {}; keep both on one drive",
        path.display()
    );
    let down = path.iter().skip(shared).map(|part| part.to_string_lossy());
    let parts = Vec::from_iter(folder.iter().skip(shared).map(|_| "..".into()).chain(down));
    Ok(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}

/// An absolute path for [`relative`] that still leads through its symbolic links, so that it follows
/// a link that is later pointed elsewhere. Only the part that leads to `folder` or to a folder above
/// it is resolved, and any part that ends in `..`. `folder` must be canonical.
pub fn keeping_links(path: &Path, folder: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    for ancestor in path.ancestors() {
        let real = ancestor.canonicalize()?;
        if ancestor.ends_with("..") || folder.starts_with(&real) {
            return Ok(real.iter().chain(path.iter().skip(ancestor.iter().count())).collect());
        }
    }
    path.canonicalize()
}
