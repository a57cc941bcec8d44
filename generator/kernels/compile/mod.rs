//! Runs NVRTC or nvcc on a user's source, and reads their messages and their output.

mod cache;
mod log;
pub mod nvcc;
pub mod nvrtc;
mod nvrtc_library;
pub mod ptx;
mod registrations;

pub use self::cache::ResultCache;
pub use self::log::{Diagnostic, Failure, Log};
