//! The generator behind the `codegen` command.
//!
//! The command line is the interface. These modules are public only for the binary, the tests and
//! the benchmarks of this package, and may change in any release.
#![doc(hidden)]

pub mod annotations;
pub mod cli;
pub mod commands;
pub mod diff;
pub mod document;
pub mod doxygen;
pub mod embedded;
pub mod explain;
pub mod fetch;
pub mod lock;
pub mod lower;
pub mod manifest;
pub mod merge;
pub mod model;
pub mod output;
pub mod parse;
pub mod progress;
pub mod project;
pub mod render;
pub mod report;
pub mod snapshot;
pub mod source;
