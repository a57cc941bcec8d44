//! Checks which calls the generator guards, and what it tells the loader.

use std::collections::BTreeSet;

use ctk_testkit::assert_has;
use ctk_testkit::stages::{Inputs, snapshot_text, store};

/// Each release of `library` has the lines in `shared`, and its own.
fn made_up(library: &str, shared: &str, releases: &[(&str, &str)]) -> Inputs {
    let texts = releases.iter().map(|&(release, own)| {
        (release, snapshot_text(library, release, "linux-x86_64", &format!("{own}\n{shared}\n")))
    });
    Inputs { history: store(library, texts), ..Inputs::new(Default::default()) }
}

/// The guards of a crate that holds only `release`, as `function from..before`.
fn guards(case: &Inputs, release: &str) -> Vec<String> {
    let show = case.guards(release).by_api.into_values().flatten().map(|(function, guard)| {
        let [from, before] = [guard.from, guard.before].map(|end| end.map(|e| e.to_string()));
        format!("{function} {}..{}", from.unwrap_or_default(), before.unwrap_or_default())
    });
    show.collect()
}

#[test]
fn a_standalone_crate_knows_of_changes_in_other_releases() {
    let case = Inputs::committed();
    for (release, range) in [("13.3.0", "..13.4"), ("13.4.1", "13.4..")] {
        assert_eq!(
            guards(&case, release),
            [1, 2, 3].map(|n| format!("cuFileGetStatsL{n} {range}"))
        );
    }
}

#[test]
fn each_struct_annotated_as_resizable_would_be_guarded_otherwise() {
    let mut case = Inputs::committed();
    let annotations = std::mem::take(&mut case.annotations);
    let guards = ["12.9.1", "13.5.1"].map(|release| case.guards(release));
    let guards = guards.iter().flat_map(|guards| guards.by_api.values()).flatten();
    let resized: BTreeSet<_> = guards.flat_map(|(_, guard)| &guard.structs).collect();
    // The other libraries have no snapshots to change size in.
    let committed = case.manifest.default_libraries.iter().map(|library| &annotations[library]);
    for name in committed.flat_map(|notes| notes.resizable.keys()) {
        assert!(resized.contains(name), "{name} never changes size");
    }
}

const FUNCTIONS: &str = "\
function direct(a: *mut Alias)
function direct symbol=direct
function callback(a: fn(b: *const Alias))
function callback symbol=callback
function indirect(a: *mut Holder)
function indirect symbol=indirect
function padded(a: *mut Padded)
function padded symbol=padded
struct Holder size=16 align=8
struct Holder.next: *mut Holder offset=0
struct Holder.inner: *mut Alias offset=8
union Padded size=64 align=4
union Padded.inner: Alias offset=0";

const RELEASES: [(&str, &str); 4] = [
    ("12.9.0", "struct Data size=4 align=4\ntypedef Alias = Data"),
    ("13.0.0", "struct Data size=8 align=4\ntypedef Alias = Data"),
    ("13.1.0", "struct Data size=8 align=4\ntypedef Alias = Data"),
    ("13.2.0", "struct Renamed size=12 align=4\ntypedef Alias = Renamed"),
];

#[test]
fn a_struct_is_followed_through_pointers_callbacks_and_new_names() {
    let all = |range| ["callback", "direct", "indirect"].map(|name| format!("{name} {range}"));
    let toolkit = made_up("cufile", FUNCTIONS, &RELEASES);
    assert_eq!(guards(&toolkit, "13.1.0"), all("..13.2"));
    assert_eq!(guards(&toolkit, "13.2.0"), all("13.2.."));
    assert_eq!(guards(&toolkit, "12.9.0"), [""; 0]);

    // One driver serves every major.
    let driver = made_up("driver", FUNCTIONS, &RELEASES);
    assert_eq!(guards(&driver, "13.1.0"), all("13.0..13.2"));
    assert_eq!(guards(&driver, "12.9.0"), all("..13.0"));
}

#[test]
fn a_new_symbol_needs_no_guard() {
    let function = "function get(a: *mut Data)\nfunction get symbol=get";
    let old = format!("struct Data size=4 align=4\n{function}");
    let new = format!("struct Data size=8 align=4\n{function}_v2");
    let case = made_up("driver", "", &[("13.0.0", &old), ("13.1.0", &new)]);
    assert_eq!(guards(&case, "13.0.0"), [""; 0]);
}

#[test]
fn a_library_that_cannot_tell_its_release_gets_a_warning() {
    let mut case = made_up("cufile", FUNCTIONS, &RELEASES);
    case.manifest.libraries["cufile"].load.release = None;
    assert_eq!(guards(&case, "13.2.0"), [""; 0]);
    assert_has(&case.guards("13.2.0").warnings[0], &["direct", "load.release"]);
}

#[test]
fn the_loader_is_told_what_to_load_first_and_text_stays_text() {
    let mut case = Inputs::committed();
    let cufile = &mut case.manifest.libraries["cufile"];
    cufile.needs.push("nvrtc".into());
    cufile.title = "\"{{ x }}\\\n".into();
    let source = &case.render(&[case.release("13.3.0")]).unwrap().bindings["src/libraries.rs"];
    assert_has(source, &["static CUFILE_13", r#""\"{{ x }}\\\n""#, "&NVML_13, &NVRTC_13],"]);
}
