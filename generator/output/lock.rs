//! A folder in, the sole right to work in it out. The system frees it if the run is killed.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use crate::progress;

pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn take(root: &Path) -> Result<Self> {
        let failed = || format!("cannot open {}; check its permissions", root.display());
        let file = open(root).with_context(failed)?;
        // Any other error is a file system without locks, which still serves one run at a time.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            progress::step(format_args!(
                "Waiting for another codegen to finish with {}",
                root.display()
            ));
            file.lock().with_context(failed)?;
        }
        Ok(Self { _file: file })
    }
}

/// Locking the folder itself leaves no file behind, and works in a read-only checkout.
#[cfg(unix)]
fn open(root: &Path) -> io::Result<File> {
    File::open(root)
}

/// Windows locks only files, so one in the user's temporary folder stands for `root`.
#[cfg(not(unix))]
fn open(root: &Path) -> io::Result<File> {
    let name = crate::fetch::sha256(root.canonicalize()?.as_os_str().as_encoded_bytes());
    let path = std::env::temp_dir().join(format!("ctk-codegen-output-{name}.lock"));
    File::options().create(true).write(true).truncate(false).open(path)
}
