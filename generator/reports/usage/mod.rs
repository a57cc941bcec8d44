//! Finds which declarations some Rust code uses, and where.
//!
//! It reads tokens, so it sees into macros and needs no compiler. The code may spell a name as our
//! crate does, or as bindgen's and cudarc's do. Code that cannot be read is an error, because a
//! check that passed over it would pass without having looked.

mod cargo;
mod code;
mod fields;
mod files;
mod guards;
mod images;
mod libraries;
mod links;
mod pasted;
mod paths;
mod reach;
mod source;
mod spellings;
mod strings;
mod tokens;
mod walk;

pub use code::{CORE_SYS, Mention, Usage};
pub use files::read;
pub use images::Image;
pub use libraries::used_libraries;
pub use paths::{RustPath, module_release};
pub use reach::reachable;
pub use spellings::{Spelling, spellings};
pub use walk::generated_files;
