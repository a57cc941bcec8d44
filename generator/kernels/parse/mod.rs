//! Reads the declarations of a user's CUDA source with libclang, as plain C++.
//!
//! For nvcc, clang gets the text that nvcc has preprocessed. NVRTC has no such output, so clang
//! preprocesses the source itself, after a prelude that declares what NVRTC has built in. Either
//! way clang skips function bodies, and its errors are only evidence: the CUDA compiler decides.

pub mod architectures;
mod constants;
mod cursors;
mod declarations;
mod faults;
mod files;
mod functions;
mod job;
mod preprocessed;
mod probes;
mod records;
mod survey;
mod text;
mod types;
mod unit;
mod variables;
mod variant;

pub use self::cursors::flattened;
pub use self::files::{File, Files};
pub use self::job::{Dialect, Input, Job, Setting};
pub use self::survey::Survey;
pub use self::text::words;
pub use self::variant::variants;
