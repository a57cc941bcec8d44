//! Small tools that several stages use, and that know nothing of CUDA or of the stages.

pub mod digest;
pub mod embedded;
pub mod files;
pub mod paths;
pub mod progress;
pub mod suggest;

/// Text by relative path, with `/` between the parts.
pub type Files = std::collections::BTreeMap<String, String>;
