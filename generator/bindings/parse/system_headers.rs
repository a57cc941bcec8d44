//! Gives clang the stub headers from `sysroot/` in place of the system's, so that every host gets
//! the same model.

use std::path::{Path, PathBuf};

use clang::Unsaved;

use super::Job;
use crate::common::embedded;

/// The folder of stub headers that is searched before the library's folders. It exists only in
/// clang's memory.
pub const FOLDER: &str = "/ctk-codegen/system";
/// The folder of stub headers that is searched last, since a library may have its own `time.h` or
/// `float.h`.
pub const FALLBACK_FOLDER: &str = "/ctk-codegen/system/fallback";

/// Linux distributions install the toolkit in /usr/include, where `#include "stdint.h"` finds the C
/// library's file before any search path. In such a folder, each file that has a stub is replaced
/// by an `#include` of the stub.
pub fn files(job: &Job) -> Vec<Unsaved> {
    let has_libc = |folder: &&PathBuf| {
        ["stdio.h", "features.h"].iter().all(|header| folder.join(header).is_file())
    };
    let system = Vec::from_iter(job.include_dirs.iter().filter(has_libc));
    let mut files = Vec::new();
    let for_c = embedded::texts(&embedded::SYSROOT)
        .filter(|(path, _)| !Path::new(path).starts_with("kernels"));
    for (path, text) in for_c {
        let stub = format!("{FOLDER}/{path}");
        let name = Path::new(path).strip_prefix("fallback").unwrap_or(Path::new(path));
        let same_named =
            system.iter().map(|folder| folder.join(name)).filter(|file| file.is_file());
        files.extend(same_named.map(|file| Unsaved::new(file, format!("#include \"{stub}\"\n"))));
        files.push(Unsaved::new(stub, text));
    }
    files
}
