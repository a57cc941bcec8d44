//! Relative paths, which stay valid when a project is checked out elsewhere.

use std::path::Path;

use anyhow::{Result, ensure};

/// The relative path from `folder` to `path`, with `/` as the separator. Both must be canonical.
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
