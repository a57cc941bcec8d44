//! Snapshots are the model's text form: sorted lines of facts, made to be committed and diffed.
//!
//! docs/formats.md describes the format.

mod cursor;
mod envelope;
mod excerpt;
mod fact;
mod read;
mod search;
mod store;
mod write;

pub use cursor::{MAX_NESTING, read_signature, read_type};
pub use envelope::{Damaged, MAGIC, MAX_BYTES, Origin};
pub use excerpt::parts;
pub use read::read;
pub use store::Store;
pub use write::{Origins, files, quoted, value_text, write};

/// Starts a line that takes an item of the base away.
const REMOVED: &str = "removed";

/// Whether a name that holds `c` can go without quotes.
fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
