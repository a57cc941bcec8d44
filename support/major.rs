//! Tells which major release of CUDA a file is built for, since some have one name in several.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::path::Path;

use super::os::Handle;
use super::release::{self, Release, number};
use super::{Spec, places};

/// What gives away the major of a library that does not tell its release.
pub(crate) enum Clue {
    None,
    /// A function writes the library's own major number when given 0, and its minor when given 1.
    /// The table has the first such version of each CUDA major, in order.
    Property(&'static str, &'static [(u16, (c_int, c_int))]),
    /// `major.minor` follows this text in one of these files beside it, or without any, in its own.
    Banner(&'static str, &'static [&'static str]),
}

/// Why the file is not the library of `wanted`, if anything shows that. `told` is its own word.
pub(super) fn objection(
    spec: &Spec,
    wanted: u16,
    told: Option<Release>,
    handle: &Handle,
    path: &Path,
) -> Option<String> {
    let found = if let Some((major, _)) = told {
        major
    } else if let Some(major) = follow(&spec.clue, handle, path) {
        major
    } else {
        let name = path.file_name()?.as_encoded_bytes();
        match (has_prefix(name, spec.files), has_prefix(name, spec.other_files)) {
            (true, false) => wanted,
            (false, true) => return Some(format!("named for another major than {wanted}")),
            _ => {
                let Ok(real) = path.canonicalize() else { return None };
                major_of_wheel(&real).or(major_of_folder(&real))?
            }
        }
    };
    if found == wanted { None } else { Some(format!("belongs to CUDA {found}, not {wanted}")) }
}

fn follow(clue: &Clue, handle: &Handle, path: &Path) -> Option<u16> {
    type Property = unsafe extern "C" fn(c_int, *mut c_int) -> c_int;
    match *clue {
        Clue::None => None,
        Clue::Property(name, majors) => {
            let mut version = (0, 0);
            // SAFETY: the manifest names a function of this signature.
            unsafe {
                let property = transmute::<*mut c_void, Option<Property>>(handle.symbol(name))?;
                if property(0, &mut version.0) != 0 || property(1, &mut version.1) != 0 {
                    return None;
                }
            }
            let mut found = majors.first()?.0.saturating_sub(1);
            for &(major, first) in majors {
                if version >= first {
                    found = major;
                }
            }
            Some(found)
        }
        Clue::Banner(text, []) => Some(release::in_file(path, text.as_bytes(), false)?.0),
        Clue::Banner(text, files) => {
            let Ok(real) = path.canonicalize() else { return None };
            for name in files {
                let file = real.parent()?.join(Path::new(name));
                if let Some((major, _)) = release::in_file(&file, text.as_bytes(), false) {
                    return Some(major);
                }
            }
            None
        }
    }
}

/// The major in the name of the one wheel, `nvidia_NAME_cu13`, that installed `nvidia/NAME/lib`.
fn major_of_wheel(file: &Path) -> Option<u16> {
    let package = file.parent()?.parent()?;
    let site = places::strip(package.parent()?, "nvidia")?;
    let start = format!("nvidia_{}_cu", package.file_name()?.display());
    let [record] = &places::matching(site, &format!("{start}*.dist-info"))[..] else { return None };
    number(record.file_name()?.as_encoded_bytes().get(start.len()..)?).0
}

/// The major release named by the nearest folder such as `cu13`, `cuda-12.9` or `v12.9`.
///
/// A lower number is some other version, such as that of cuDNN in `CUDNN/v9.1`.
fn major_of_folder(file: &Path) -> Option<u16> {
    let mut folder = file.parent()?;
    // The deepest layout is `<root>/targets/<platform>/lib`.
    for _ in [(); 4] {
        if let [b'c', b'u', b'd', b'a', b'-', rest @ ..]
        | [b'c', b'u', rest @ ..]
        | [b'v', rest @ ..] = folder.file_name()?.as_encoded_bytes()
            && let (Some(major @ 10..), [] | [b'.', ..]) = number(rest)
        {
            return Some(major);
        }
        folder = folder.parent()?;
    }
    None
}

fn has_prefix(name: &[u8], prefixes: &[&str]) -> bool {
    let [prefix, others @ ..] = prefixes else { return false };
    name.starts_with(prefix.as_bytes()) || has_prefix(name, others)
}
