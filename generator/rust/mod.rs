//! Holds what both `bindings` and `kernels` need to write Rust: names, struct layouts and
//! templates.

pub mod layout;
pub mod names;
pub mod templates;
