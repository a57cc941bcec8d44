//! CUDA devices, streams, memory, kernels and graphs that own themselves.
//!
//! It runs on any driver from CUDA 12.0, and needs nothing else until something is compiled.
//!
//! Start at [`Device`] and [`Stream`]. A [`Compiler`] turns source into kernels, and `codegen kernels`
//! writes a typed method for each, in place of a name and a tuple.
//!
//! # What you can rely on
//!
//! - Work on a buffer runs in the order of your calls, on whichever streams. Reads may overlap.
//! - Anything may be dropped or forgotten, at any time and on any thread. Memory is freed once the
//!   work that uses it is done.
//! - Every type is `Send` and `Sync`.
//! - Failures are [`Error`]s, a missing driver included. Nothing panics, and drops are quiet.
//! - Only what runs your code on the GPU, and borrowing a foreign handle, is `unsafe`.

// How work is ordered and freed. The soundness of the rest follows from these four.
mod queue;
mod resource;
mod uses;
mod work;

mod arguments;
mod buffer;
mod compile;
mod config;
mod copy;
mod device;
mod error;
mod event;
mod global;
mod graph;
mod kernel;
mod launch;
mod log;
mod module;
mod pinned;
mod pointer;
mod stream;
mod view;

pub use arguments::{Arguments, Input, Output, Value};
pub use buffer::Buffer;
pub use compile::{Compiler, Image};
pub use config::{Dim, LaunchConfig};
pub use copy::{Destination, Source};
pub use device::Device;
pub use error::{Error, ErrorKind, Result};
pub use event::Event;
pub use global::Global;
pub use graph::Graph;
pub use kernel::Kernel;
pub use module::Module;
pub use pinned::Pinned;
pub use pointer::DevicePtr;
pub use stream::Stream;
pub use view::{View, ViewMut};

#[doc(no_inline)]
pub use bytemuck;
/// The bindings that this crate calls, and whose handles each `raw()` gives.
#[doc(no_inline)]
pub use ctk_bindings::v13_4 as sys;
#[cfg(feature = "half")]
#[doc(no_inline)]
pub use half;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No code of a user's runs under our locks, and no update spans a call that can panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
