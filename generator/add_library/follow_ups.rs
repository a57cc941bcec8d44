//! The list that `add-library` ends with: what it left out or could not detect.

use indexmap::IndexSet;

use crate::common::progress;

/// One message for each thing that the user may have to finish by hand, with the next step.
pub type FollowUps = IndexSet<String>;

/// The first few names, and how many more there are.
pub fn first_few<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 4;
    let names = Vec::from_iter(names);
    let shown = progress::list(names.iter().take(SHOWN).map(|name| name.as_ref().escape_debug()));
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
