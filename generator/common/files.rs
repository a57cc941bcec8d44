//! Reads text files as editors save them, replaces files atomically, and locks files and folders.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::{digest, progress};

/// The largest file that codegen normally reads, a snapshot, is a hundredth of this size.
const MAX_BYTES: u64 = 64 << 20;

pub const BOM: char = '\u{feff}';

/// Reads a file's text, keeping its byte order mark and line ends. Returns `None` if the file does
/// not exist.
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

/// Decodes UTF-8, or the UTF-16 that PowerShell writes. The error is the number of the first
/// invalid line.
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

/// Whether two texts are equal apart from a byte order mark and line ends.
pub fn same_text(a: &str, b: &str) -> bool {
    a == b || a.trim_start_matches(BOM).lines().eq(b.trim_start_matches(BOM).lines())
}

/// Removes the byte order mark and the CRLF line ends that Git or a Windows editor may have added.
pub fn normalized(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches(BOM).replace("\r\n", "\n")
}

/// Replaces the file atomically, keeping its permissions. If `path` is a symbolic link, its target
/// is replaced.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    // The name is fixed so that a draft left by a killed run is cleaned up by the next one. Runs
    // cannot collide on it, because callers hold a lock.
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
        anyhow!(
            "cannot write {}: {cause}. Check the folder's free space and permissions",
            path.display()
        )
    })
}

/// Locks a file or folder against other runs, until the result is dropped or this process ends.
pub fn lock(path: &Path) -> io::Result<File> {
    // Locking a folder itself leaves no file behind, and works in a read-only checkout. Windows can
    // lock only files, so there a file in the user's temporary folder is locked instead.
    let file = if cfg!(windows) && path.is_dir() {
        let name = digest::sha256(path.canonicalize()?.as_os_str().as_encoded_bytes());
        File::create(std::env::temp_dir().join(format!("ctk-codegen-{name}.lock")))?
    } else {
        File::open(path)?
    };
    // Any other error means that the file system has no locks. Like Cargo, carry on without one.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let path = path.display();
        progress::step(format_args!("Waiting for another codegen to finish with {path}"));
        file.lock()?;
    }
    Ok(file)
}
