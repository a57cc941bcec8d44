//! Paths that mean the same in any checkout.

use std::path::Path;

use anyhow::{Result, ensure};

/// The way from `folder` to `path`, with `/` between the parts. Both are canonical.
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
