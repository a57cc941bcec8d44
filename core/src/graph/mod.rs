//! Work that is recorded once and replayed in one call.

mod capture;
mod replay;

pub use replay::Graph;
