//! Every annotation of a committed library must match something in a committed release.

#[path = "../common/annotations.rs"]
mod check;

use check::faults;

use crate::{COMMITTED, PROJECT};

#[test]
fn every_entry_matches_and_every_code_is_explained() {
    let libraries: Vec<&str> =
        PROJECT.manifest.default_libraries.iter().map(String::as_str).collect();
    let all = PROJECT.annotations(&libraries).unwrap();
    assert_eq!(
        all.iter()
            .flat_map(|(library, notes)| faults(&COMMITTED, library, notes))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_stray_entry_and_a_missing_one_are_noticed() {
    let mut notes = PROJECT.annotations(&["nvrtc"]).unwrap().remove("nvrtc").unwrap();
    notes.handles.insert("nvrtcNothing".into(), "It does not exist.".into());
    notes.codes.remove("NVRTC_SUCCESS");
    assert_eq!(
        faults(&COMMITTED, "nvrtc", &notes),
        [
            "nvrtc: [handles] nvrtcNothing matches nothing",
            "nvrtc: NVRTC_SUCCESS has no explanation"
        ]
    );
}
