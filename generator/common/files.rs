//! Reads, replaces and locks files, however an editor saved them and whenever a run is killed.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::{digest, progress};

/// The largest real file, a snapshot, is a hundred times smaller.
const MAX_BYTES: u64 = 64 << 20;

pub const BOM: char = '\u{feff}';

/// The file's text as it was saved, byte order mark and line ends included. `None` if it is absent.
pub fn read(path: &Path) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| {
        bytes.reserve(file.metadata()?.len().min(MAX_BYTES) as usize + 1);
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)
    });
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        outcome => outcome.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let (path, limit) = (path.display(), MAX_BYTES >> 20);
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{path} is over the limit of {limit} MiB");
    decode(bytes).map(Some).map_err(|line| anyhow!("{path}:{line}: not UTF-8; save it as UTF-8"))
}

/// Takes UTF-8, and the UTF-16 that PowerShell writes. The error is the first line that is neither.
fn decode(bytes: Vec<u8>) -> Result<String, usize> {
    let unit: fn([u8; 2]) -> u16 = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                memchr::memchr_iter(b'\n', valid).count() + 1
            });
        }
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16(&units).map_err(|_| 1)
}

/// Whether two texts differ only in how they were saved.
pub fn same_text(a: &str, b: &str) -> bool {
    a == b || a.trim_start_matches(BOM).lines().eq(b.trim_start_matches(BOM).lines())
}

/// Replaces the file in one step. A link to it, and its permissions, stay as they are.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    // The name is fixed so that the next run reuses what a killed one left. Callers hold a lock.
    let draft = real.with_extension("codegen-draft");
    let write = || {
        let _ = fs::remove_file(&draft);
        let mut file = File::create_new(&draft)?;
        file.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&real) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        fs::rename(&draft, &real)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(|cause| {
        anyhow!("cannot write {}: {cause}. Check its folder's space and rights", path.display())
    })
}

/// Keeps other runs out of `path` until the result is dropped, or this run is killed.
pub fn lock(path: &Path) -> io::Result<File> {
    // Locking a folder itself leaves no file behind, and works in a read-only checkout. Windows
    // locks only files, so there one in the user's temporary folder stands for it.
    let file = if cfg!(windows) && path.is_dir() {
        let name = digest::sha256(path.canonicalize()?.as_os_str().as_encoded_bytes());
        File::create(std::env::temp_dir().join(format!("ctk-codegen-{name}.lock")))?
    } else {
        File::open(path)?
    };
    // Any other error is a file system without locks, which is used without them, as Cargo does.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        progress::step(format_args!(
            "Waiting for another codegen to finish with {}",
            path.display()
        ));
        file.lock()?;
    }
    Ok(file)
}
