//! Decides whether a call that was compiled for one release may go to a library of another release.
//!
//! The decisions are made from a [`Catalog`]. The `bindings` stage turns them into the loader's
//! tables, and `codegen min-version` reports them. `codegen diff` compares types with the same
//! [`Walk`] and [`FieldPairs`].

mod abi;
mod caller;
mod catalog;
mod counterparts;
mod fields;
mod guards;
mod majors;
mod min_version;
mod renumbering;
mod rules;
mod struct_version;
mod symbols;
mod uses;
mod values;
mod version;
mod walk;

pub use caller::Caller;
pub use catalog::{Catalog, LibraryRelease};
pub use fields::{FieldPairs, same_position};
pub use guards::{Guard, Guards};
pub use min_version::{MinVersion, MinVersions};
pub use renumbering::{IdSet, IdTable, Numbering, RenumberedId};
pub use rules::{Effect, OtherMajor, SymbolRule, SymbolRules};
pub use struct_version::version_constant;
pub use uses::StructUses;
pub use values::{Treatment, changed_values, unexplained_values};
pub use version::{LibraryVersion, VersionBound};
pub use walk::{Likeness, TypePair, Walk, same_arity};
