//! The code that the files from `codegen kernels` share. Programs seldom name any of it.
//!
//! Users commit those files, so each item here keeps working for the files that call it.

mod entry;
mod fingerprint;
mod padding;
mod source;

pub use entry::{Entry, global};
pub use fingerprint::fingerprint;
pub use padding::Padding;
pub use source::Source;
