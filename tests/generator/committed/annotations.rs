//! Every annotation of a committed library must match something in a committed release.

use std::collections::BTreeSet;

use ctk_codegen::model::Item;
use ctk_codegen::project::annotations::Annotations;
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
    notes.confirmed_attributes = toml::from_str("'Measured.' = ['NOTHING_*']").unwrap();
    assert_eq!(
        faults(&COMMITTED, "nvrtc", &notes),
        [
            "nvrtc: [handles] `nvrtcNothing` matches no typedef of an integer or `void *`",
            "nvrtc: [confirmed_attributes] `NOTHING_*` matches no constant or enumerator",
            "nvrtc: NVRTC_SUCCESS has no explanation"
        ]
    );
}

#[test]
fn each_function_has_a_sentence_or_in_an_extra_library_a_group() {
    for (library, entry) in &PROJECT.manifest.libraries {
        assert!(entry.manual.is_some(), "{library} has no manual");
        let Annotations { summaries, groups, .. } = annotations_of(library);
        let items = COMMITTED.iter().flat_map(|toolkit| &toolkit.api(library).unwrap().items);
        let functions =
            items.filter(|(_, it)| it.values().any(|it| matches!(it, Item::Function(_))));
        let is_extra = PROJECT.manifest.is_extra(library);
        let has_sentence = |name: &String| {
            summaries.get(name).is_some_and(|it| it.ends_with('.'))
                || is_extra && groups.of(name).is_some()
        };
        let names = BTreeSet::from_iter(functions.map(|(name, _)| name));
        let lacking = names.into_iter().filter(|name| !has_sentence(name));
        assert_eq!(
            Vec::from_iter(lacking),
            [""; 0],
            "add them to [summaries] or [groups] of {library}"
        );
    }
}
