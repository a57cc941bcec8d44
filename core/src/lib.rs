//! CUDA devices, streams, memory, kernels and graphs that own themselves.
//!
//! It runs on any driver from CUDA 12.0, and needs nothing else until something is compiled.
//!
//! ```no_run
//! use ctk_core::{Compiler, Device, LaunchConfig};
//!
//! const SOURCE: &str = r#"extern "C" __global__ void scale(float a, float *x, int n) {
//!     int i = blockIdx.x * blockDim.x + threadIdx.x;
//!     if (i < n) x[i] *= a;
//! }"#;
//!
//! let gpu = Device::new(0)?;
//! let stream = gpu.stream()?;
//! let scale = Compiler::new("scale.cu", SOURCE).load(&gpu)?.kernel("scale")?;
//!
//! let mut x = stream.upload(&[1.0f32, 2.0, 3.0])?;
//! // SAFETY: these are the kernel's parameters, and it touches only the first `n` elements.
//! unsafe { scale.launch(&stream, LaunchConfig::for_elements(3), (2.0f32, &mut x, 3)) }?;
//! assert_eq!(stream.download(&x)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), ctk_core::Error>(())
//! ```
//!
//! Start at [`Device`] and [`Stream`]. A stream makes each [`Buffer`], copies to and from it, and
//! captures a [`Graph`]. A [`Compiler`] turns source into a [`Module`] of [`Kernel`]s, and
//! `codegen kernels` writes a typed method for each kernel, in place of a name and a tuple.
//!
//! If you know a function's name in C, such as `cudaMemcpy` or `cuModuleLoad`, search these pages for
//! it to find the method.
//!
//! # What you can rely on
//!
//! - Work on a buffer runs in the order of your calls, on whichever streams. Reads may overlap.
//! - Anything may be dropped or forgotten, at any time and on any thread. Memory is freed once the
//!   work that uses it is done.
//! - Every type but [`PerThreadStream`] is `Send` and `Sync`.
//! - Failures are [`Error`]s, a missing driver included. Nothing panics, and drops are quiet.
//! - Only what runs your code on the GPU, skips initialising memory, or takes a foreign handle is `unsafe`.
//!
//! # Features
//!
//! None is on by default. A library is loaded when it is first used, so none is needed to build.
//!
//! | feature | adds |
//! | --- | --- |
//! | `half` | `f16` and `bf16` from the `half` crate, as elements and kernel arguments |
//! | `cublas` | `Blas`, for matrix products with cuBLAS and cuBLASLt |
//! | `curand` | `Random`, which fills buffers with random numbers from cuRAND |
//! | `nvtx` | `NvtxRange`, which names a span of time in NVIDIA's profilers |

// `#[inline]` has two jobs in this crate. On the path of a launch it saves calls. On a feature that most
// programs never use, such as graphs or futures, it leaves code generation to the crates that do use it.
// That works only if the feature's private functions have the attribute too.

mod compile;
mod context;
mod device;
mod error;
mod graph;
mod kernel;
pub mod launchers;
mod libraries;
mod log;
mod memory;
mod order;
mod stream;

pub use compile::{Compiler, Image};
pub use device::Device;
pub use error::{Error, ErrorKind, Result};
pub use graph::Graph;
pub use kernel::{
    ArgumentList, Arguments, Dim, Global, Input, Kernel, L2Promotion, LaunchConfig, Module, Output,
    Swizzle, TensorElement, TensorMap, TensorMapBuilder, Value,
};
#[cfg(feature = "nvtx")]
pub use libraries::nvtx::NvtxRange;
#[cfg(feature = "curand")]
pub use libraries::random::{Random, RandomElement};
#[cfg(feature = "cublas")]
pub use libraries::{
    blas::Blas, blas::BlasElement, fused::Activation, shapes::Gemm, shapes::Matrix,
};
pub use memory::{Buffer, Copy2d, Destination, DevicePtr, Pinned, Source, View, ViewMut};
pub use stream::{AsPointers, Event, EventFuture, EventOptions, PerThreadStream, Stream};

#[doc(no_inline)]
pub use bytemuck;
/// The bindings that this crate calls, and whose handles each `raw()` gives. Every module of CUDA 13
/// has the same handles, so name one yourself for a function that came after 13.0.
#[cfg(not(all(windows, target_arch = "aarch64")))]
#[doc(no_inline)]
pub use ctk_bindings::v13_0 as sys;
#[cfg(all(windows, target_arch = "aarch64"))]
pub use ctk_bindings::v13_4 as sys;
#[cfg(feature = "half")]
#[doc(no_inline)]
pub use half;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code of a user's runs under our locks, and no update spans a call that can panic.
#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls a closure when it is dropped, also in a panic.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.0)();
    }
}
