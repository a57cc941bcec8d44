//! Finds which declarations some Rust code uses, and where.
//!
//! The search reads tokens, so it sees inside macros and needs no compiler. It recognises the names
//! that the generated crate, bindgen and cudarc give to declarations. Code that cannot be read is
//! an error, because skipping it would let a check pass without having seen that code.

mod availability;
mod c_names;
mod cargo;
mod code;
mod fields;
mod files;
mod images;
mod inclusions;
mod libraries;
mod pasted;
mod paths;
mod reachable;
mod source;
mod strings;
mod tokens;
mod walk;
mod words;

pub use c_names::{CName, c_names};
pub use code::{CORE_SYS, Mention, Usage};
pub use files::read;
pub use images::KernelImage;
pub use libraries::used_libraries;
pub use paths::{RustPath, module_release};
pub use reachable::{ItemKey, reachable};
