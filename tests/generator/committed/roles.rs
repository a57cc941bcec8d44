//! Compares the `[roles]` tables with the committed snapshots.

use ctk_testkit::annotations::{role_faults, roles};
use ctk_testkit::stages::{COMMITTED, PROJECT};

#[test]
fn every_function_has_an_entry_and_every_entry_a_function() {
    for library in PROJECT.manifest.libraries.keys() {
        assert_eq!(role_faults(&COMMITTED, library, &roles(library)), [""; 0]);
    }
}
