//! Every annotation of a committed library must match something in a committed release.

use ctk_testkit::annotations::faults;
use ctk_testkit::stages::{COMMITTED, PROJECT, annotations, annotations_of};

#[test]
fn every_entry_matches_and_every_code_is_explained() {
    let libraries: Vec<&str> = PROJECT.manifest.libraries.keys().map(String::as_str).collect();
    let all = annotations(&libraries);
    assert_eq!(
        all.iter()
            .flat_map(|(library, notes)| faults(&COMMITTED, library, notes))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_stray_entry_and_a_missing_one_are_noticed() {
    let mut notes = annotations_of("nvrtc");
    notes.handles.insert("nvrtcNothing".into(), "It does not exist.".into());
    notes.codes.remove("NVRTC_SUCCESS");
    assert_eq!(
        faults(&COMMITTED, "nvrtc", &notes),
        [
            "nvrtc: [handles] `nvrtcNothing` matches no typedef of an integer or `void *`",
            "nvrtc: NVRTC_SUCCESS has no explanation"
        ]
    );
}
