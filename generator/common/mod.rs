//! Helpers that the whole generator shares. They know nothing of CUDA, and import no other module.

pub mod digest;
pub mod embedded;
pub mod files;
pub mod parallel;
pub mod paths;
pub mod progress;
pub mod suggest;

/// Maps a relative path, with `/` as the separator, to the file's text.
pub type Files = std::collections::BTreeMap<String, String>;
