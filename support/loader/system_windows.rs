//! The places that Windows itself provides: its DLL search, `PATH`, and the usual install folder.

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

use super::paths::{self, join};
use super::search::{Search, Step};
use crate::support::library::Spec;
use crate::support::os::Handle;

pub(super) fn usual_toolkits(major: u16) -> Vec<PathBuf> {
    let programs = paths::variable("ProgramFiles").unwrap_or(PathBuf::from(r"C:\Program Files"));
    let folder = join(&programs, "NVIDIA GPU Computing Toolkit/CUDA");
    let roots = paths::matching(&folder, &format!("v{major}.*"));
    // Without any toolkit, the error message names the folder that should contain one.
    if roots.is_empty() { vec![folder] } else { roots }
}

pub(super) fn search(search: &mut Search<'_>) -> Step {
    let is_driver = search.spec.major.is_none();
    let origin = if is_driver { "System32" } else { "system loader" };
    for name in search.spec.files {
        match Handle::by_name(name, is_driver) {
            Ok(handle) => search.accept(handle, origin)?,
            Err(reason) => {
                search.note(format_args!("{origin}: {name}: {reason}"));
                // Windows gives the same error for a missing DLL and for a DLL whose import is
                // missing.
                let Some(windows) = paths::variable("SystemRoot") else { continue };
                let file = join(&join(&windows, "System32"), name);
                if file.is_file() {
                    let reason = "exists, but it or a DLL that it imports does not load";
                    search.note_path(&file, origin, reason);
                }
            }
        }
    }
    if !is_driver {
        let mut found_file = false;
        for folder in &paths::path_list("PATH") {
            found_file |= folder.is_absolute() && search.try_files_in(folder, "PATH")?;
        }
        if !found_file {
            search.note(format_args!("PATH: not found"));
        }
    }
    Continue(())
}

/// Whether a library that opens the driver by name gets the file that `search` would load.
pub(super) fn picks_same_file(_driver: &Spec) -> bool {
    true
}
