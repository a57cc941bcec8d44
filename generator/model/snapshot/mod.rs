//! Snapshots are the model's text form: sorted lines of facts, made to be committed and diffed.
//!
//! docs/reference/formats.md describes the format.

mod cursor;
mod envelope;
mod fact;
mod migrate;
mod read;
mod scan;
mod search;
mod store;
mod syntax;
mod write;

pub use cursor::{MAX_NESTING, read_signature, read_type};
pub use envelope::{Damaged, MAGIC, MAX_BYTES, Origin};
pub use store::{Store, read};
pub use syntax::quoted;
pub use write::{Origins, files, value_text, write};
