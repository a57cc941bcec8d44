//! Asks a library which CUDA release it belongs to.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::mem::transmute;
use std::path::Path;

use super::os::Handle;

/// A major and a minor number.
pub(super) type Release = (u16, u16);

/// How a library tells its release. The functions return 0 on success and need no initialisation.
pub(crate) enum Probe {
    None,
    /// A function writes the major and the minor number.
    Pair(&'static str),
    /// A function writes one number that grows by ten with each minor release. The table has the
    /// number of each major's first release, in order; without one, that is 1000 times the major.
    Number(&'static str, &'static [(u16, c_int)]),
    /// The release follows this text in the file.
    Banner(&'static str),
}

pub(super) fn ask(probe: &Probe, handle: &Handle, path: &Path) -> Option<Release> {
    type One = unsafe extern "C" fn(*mut c_int) -> c_int;
    type Two = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
    let (mut first, mut second) = (0, 0);
    match *probe {
        Probe::None => None,
        Probe::Banner(text) => in_file(path, text.as_bytes(), true),
        Probe::Pair(name) => {
            // SAFETY: the manifest names a function of this signature.
            let status = unsafe {
                transmute::<*mut c_void, Option<Two>>(handle.symbol(name))?(&mut first, &mut second)
            };
            if status == 0 && first > 0 { Some((first as u16, second as u16)) } else { None }
        }
        Probe::Number(name, majors) => {
            // SAFETY: as above.
            let status =
                unsafe { transmute::<*mut c_void, Option<One>>(handle.symbol(name))?(&mut first) };
            if status == 0 && first > 0 { Some(from_number(first, majors)) } else { None }
        }
    }
}

fn from_number(number: c_int, majors: &[(u16, c_int)]) -> Release {
    let (mut major, mut start) = match majors {
        [] => ((number / 1000) as u16, number - number % 1000),
        [(oldest, _), ..] => (oldest.saturating_sub(1), number),
    };
    for &(later, later_start) in majors {
        if number >= later_start {
            (major, start) = (later, later_start);
        }
    }
    (major, ((number - start) / 10) as u16)
}

/// A library keeps its text after its code, and before its GPU code. Either may be most of it.
pub(super) fn in_file(path: &Path, banner: &[u8], from_end: bool) -> Option<Release> {
    const STEP: u64 = 1 << 20;
    // The blocks overlap, so that one of them holds both the banner and the numbers.
    let mut block = vec![0; STEP as usize + banner.len() + 16];
    let Ok(mut file) = File::open(path) else { return None };
    let Ok(length) = file.seek(SeekFrom::End(0)) else { return None };
    let mut done = 0;
    while done < length {
        let start = if from_end { (length - done).saturating_sub(STEP) } else { done };
        done += STEP;
        let size = (length - start).min(block.len() as u64) as usize;
        let block = &mut block[..size];
        if file.seek(SeekFrom::Start(start)).is_err() || file.read_exact(block).is_err() {
            return None;
        }
        if let Some(release) = in_block(block, banner) {
            return Some(release);
        }
    }
    None
}

/// Horspool's search, which skips enough to be quick in a debug build too.
fn in_block(block: &[u8], banner: &[u8]) -> Option<Release> {
    let [head @ .., last] = banner else { return None };
    let mut skip = [banner.len(); 256];
    let mut distance = head.len();
    for &byte in head {
        skip[byte as usize] = distance;
        distance -= 1;
    }
    let mut end = head.len();
    while end < block.len() {
        if block[end] == *last
            && block[..end].ends_with(head)
            && let (Some(major), [b'.', rest @ ..]) = number(&block[end + 1..])
            && let (Some(minor), [_, ..]) = number(rest)
        {
            return Some((major, minor));
        }
        end += skip[block[end] as usize];
    }
    None
}

/// The number that the text starts with, and what follows it.
pub(super) fn number(mut text: &[u8]) -> (Option<u16>, &[u8]) {
    let mut value = None;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        value =
            Some(value.unwrap_or(0u16).saturating_mul(10).saturating_add((digit - b'0') as u16));
        text = rest;
    }
    (value, text)
}
