//! How old a library may be for something to work with it.

use std::collections::HashMap;

use crate::model::MinorRelease;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Floor {
    pub release: MinorRelease,
    /// Whether the release before is known not to serve. If not, it is just the oldest one known.
    pub is_exact: bool,
}

/// What the loader's rule allows one library of one module.
#[derive(Debug)]
pub struct Floors {
    /// The oldest release whose file it loads. `None` for a part of the driver, which may be of any.
    pub library: Option<MinorRelease>,
    /// By function: for its symbol, and then for its per-thread one.
    pub functions: HashMap<String, Vec<Floor>>,
}
