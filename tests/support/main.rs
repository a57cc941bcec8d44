//! `support/` as it stands, under the names that a generated crate gives it.
//!
//! Its unit tests are here and not beside the code, since every file there ships in users' crates.

#[macro_use]
#[path = "../../support/mod.rs"]
mod support;

pub use support::{Destroy, Error, ErrorKind, Library, Owned, Symbol, Version, attribute};
#[allow(unused_imports)]
use support::{bits, checked, forward};

mod unit;
