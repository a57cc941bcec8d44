//! What every module of the crate shares: finding libraries, resolving symbols, and errors.

// Which parts are used depends on the features and the platform.
#![allow(dead_code, unused_imports)]

#[macro_use]
mod macros;
#[macro_use]
pub(crate) mod checked;
#[macro_use]
pub(crate) mod forward;

pub(crate) mod bits;
mod codes;
mod debug;
mod error;
mod library;
mod places;
mod release;
mod search;
mod status;
mod symbol;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "unsupported.rs")]
mod os;

pub(crate) use codes::{Code, LAYOUT_MISMATCH, LIBRARY_NOT_LOADED, SYMBOL_NOT_FOUND};
pub(crate) use debug::{Then, debug_enum, debug_flags, debug_struct};
pub use error::{Error, ErrorKind};
pub use library::Library;
pub(crate) use library::Spec;
pub(crate) use release::Probe;
pub(crate) use status::StatusTable;
pub use symbol::Symbol;
