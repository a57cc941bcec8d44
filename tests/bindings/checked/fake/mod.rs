//! Calls the committed crate's checked functions on `library.c`, in this process.
//!
//! The fake stands in for the compilers of CUDA 12, which leaves those of 13 to the real ones.

mod arguments;
mod lists;
mod outputs;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_void;
use std::process::Command;
use std::sync::Once;

use ctk_bindings::v12_9::{nvfatbin, nvjitlink, nvrtc};
use ctk_bindings::v13_5::{cufile, driver, nvml};
use ctk_testkit::{c, output, scratch};

fn load() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let folder = tempfile::tempdir_in(scratch("checked")).unwrap();
        let file =
            c::library_of(include_str!("library.c"), folder.path().join("libfake.so"), &["-g"]);
        let compilers = [&nvrtc::LIBRARY, &nvjitlink::LIBRARY, &nvfatbin::LIBRARY];
        for library in [&driver::LIBRARY, &nvml::LIBRARY, &cufile::LIBRARY].iter().chain(&compilers)
        {
            unsafe { library.set_path(&file) }.unwrap();
        }
    });
}

/// What a handle holds that is only a number.
fn number(value: isize) -> *mut c_void {
    std::ptr::without_provenance_mut(value as usize)
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Of the second run, since the first looks up the symbols.
fn allocations(calls: impl Fn()) -> usize {
    calls();
    let before = ALLOCATIONS.get();
    calls();
    ALLOCATIONS.get() - before
}

#[test]
fn valgrind_finds_no_fault_in_any_of_them() {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=9", "--leak-check=full"]);
    valgrind.args(["--errors-for-leak-kinds=definite", "--show-leak-kinds=definite"]);
    valgrind.arg(std::env::current_exe().unwrap()).args(["fake::", "--skip", "valgrind"]);
    let report = output(&mut valgrind);
    assert!(report.contains("a_name_that_fills_its_buffer_is_read_without_overrun ... ok"));
}
