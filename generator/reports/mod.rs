//! Builds the reports for people to read: what changed between two releases, what a name or a
//! status code means, which CUDA version some code needs, and which declarations have no binding.

pub mod bump;
pub mod diff;
pub mod explain;
pub mod majors;
pub mod min_version;
pub mod review;
pub mod skipped;
mod text;
pub mod usage;
