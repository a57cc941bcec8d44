//! NVRTC has no standard library, so these stubs stand in for the headers that kernels include.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

use crate::{Error, ErrorKind, Result};

/// Each header's name and text.
pub(super) const STUBS: &[(&str, &str)] = {
    macro_rules! headers {
        ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../include/", $name)))),*] };
    }
    headers!(
        "assert.h" "float.h" "limits.h" "math.h" "stdbool.h" "stddef.h" "stdint.h" "stdio.h"
        "stdlib.h" "string.h" "cassert" "cfloat" "climits" "cmath" "cstddef" "cstdint" "cstdio"
        "cstdlib" "cstring" "limits" "type_traits" "utility" "sys/types.h" "ctk_checks.h"
        "ctk_implied.h"
    )
};

/// A temporary folder that holds the stubs as files.
pub(super) struct StubFolder(PathBuf);

impl StubFolder {
    /// Writes them in the system's temporary folder or, if that is read-only, in the cache.
    pub(super) fn new(cache: Option<&Path>) -> Result<Self> {
        let temporary = env::temp_dir();
        let in_cache = |error| cache.map_or(Err(error), Self::within);
        Self::within(&temporary).or_else(in_cache).map_err(|error| {
            let message = format!(
                "cannot write the standard headers to {}: {error}. Set TMPDIR to a writable folder",
                temporary.display()
            );
            Error::new(ErrorKind::Unavailable, message)
        })
    }

    fn within(parent: &Path) -> io::Result<Self> {
        let unique = RandomState::new().hash_one(process::id());
        let path = parent.join(format!("ctk-core-include-{unique:016x}"));
        fs::create_dir_all(parent)?;
        fs::create_dir(&path)?;
        let folder = Self(path);
        fs::create_dir(folder.0.join("sys"))?;
        for (name, text) in STUBS {
            fs::write(folder.0.join(name), text)?;
        }
        Ok(folder)
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for StubFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
