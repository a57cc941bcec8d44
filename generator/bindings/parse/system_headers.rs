//! Gives clang our stand-ins in place of the system's headers, so that any host parses alike.

use std::path::{Path, PathBuf};

use clang::Unsaved;

use super::Job;
use crate::common::embedded;

/// These paths exist only in clang's memory. This one is searched before the library's folders.
pub const FOLDER: &str = "/ctk-codegen/system";
/// This one is searched after them, since a library may have a `time.h` or a `float.h` of its own.
pub const FALLBACK_FOLDER: &str = "/ctk-codegen/system/fallback";

/// A distribution puts the toolkit in /usr/include, where `#include "stdint.h"` finds the C
/// library's file before any search. In such a folder, each namesake only leads to ours.
pub fn files(job: &Job) -> Vec<Unsaved> {
    let has_libc =
        |folder: &&PathBuf| ["stdio.h", "features.h"].iter().all(|it| folder.join(it).is_file());
    let system = Vec::from_iter(job.include_dirs.iter().filter(has_libc));
    let mut files = Vec::new();
    let for_c =
        embedded::texts(&embedded::SYSROOT).filter(|it| !Path::new(it.0).starts_with("kernels"));
    for (path, text) in for_c {
        let stub = format!("{FOLDER}/{path}");
        let name = Path::new(path).strip_prefix("fallback").unwrap_or(Path::new(path));
        let same_named = system.iter().map(|folder| folder.join(name)).filter(|it| it.is_file());
        files.extend(same_named.map(|file| Unsaved::new(file, format!("#include \"{stub}\"\n"))));
        files.push(Unsaved::new(stub, text));
    }
    files
}
