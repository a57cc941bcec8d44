//! Work that is captured once and replayed in one call.

mod replay;
mod template;

pub use replay::Graph;
