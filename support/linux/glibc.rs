//! What only glibc offers: its loader's list of folders, and a way to be first in `exit`.

use std::ffi::{c_char, c_int};
use std::path::PathBuf;

use super::super::turn;
use super::handle::{LinkMap, dlinfo, from_c};

unsafe extern "C" {
    fn dladdr1(at: *const (), info: *mut [usize; 4], map: *mut *mut LinkMap, what: c_int) -> c_int;
}
const RTLD_DL_LINKMAP: c_int = 2;
const RTLD_DI_SERINFO: c_int = 4;
const RTLD_DI_SERINFOSIZE: c_int = 5;

/// That of the program, or of the shared library that holds this crate.
fn own_map() -> Option<*mut LinkMap> {
    let mut map = std::ptr::null_mut();
    // SAFETY: a `Dl_info` is four pointers.
    let found = unsafe { dladdr1(own_map as *const (), &mut [0; 4], &mut map, RTLD_DL_LINKMAP) };
    if found == 0 || map.is_null() { None } else { Some(map) }
}

/// The folders in which a `dlopen` from this code looks. The environment is no guide to them: the
/// loader read `LD_LIBRARY_PATH` when the process started, and the program has paths of its own.
pub(super) fn loader_folders() -> Option<Vec<PathBuf>> {
    /// The head of a `Dl_serinfo`, which has its size and count, or an entry, with its flags.
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Pair(*const c_char, u32);

    let (handle, mut head) = (own_map()?.cast(), Pair(std::ptr::null(), 0));
    let mut folders = Vec::new();
    // SAFETY: in glibc a map is a handle. The list gets the size that the loader asks for.
    unsafe {
        if dlinfo(handle, RTLD_DI_SERINFOSIZE, (&raw mut head).cast()) != 0 {
            return None;
        }
        let mut list = vec![head; head.0.addr() / size_of::<Pair>() + 1];
        if dlinfo(handle, RTLD_DI_SERINFO, list.as_mut_ptr().cast()) != 0 {
            return None;
        }
        for entry in list.get(1..head.1 as usize + 1)? {
            // An entry stays as it was if another thread's `dlopen` has just shortened the list.
            if entry.0 != head.0 {
                folders.push(from_c(entry.0));
            }
        }
    }
    Some(folders)
}

/// A library registers its destructors while it loads, after any `atexit` handler of ours, so an
/// `exit` would run them in the middle of the load. Only the exiting thread's own destructors
/// come earlier. The main thread gets one here, since it may never run other code of this crate.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = watch_main_thread;

extern "C" fn watch_main_thread() {
    struct Watch;
    impl Drop for Watch {
        fn drop(&mut self) {
            turn::before_exit();
        }
    }
    thread_local!(static WATCH: Watch = const { Watch });

    // A shared library is left out, since `dlclose` cannot unload one with such a destructor.
    // SAFETY: the map lives as long as this code, and its name is a C string.
    if own_map().is_some_and(|map| unsafe { *(*map).name } == 0) {
        let _ = WATCH.try_with(|_| ());
    }
}
