//! Questions that only glibc's dynamic loader can answer.

use std::ffi::{c_char, c_int};
use std::path::PathBuf;

use super::platform::{LinkMap, dlinfo, path_from_c};

unsafe extern "C" {
    fn dladdr1(at: *const (), info: *mut [usize; 4], map: *mut *mut LinkMap, what: c_int) -> c_int;
}
const RTLD_DL_LINKMAP: c_int = 2;
const RTLD_DI_SERINFO: c_int = 4;
const RTLD_DI_SERINFOSIZE: c_int = 5;

/// The link map of the program or shared library that this crate is linked into.
fn own_link_map() -> Option<*mut LinkMap> {
    let (address, mut map) = (own_link_map as *const (), std::ptr::null_mut());
    // SAFETY: a `Dl_info` is four pointers.
    let found = unsafe { dladdr1(address, &mut [0; 4], &mut map, RTLD_DL_LINKMAP) };
    if found == 0 || map.is_null() { None } else { Some(map) }
}

/// Whether this crate is linked into the program itself, and not into a shared library.
pub(crate) fn is_in_main_program() -> bool {
    // SAFETY: the map lives as long as this code. Its name is a C string, empty for the program.
    own_link_map().is_some_and(|map| unsafe { *(*map).name } == 0)
}

/// The folders that a `dlopen` from this code searches, in order.
///
/// Reading `LD_LIBRARY_PATH` would not do: glibc read it when the process started, and it also
/// searches the program's `RPATH` and `RUNPATH` and its own default folders.
pub(crate) fn search_path() -> Option<Vec<PathBuf>> {
    /// A `Dl_serinfo` is a header (size in bytes, count) and then entries (folder, flags), all of
    /// which have this layout.
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Slot(*const c_char, u32);

    let (handle, mut header) = (own_link_map()?.cast(), Slot(std::ptr::null(), 0));
    let mut folders = Vec::new();
    // SAFETY: glibc accepts a link map as a handle. The buffer has the size that glibc asks for.
    unsafe {
        if dlinfo(handle, RTLD_DI_SERINFOSIZE, (&raw mut header).cast()) != 0 {
            return None;
        }
        let mut slots = vec![header; header.0.addr() / size_of::<Slot>() + 1];
        if dlinfo(handle, RTLD_DI_SERINFO, slots.as_mut_ptr().cast()) != 0 {
            return None;
        }
        for entry in slots.get(1..header.1 as usize + 1)? {
            // A slot is left unwritten if another thread's `dlopen` has just shortened the list.
            if entry.0 != header.0 {
                folders.push(path_from_c(entry.0));
            }
        }
    }
    Some(folders)
}
