//! Answers for a reader: what changed between two releases, what a status code means, and what was
//! skipped.

pub mod diff;
pub mod explain;
pub mod skipped;
mod text;
