//! Snapshots are the model's text form: sorted lines of facts, made to be committed and diffed.
//!
//! docs/formats.md describes the format.

mod cursor;
mod fact;
mod read;
mod store;
mod write;

pub use cursor::{MAX_NESTING, read_signature, read_type};
pub use read::{MAX_BYTES, read};
pub use store::Store;
pub use write::{quoted, write};

/// The first line is these words and then [`FORMAT`].
const MAGIC: &str = "ctk-codegen snapshot";
const FORMAT: u32 = 1;

/// Whether a name that holds `c` can go without quotes.
fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
