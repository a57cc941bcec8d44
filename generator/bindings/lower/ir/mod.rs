//! The generated crate as plain data. The passes of `lower` fill it in, and `render` prints it.
//!
//! Items and enumerators are keyed by their C names. A `RustNames` maps those to Rust identifiers.

mod checked;
mod ids;
mod module;
mod shape;
mod status;
mod submodule;
mod typed;
mod types;

pub use checked::*;
pub use ids::*;
pub use module::*;
pub use shape::*;
pub use status::*;
pub use submodule::*;
pub use typed::*;
pub use types::*;
