//! Checks which major release a file belongs to. Its name is not enough, because some libraries
//! have the same file name in several releases, and a user can name any file.

use std::path::Path;

use super::paths;
use crate::support::library::Spec;
use crate::support::os::Handle;
use crate::support::version::{Version, split_number};

/// The CUDA release that the file reports.
pub(super) fn release(spec: &Spec, handle: &Handle, path: &Path) -> Option<Version> {
    spec.release_probe.as_ref()?.read(handle, path)
}

/// Fails if there is evidence that the file belongs to a CUDA major release other than `wanted`.
pub(super) fn check_cuda_major(
    spec: &Spec,
    wanted: u16,
    release: Option<Version>,
    handle: &Handle,
    path: &Path,
) -> Result<(), String> {
    let found = if let Some(release) = release {
        Some(release.major)
    } else if let Some(probe) = &spec.major_probe
        && let Some(version) = probe.read(handle, path)
    {
        Some(version.major)
    } else {
        match (after_prefix(path, spec.files), after_prefix(path, spec.other_files)) {
            (Some(_), None) => Some(wanted),
            (None, Some(_)) => {
                return Err(format!("named for another major release than CUDA {wanted}"));
            }
            _ => match path.canonicalize() {
                Ok(real) => major_of_wheel(&real).or(major_of_folder(&real)),
                Err(_) => None,
            },
        }
    };
    match found {
        Some(found) if found != wanted => Err(format!("belongs to CUDA {found}, not {wanted}")),
        _ => Ok(()),
    }
}

/// Fails if there is evidence that the library's own major version differs from that of its
/// headers.
pub(super) fn check_own_major(spec: &Spec, handle: &Handle, path: &Path) -> Result<(), String> {
    let Some((wanted, prefixes)) = spec.own_major else { return Ok(()) };
    let from_name = || Some(split_number(after_prefix(&path.canonicalize().ok()?, prefixes)?)?.0);
    let from_library = || Some(spec.version_probe.as_ref()?.read(handle, path)?.major);
    // The file name is tried first, because cuDNN aborts if it is called without its sub-libraries.
    match from_name().or_else(from_library) {
        Some(found) if found != wanted => {
            let title = spec.title;
            Err(format!("is {title} {found}, and this crate was generated for {title} {wanted}"))
        }
        _ => Ok(()),
    }
}

/// The rest of the file's name, if it starts with one of the prefixes.
fn after_prefix<'a>(path: &'a Path, prefixes: &[&str]) -> Option<&'a [u8]> {
    let name = path.file_name()?.as_encoded_bytes();
    prefixes.iter().find_map(|prefix| name.strip_prefix(prefix.as_bytes()))
}

/// For a file in `nvidia/NAME/lib`, reads the major release from the name of the wheel that
/// installed it, such as `nvidia_NAME_cu13`. Returns `None` if several such wheels are installed.
fn major_of_wheel(file: &Path) -> Option<u16> {
    let package = file.parent()?.parent()?;
    let site = paths::strip_suffix(package.parent()?, "nvidia")?;
    let prefix = format!("nvidia_{}_cu", package.file_name()?.display());
    let [wheel] = &paths::matching(site, &format!("{prefix}*.dist-info"))[..] else { return None };
    Some(split_number(after_prefix(wheel, &[&prefix])?)?.0)
}

/// Reads the major release from the nearest folder with a name like `cu13`, `cuda-12.9` or `v12.9`.
fn major_of_folder(file: &Path) -> Option<u16> {
    // The deepest layout, `<root>/targets/<platform>/lib`, has four folders.
    for folder in file.parent()?.ancestors().take(4) {
        // A number below 10 is some other version, such as cuDNN's in `CUDNN/v9.1`.
        if let Some(rest) = after_prefix(folder, &["cuda-", "cu", "v"])
            && let Some((major @ 10.., [] | [b'.', ..])) = split_number(rest)
        {
            return Some(major);
        }
    }
    None
}
