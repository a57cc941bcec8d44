//! The generator behind the `codegen` command. Start reading at [`bindings::pipeline`].
//!
//! The command line is the interface. These modules are public only for the binary, the tests and
//! the benchmarks of this workspace, and may change in any release.
#![doc(hidden)]

pub mod add_library;
pub mod bindings;
pub mod clang;
pub mod cli;
pub mod common;
pub mod compat;
pub mod doxygen;
pub mod fetch;
pub mod kernels;
pub mod model;
pub mod output;
pub mod project;
pub mod reports;
pub mod rust;
