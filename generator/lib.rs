//! The generator behind the `codegen` command. Start reading at [`pipeline`].
//!
//! The command line is the interface. These modules are public only for the binary, the tests and
//! the benchmarks of this workspace, and may change in any release.
#![doc(hidden)]

pub mod cli;
pub mod common;
pub mod compile;
pub mod doxygen;
pub mod fetch;
pub mod infer;
pub mod lower;
pub mod model;
pub mod output;
pub mod parse;
pub mod pipeline;
pub mod project;
pub mod render;
pub mod reports;
