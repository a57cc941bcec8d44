//! Measures what a call through the bindings costs: `cuCtxGetCurrent`, against a bare function
//! pointer and against cudarc. It needs a GPU.

mod rounds;

use std::error::Error;
use std::ffi::c_void;
use std::hint::black_box;
use std::ptr::null_mut;
use std::time::Instant;

use ctk_bindings::v13_3::driver::{self, CUcontext, CUresult, checked};
use cudarc::driver::{result, sys};

const ROUNDS: usize = 3001;
const CALLS: usize = 10_000;

type Bare = unsafe extern "C" fn(*mut *mut c_void) -> u32;

fn main() -> Result<(), Box<dyn Error>> {
    if !rounds::is_wanted() {
        return Ok(());
    }
    checked::cuInit(0)?;
    let device = checked::cuDeviceGet(0)?;
    let context = unsafe { checked::cuDevicePrimaryCtxRetain(device) }?;
    unsafe { checked::cuCtxSetCurrent(context) }?;
    let library = unsafe { libloading::Library::new(driver::LIBRARY.load()?) }?;
    let bare: Bare = *unsafe { library.get(b"cuCtxGetCurrent") }?;

    // Each does the same work: call, test the status, and hand over the context.
    let by_pointer = move || {
        let mut current = null_mut();
        (unsafe { bare(&mut current) } == 0).then_some(current)
    };
    let raw = || {
        let mut current = CUcontext::default();
        let status = unsafe { driver::cuCtxGetCurrent(&mut current) };
        (status == CUresult::CUDA_SUCCESS).then_some(current.0)
    };
    let checked = || Some(checked::cuCtxGetCurrent().ok()?.0);
    let cudarc_sys = || {
        let mut current = null_mut();
        let status = unsafe { sys::cuCtxGetCurrent(&mut current) };
        (status == sys::CUresult::CUDA_SUCCESS).then_some(current.cast())
    };
    let cudarc_result = || Some(result::ctx::get_current().ok()??.cast());

    println!("cuCtxGetCurrent on {}", checked::cuDeviceGetName(device)?);
    rounds::compare(
        ROUNDS,
        "ns",
        &[
            ("bare pointer", &|| time(context, by_pointer)),
            ("bare pointer again", &|| time(context, by_pointer)),
            ("ctk-bindings raw", &|| time(context, raw)),
            ("ctk-bindings checked", &|| time(context, checked)),
            ("cudarc sys", &|| time(context, cudarc_sys)),
            ("cudarc result", &|| time(context, cudarc_result)),
        ],
    );
    Ok(())
}

/// Nanoseconds for one call.
#[inline(never)]
fn time(expected: CUcontext, call: impl Fn() -> Option<*mut c_void>) -> f64 {
    let start = Instant::now();
    // Several calls a turn, so that where the linker happens to put the loop matters little.
    for _ in 0..black_box(CALLS / 4) {
        assert!(call() == Some(expected.0));
        assert!(call() == Some(expected.0));
        assert!(call() == Some(expected.0));
        assert!(call() == Some(expected.0));
    }
    start.elapsed().as_secs_f64() * 1e9 / CALLS as f64
}
