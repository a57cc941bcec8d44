//! Finds a library's file and loads it.
//!
//! `load.rs` starts a search, `order.rs` lists its steps, `steps.rs` looks in each kind of place,
//! and `candidate.rs` decides whether to keep a file.

mod candidate;
mod cross_major;
mod identify;
mod includes;
mod layout;
mod load;
mod order;
mod paths;
mod search;
mod steps;

// A system without CUDA compiles the Windows version, but never starts a search.
#[cfg_attr(target_os = "linux", path = "system_linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "system_windows.rs")]
mod system;

pub(super) use includes::find_headers;
pub(super) use paths::same_file;
