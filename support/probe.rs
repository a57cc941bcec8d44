//! Reads a version number from a library, in each of the ways that NVIDIA's libraries offer one.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{BufRead, Read, Seek, SeekFrom};
use std::mem::transmute;
use std::path::Path;

use super::os::Handle;
use super::version::{Version, split_number};

/// A way to read a library's own version, or its CUDA release. The first field of each tuple is the
/// name of a C function that can be called before the library is initialised. A status of 0 means
/// success.
pub(crate) enum VersionProbe {
    /// `status f(int *major, int *minor)`
    Pair(&'static str),
    /// `void f(int *major, int *minor, int *patch)`
    Triple(&'static str),
    /// `status f(int which, int *number)`, where `which` is 0, 1 or 2 for major, minor or patch.
    Property(&'static str),
    /// `status f(int *number)`, where the number combines all three parts.
    Number(&'static str, Weights),
    /// `size_t f(void)`, which returns one number that combines all three parts.
    Returned(&'static str, Weights),
    /// `const int *f(void)`, which returns a pointer to the three parts.
    Pointed(&'static str),
    /// `status f(struct *info)`, which writes a combined number at the byte `offset`. The struct
    /// starts as zeros, except for the 32-bit values that `preset` lists by offset.
    Filled { function: &'static str, weights: Weights, offset: u8, preset: &'static [(u8, u32)] },
    /// `major.minor` follows `text` in one of `files`, which are in the library's folder, or in the
    /// library itself if the list is empty. A library stores its strings after its CPU code and
    /// before its GPU code, so `from_end` is faster for a library that is mostly CPU code.
    Banner { text: &'static str, files: &'static [&'static str], from_end: bool },
    /// Derives the CUDA release from a `Number` that grows by ten with each minor release. The
    /// table gives the first number of each CUDA major release, in ascending order.
    ReleaseByNumber(&'static str, &'static [(u16, c_int)]),
    /// Derives the CUDA major release from the major and minor version that a `Property` function
    /// reports. The table gives the first version of each CUDA major release, in ascending order.
    MajorByProperty(&'static str, &'static [(u16, (c_int, c_int))]),
}

/// What the major and the minor version are multiplied by in a combined number.
type Weights = [c_int; 2];

/// Large enough for any offset that a manifest can give, and for later versions of the struct.
#[repr(align(16))]
struct StructBuffer([u8; 4096]);

impl VersionProbe {
    /// Returns `None` if the library lacks the function, the call fails, or the version is 0.0.0.
    pub(super) fn read(&self, handle: &Handle, path: &Path) -> Option<Version> {
        // SAFETY: the manifest must name a function with the signature that the variant documents.
        let [major, minor, patch] = unsafe { self.read_parts(handle, path) }?;
        let part = |number| u16::try_from(number).ok();
        let version = Version::new(part(major)?, part(minor)?, part(patch)?);
        (version != Version::new(0, 0, 0)).then_some(version)
    }

    unsafe fn read_parts(&self, handle: &Handle, path: &Path) -> Option<[c_int; 3]> {
        type Out = *mut c_int;
        // Looks up a function with the given signature, or returns `None` from `read_parts`.
        macro_rules! function {
            ($name:expr, fn $($signature:tt)+) => {
                transmute::<*mut c_void, Option<unsafe extern "C" fn $($signature)+>>(
                    handle.symbol($name),
                )?
            };
        }
        let (mut major, mut minor, mut patch, mut number) = (0, 0, 0, 0);
        // SAFETY: the caller guarantees the signatures, and each pointer is to a local variable.
        unsafe {
            match *self {
                Self::Pair(name) => {
                    let status = function!(name, fn(Out, Out) -> c_int)(&mut major, &mut minor);
                    (status == 0).then_some([major, minor, 0])
                }
                Self::Triple(name) => {
                    function!(name, fn(Out, Out, Out))(&mut major, &mut minor, &mut patch);
                    Some([major, minor, patch])
                }
                Self::Property(name) => {
                    let get = function!(name, fn(c_int, Out) -> c_int);
                    let status = get(0, &mut major) | get(1, &mut minor) | get(2, &mut patch);
                    (status == 0).then_some([major, minor, patch])
                }
                Self::Number(name, weights) => {
                    let status = function!(name, fn(Out) -> c_int)(&mut number);
                    if status == 0 { split_lone_number(number, weights) } else { None }
                }
                Self::Returned(name, weights) => {
                    split_lone_number(function!(name, fn() -> usize)() as c_int, weights)
                }
                Self::Pointed(name) => {
                    function!(name, fn() -> *const [c_int; 3])().as_ref().copied()
                }
                Self::Filled { function, weights, offset, preset } => {
                    let mut info = StructBuffer([0; 4096]);
                    for &(offset, value) in preset {
                        *info.0[usize::from(offset)..].first_chunk_mut()? = value.to_ne_bytes();
                    }
                    let status = function!(function, fn(*mut StructBuffer) -> c_int)(&mut info);
                    number = c_int::from_ne_bytes(*info.0[usize::from(offset)..].first_chunk()?);
                    (status == 0).then_some(split(number, weights))
                }
                Self::Banner { text, files: [], from_end } => search_file(path, text, from_end),
                Self::Banner { text, files, from_end } => {
                    let real = path.canonicalize().ok()?;
                    let search =
                        |name| search_file(&real.with_file_name(Path::new(name)), text, from_end);
                    files.iter().find_map(search)
                }
                Self::ReleaseByNumber(name, table) => {
                    if function!(name, fn(Out) -> c_int)(&mut number) != 0 || number <= 0 {
                        return None;
                    }
                    Some(match table.iter().rfind(|(_, first)| *first <= number) {
                        Some(&(cuda, first)) => [cuda.into(), (number - first) / 10, 0],
                        None => [c_int::from(table.first()?.0) - 1, 0, 0],
                    })
                }
                Self::MajorByProperty(name, table) => {
                    let get = function!(name, fn(c_int, Out) -> c_int);
                    if get(0, &mut major) != 0 || get(1, &mut minor) != 0 {
                        return None;
                    }
                    Some(match table.iter().rfind(|(_, first)| *first <= (major, minor)) {
                        Some(&(cuda, _)) => [cuda.into(), 0, 0],
                        None => [c_int::from(table.first()?.0) - 1, 0, 0],
                    })
                }
            }
        }
    }
}

fn split(number: c_int, [major, minor]: Weights) -> [c_int; 3] {
    [number / major, number % major / minor, number % minor]
}

/// Returns `None` for a number too small to have a major version. It comes from an older library
/// that used other [`Weights`].
fn split_lone_number(number: c_int, weights: Weights) -> Option<[c_int; 3]> {
    (number >= weights[0]).then_some(split(number, weights))
}

/// Reads the file in blocks, because a library can have hundreds of megabytes.
fn search_file(path: &Path, text: &str, from_end: bool) -> Option<[c_int; 3]> {
    const STEP: u64 = 1 << 20;
    // The blocks overlap, so that one of them contains both the text and the numbers.
    let mut buffer = vec![0; STEP as usize + text.len() + 16];
    let mut file = File::open(path).ok()?;
    let length = file.metadata().ok()?.len();
    for index in 0..length.div_ceil(STEP) {
        let start = if from_end { length.saturating_sub((index + 1) * STEP) } else { index * STEP };
        let size = (length - start).min(buffer.len() as u64) as usize;
        file.seek(SeekFrom::Start(start)).ok()?;
        file.read_exact(&mut buffer[..size]).ok()?;
        if let Some(version) = search_block(&buffer[..size], text) {
            return Some(version);
        }
    }
    None
}

fn search_block(mut block: &[u8], text: &str) -> Option<[c_int; 3]> {
    let (&first, rest) = text.as_bytes().split_first()?;
    // `skip_until` uses `memchr`, which is fast in a debug build too.
    while block.skip_until(first).ok()? > 0 {
        // A byte must follow the minor number, or the end of the block may have cut it short.
        if let Some(after) = block.strip_prefix(rest)
            && let Some((major, [b'.', after @ ..])) = split_number(after)
            && let Some((minor, [_, ..])) = split_number(after)
        {
            return Some([major.into(), minor.into(), 0]);
        }
    }
    None
}
