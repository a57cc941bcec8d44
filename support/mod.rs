//! What every module of the crate shares: finding libraries, resolving symbols, and errors.

// Which parts are used depends on the features and the platform.
#![allow(dead_code, unused_imports)]

#[macro_use]
mod macros;
#[macro_use]
pub(crate) mod checked;
#[macro_use]
pub(crate) mod forward;
#[macro_use]
mod ids;

mod attempts;
pub(crate) mod bits;
mod builds;
mod calls;
mod candidate;
mod codes;
mod crossing;
mod debug;
mod error;
mod includes;
mod library;
mod major;
mod places;
mod release;
mod rule;
mod search;
mod spec;
mod status;
mod steps;
mod symbol;
mod turn;
mod version;

if_own_version! {
    mod telling;
}
if_struct_version! {
    mod struct_version;
}
if_pieces! {
    mod pieces;
}

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "unsupported.rs")]
mod os;

pub(crate) use calls::SafeCall;
pub(crate) use codes::{Code, LAYOUT_MISMATCH, LIBRARY_NOT_LOADED, SYMBOL_NOT_FOUND};
pub(crate) use crossing::Crossing;
pub use crossing::allow_any_major;
pub(crate) use debug::{Then, debug_enum, debug_flags, debug_struct};
pub use error::{Error, ErrorKind};
pub(crate) use ids::{Id, Numbering, Refusal, Renumbered};
pub(crate) use includes::Includes;
pub use library::Library;
pub(crate) use major::Clue;
pub(crate) use release::Probe;
pub(crate) use rule::Rule;
pub(crate) use spec::Spec;
pub(crate) use status::{StatusCode, StatusTable, held_by, narrowed, widened};
pub use symbol::Symbol;
pub(crate) use version::Teller;
pub use version::Version;
