//! Reads the headers, the metadata or the shared libraries of a wheel file, which is untrusted
//! input.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use zip::ZipArchive;

use super::Binary;
use crate::project::manifest::WheelName;

/// NVIDIA's largest set of headers is 16 MiB in 2,000 files.
const MAX_HEADER_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 50_000;
const MAX_BINARY_BYTES: u64 = 4 << 30;
const MAX_METADATA_BYTES: u64 = 4 << 20;

const DAMAGED: &str =
    "the wheel is damaged or cut off; run `pip cache purge` and try again, or check the mirror";
const REFUSED: &str = "check which index pip downloads it from, or choose another version in the \
    manifest";

/// The file that pip saved in `folder` for the package, and its version.
pub fn find(folder: &Path, name: &WheelName) -> Result<(PathBuf, String)> {
    let mut files = fs::read_dir(folder)?.flatten();
    let found = files.find_map(|file| {
        let file_name = file.file_name().into_string().ok()?;
        let mut parts = file_name.strip_suffix(".whl")?.split('-').map(str::to_owned);
        (WheelName::try_from(parts.next()?).ok()? == *name).then_some((file.path(), parts.next()?))
    });
    found.with_context(|| {
        format!("pip succeeded but saved no wheel of {name}; check `pip config list`")
    })
}

/// Unpacks the contents of every `include` folder in the wheel into the single folder `into`.
pub fn unpack_headers(wheel: &Path, into: &Path) -> Result<()> {
    let mut archive = open(wheel)?;
    let mut remaining = MAX_HEADER_BYTES;
    fs::create_dir_all(into)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).context(DAMAGED)?;
        let name = entry.name().context(DAMAGED)?.to_string();
        let Some(header) = header_path(&name)?.filter(|_| entry.is_file()) else { continue };
        let stated = entry.size();
        let limit = MAX_HEADER_BYTES >> 20;
        remaining = remaining.checked_sub(stated).with_context(|| {
            format!("its headers unpack to more than the limit of {limit} MiB; {REFUSED}")
        })?;
        let mut bytes = Vec::new();
        entry.take(stated + 1).read_to_end(&mut bytes).context(DAMAGED)?;
        ensure!(bytes.len() as u64 == stated, DAMAGED);

        let path = into.join(header);
        let folder = path.parent().unwrap_or(into);
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, bytes)).map_err(|cause| {
            anyhow!(
                "cannot write {}: {cause}. Free some space, or choose another --cache",
                path.display()
            )
        })?;
    }
    Ok(())
}

/// Unpacks each file for which `place` gives a path below `into`. All are made executable.
pub fn unpack(wheel: &Path, into: &Path, place: impl Fn(&Path) -> Option<&Path>) -> Result<()> {
    let mut archive = open(wheel)?;
    fs::create_dir_all(into)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = entry.enclosed_name().filter(|_| entry.is_file()).unwrap_or_default();
        let Some(path) = place(&name).map(|below| into.join(below)) else { continue };
        fs::create_dir_all(path.parent().unwrap_or(into))?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
        io::copy(&mut entry, &mut options.write(true).create(true).truncate(true).open(path)?)?;
    }
    Ok(())
}

pub fn metadata(wheel: &Path) -> Result<String> {
    let mut archive = open(wheel)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).context(DAMAGED)?;
        if entry.name().context(DAMAGED)?.ends_with(".dist-info/METADATA") {
            ensure!(entry.size() < MAX_METADATA_BYTES, "its metadata is too large; {REFUSED}");
            let mut text = String::new();
            entry.take(MAX_METADATA_BYTES).read_to_string(&mut text).context(DAMAGED)?;
            return Ok(text);
        }
    }
    bail!(DAMAGED)
}

/// Reads the wheel's shared libraries. Each is unpacked into `scratch`, and deleted after reading.
pub fn binaries(wheel: &Path, scratch: &Path) -> Result<Vec<Binary>> {
    let (mut archive, mut binaries) = (open(wheel)?, Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index(index).context(DAMAGED)?;
        let path = entry.name().context(DAMAGED)?.replace('\\', "/");
        if Binary::is_library_name(path.rsplit('/').next().unwrap_or_default()) {
            let mut file = tempfile::tempfile_in(scratch)?;
            io::copy(&mut entry.take(MAX_BINARY_BYTES), &mut file).with_context(|| {
                format!(
                    "cannot unpack {path:?}; check that the cache's disk has free space, and that \
                     the wheel is not damaged"
                )
            })?;
            binaries.extend(Binary::read(path, &file));
        }
    }
    Ok(binaries)
}

fn open(wheel: &Path) -> Result<ZipArchive<BufReader<File>>> {
    let archive = ZipArchive::new(BufReader::new(File::open(wheel)?)).context(DAMAGED)?;
    ensure!(
        archive.len() <= MAX_FILES,
        "it has more than the limit of {MAX_FILES} files; {REFUSED}"
    );
    Ok(archive)
}

/// The path that `#include` would use for a file in the wheel, or `None` if it is not a header.
fn header_path(entry: &str) -> Result<Option<PathBuf>> {
    let parts = || entry.split(['/', '\\']);
    let escapes =
        entry.starts_with(['/', '\\']) || parts().any(|part| part == ".." || part.contains(':'));
    ensure!(!escapes, "it contains the path {entry:?}, which leads out of its folder; {REFUSED}");
    // Packaging tools put a package's declared headers under `NAME.data/headers`.
    let below: PathBuf =
        parts().skip_while(|part| !["include", "headers"].contains(part)).skip(1).collect();
    Ok(below.file_name().is_some().then_some(below))
}
