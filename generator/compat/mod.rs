//! Decides whether a call that was compiled for one release may go to a library of another release.
//!
//! Every decision is made from a [`Catalog`]. The bindings turn the decisions into the loader's
//! tables, and `min-version` and `diff` report them.

mod abi;
mod caller;
mod catalog;
mod counterparts;
mod guards;
mod min_version;
mod passing;
mod renumbering;
mod rules;
mod symbols;
mod version;

pub use caller::Caller;
pub use catalog::{Catalog, LibraryRelease};
pub use guards::{Guard, Guards};
pub use min_version::{MinVersion, MinVersions};
pub use passing::Passing;
pub use renumbering::{IdSet, IdTable, Numbering, RenumberedId};
pub use rules::{Effect, SymbolRule, SymbolRules};
pub use version::{LibraryVersion, VersionBound};
