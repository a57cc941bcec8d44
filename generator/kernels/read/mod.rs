//! Reads one source as its compiler sees it: libclang proposes the declarations, and the CUDA
//! compiler confirms or rejects each of them.

mod dialects;
mod outcome;
mod proof;
mod with_nvcc;
mod with_nvrtc;

pub use self::with_nvcc::with_nvcc;
pub use self::with_nvrtc::with_nvrtc;
