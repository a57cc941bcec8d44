//! Measures what a call through the bindings costs: `cuCtxGetCurrent`, against a bare function
//! pointer and against cudarc. It needs a GPU.
//!
//! The contenders take turns in short rounds. A ratio is taken within each round, so that a change
//! of clock speed cancels out, and the median of those ignores the rounds that were interrupted.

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
type Contender<'a> = (&'a str, &'a dyn Fn() -> f64);

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo test --all-targets` runs this too, without the flag, and perhaps without a GPU.
    if !std::env::args().any(|argument| argument == "--bench") {
        println!("nothing measured: run `cargo bench --bench call`");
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
    compare(&[
        ("bare pointer", &|| time(context, by_pointer)),
        ("bare pointer again", &|| time(context, by_pointer)),
        ("ctk-bindings raw", &|| time(context, raw)),
        ("ctk-bindings checked", &|| time(context, checked)),
        ("cudarc sys", &|| time(context, cudarc_sys)),
        ("cudarc result", &|| time(context, cudarc_result)),
    ]);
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

/// Prints each contender's time, and its ratio to the first one's.
fn compare(contenders: &[Contender]) {
    let mut times = vec![Vec::with_capacity(ROUNDS); contenders.len()];
    for round in 0..ROUNDS {
        for turn in 0..contenders.len() {
            let index = (round + turn) % contenders.len();
            times[index].push(contenders[index].1());
        }
    }
    println!("{:22}{:>8}{:>8}   middle half", format!("{ROUNDS} rounds"), "ns", "ratio");
    for ((name, _), own) in contenders.iter().zip(&times) {
        let [_, nanoseconds, _] = quartiles(own.clone());
        let [low, ratio, high] = quartiles(own.iter().zip(&times[0]).map(|(a, b)| a / b).collect());
        println!("{name:22}{nanoseconds:8.2}{ratio:8.3}   {low:.3} to {high:.3}");
    }
}

fn quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}
