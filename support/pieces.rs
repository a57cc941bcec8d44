//! Serves a library whose functions are spread over several files in one folder.

use std::ffi::c_void;
use std::fmt;
use std::path::Path;

use super::library::Loaded;
use super::os::Handle;
use super::{Library, places};

/// Opens each piece beside the main file or, if that is a link, in its real folder.
pub(super) fn open(loaded: Loaded) -> Loaded {
    let real = places::behind_link(&loaded.path);
    let mut pieces = Vec::new();
    for name in loaded.spec.pieces {
        let mut file = loaded.path.with_file_name(Path::new(name));
        if let (false, Some(real)) = (file.exists(), &real) {
            file = real.with_file_name(Path::new(name));
        }
        // Nothing loads from the current folder.
        pieces.push(match file.is_absolute() && file.exists() {
            true => Handle::open(&file),
            false => Err(String::from("not found")),
        });
    }
    Loaded { pieces: pieces.leak(), ..loaded }
}

/// Null if no piece has it.
pub(super) fn symbol(loaded: &Loaded, name: &str) -> *mut c_void {
    let mut found = loaded.pieces.iter().flatten().map(|piece| piece.symbol(name));
    found.find(|address| !address.is_null()).unwrap_or(std::ptr::null_mut())
}

/// Names each piece that did not load, which may be why a symbol is missing.
pub(super) fn explain(library: &Library, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Some(loaded) = library.loaded.get() else { return Ok(()) };
    for (name, piece) in loaded.spec.pieces.iter().zip(loaded.pieces) {
        if let Err(reason) = piece {
            write!(f, "\n  its piece {name}, which belongs beside it: {reason}")?;
        }
    }
    Ok(())
}
