//! Loads and runs libclang, for both `bindings` and `kernels`.

pub mod comments;
pub mod library;
pub mod size_limits;
pub mod skip;
pub mod stack;
pub mod types;
