//! The hand-written code that every release module shares: it finds libraries, looks up their
//! functions, and describes errors.
//!
//! To follow a call, read `forward.rs`, then `symbol.rs`, then `loader/`.

// Which parts are used depends on the features and the platform.
#![allow(dead_code, unused_imports, unused_macros)]

#[macro_use]
mod macros;
#[macro_use]
pub(crate) mod checked;
#[macro_use]
pub(crate) mod forward;
#[macro_use]
mod ids;

pub mod attribute;
pub(crate) mod bits;
mod builds;
mod codes;
mod debug;
mod error;
mod fallible;
mod library;
mod loader;
mod lock;
mod os;
mod owned;
mod probe;
mod rule;
mod status;
mod symbol;
mod version;

pub(crate) use checked::SafeCall;
pub(crate) use codes::{Code, LAYOUT_MISMATCH, LIBRARY_NOT_LOADED, SYMBOL_NOT_FOUND};
pub(crate) use debug::{Chain, debug_enum, debug_flags, debug_struct};
pub use error::{Error, ErrorKind};
pub(crate) use ids::{Refusal, Renumbered};
pub use library::Library;
pub(crate) use library::{BundledHeaders, CrossMajor, Includes, Spec};
pub use owned::{Destroy, Owned};
pub(crate) use probe::VersionProbe;
pub(crate) use rule::{Id, Numbering, Rule};
pub(crate) use status::{StatusCode, StatusTable, from_table_value, narrowed, widened};
pub use symbol::Symbol;
pub use version::Version;
