//! SHA-256 digests and CRC-32 checksums, in hexadecimal.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn sha256_of_file(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    read_in_parts(path, |part| hasher.update(part))?;
    Ok(hex(&hasher.finalize()))
}

pub fn crc32_of_file(path: &Path) -> io::Result<String> {
    let mut hasher = crc32fast::Hasher::new();
    read_in_parts(path, |part| hasher.update(part))?;
    Ok(hex(&hasher.finalize().to_be_bytes()))
}

/// The SHA-256 of a list. Each part's length is hashed too, so that the boundaries count.
pub fn sha256_of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex(&hasher.finalize())
}

fn read_in_parts(path: &Path, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let (mut file, mut buffer) = (File::open(path)?, [0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(()),
            count => take(&buffer[..count]),
        }
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
