//! Answers for a reader: what changed between two releases, what a name or a status code means,
//! what some code uses and needs, and what was skipped.

pub mod bump;
pub mod diff;
pub mod explain;
pub mod needs;
pub mod review;
pub mod skipped;
mod text;
pub mod usage;
