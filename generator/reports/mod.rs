//! Answers for a reader: what changed between two releases, and what a status code means.

pub mod diff;
pub mod explain;
mod text;
