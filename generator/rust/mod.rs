//! What both `bindings` and `kernels` need in order to write Rust: names, struct layouts and templates.

pub mod layout;
pub mod names;
pub mod templates;
