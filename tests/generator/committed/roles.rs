//! Compares the `[roles]` tables with the committed snapshots.

use ctk_testkit::annotations::{functions, roles};
use ctk_testkit::stages::COMMITTED;

#[test]
fn every_function_has_an_entry_and_every_entry_a_function() {
    for library in ["driver", "runtime", "nvrtc", "nvjitlink", "nvfatbin", "nvvm", "nvml", "cufile"]
    {
        let (roles, functions) = (roles(library), functions(&COMMITTED, library));
        assert!(!functions.is_empty());
        for (name, signature) in &functions {
            assert!(roles.get(name, signature).is_some(), "no entry for {name}{signature}");
        }
        for (name, entry) in roles.iter() {
            let is_used = functions.iter().any(|(n, s)| n == name && s.same_as(&entry.signature));
            assert!(is_used, "no release has {name}{}", entry.signature);
        }
    }
}
