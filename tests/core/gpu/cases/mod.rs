//! Holds the cases, written against `cuda`, which is the release module that includes them.

mod compilers;
mod devices;
mod errors;
pub mod fields;
pub mod gpu;
mod graphs;
mod interop;
mod launches;
mod memory;
mod per_thread;
mod properties;
mod raw;
mod streams;
mod symbols;

use super::{cuda, major};

/// What nearly every case uses. `cu` is the driver's checked layer.
mod prelude {
    pub use super::cuda::driver::{self, checked as cu, *};
    pub use super::gpu::{Buffer, Gpu, Saxpy, launch};
    pub use crate::common::*;
    pub(crate) use crate::reference;
    pub use std::ptr::null_mut;
}
