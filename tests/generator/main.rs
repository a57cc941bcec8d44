//! Tests the generator alone, quickly enough to run after every change: `cargo test -p ctk-codegen`.
//!
//! Nothing here downloads, or compiles a generated crate. Such a test belongs in one of the packages
//! beside this folder.

#[cfg(unix)]
mod cli;
mod comments;
mod committed;
mod diff;
mod doxygen;
#[cfg(unix)]
mod fetch;
mod golden;
mod imports;
mod lower;
mod names;
mod output;
mod parallel;
mod project;
