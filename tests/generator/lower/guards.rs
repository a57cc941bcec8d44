//! Checks which calls the generator guards, and what it tells the loader.

use std::collections::BTreeSet;

use ctk_codegen::compat::Guards;
use ctk_codegen::project::manifest::ReleaseProbe;
use ctk_testkit::assert_has;
use ctk_testkit::stages::{Inputs, PROJECT, snapshot_text, store};

/// Each release of `library` has the lines in `shared`, and its own.
fn made_up(library: &str, shared: &str, releases: &[(&str, &str)]) -> Inputs {
    let texts = releases.iter().map(|&(release, own)| {
        (release, snapshot_text(library, release, "linux-x86_64", &format!("{own}\n{shared}\n")))
    });
    Inputs { history: store(library, texts), ..Inputs::new(Default::default()) }
}

/// The guards of a crate that holds only `release`, as `function from..before`.
fn guards(case: &Inputs, release: &str) -> Vec<String> {
    shown(case.guards(release))
}

fn shown(guards: Guards) -> Vec<String> {
    let show = guards.by_api.into_values().flatten().map(|(function, guard)| {
        let [from, before] = [guard.from, guard.before].map(|end| end.map(|e| e.to_string()));
        format!("{function} {}..{}", from.unwrap_or_default(), before.unwrap_or_default())
    });
    show.collect()
}

#[test]
fn a_standalone_crate_knows_of_changes_in_other_releases() {
    let case = Inputs::committed();
    for (release, range) in [("13.3.0", "..13.4"), ("13.4.1", "13.4..")] {
        let found = case.guards(release);
        assert_eq!(found.warnings, [""; 0]);
        assert_eq!(shown(found), [1, 2, 3].map(|n| format!("cuFileGetStatsL{n} {range}")));
    }
}

#[test]
fn each_struct_annotated_as_resizable_would_be_guarded_otherwise() {
    let mut case = Inputs::committed();
    let annotations = std::mem::take(&mut case.annotations);
    // CUPTI tells nothing, so it would get a warning instead.
    case.manifest.libraries["cupti"].load.release = Some(ReleaseProbe::Pair("any".into()));
    let guards = ["12.9.1", "13.5.1"].map(|release| case.guards(release));
    let guards = guards.iter().flat_map(|guards| guards.by_api.values()).flatten();
    let resized: BTreeSet<_> = guards.flat_map(|(_, guard)| &guard.structs).collect();
    // A library that the toolkit does not version has snapshots of one version only.
    let changing =
        annotations.iter().filter(|it| case.manifest.own_versioned_component(it.0).is_none());
    for name in changing.flat_map(|(_, notes)| notes.resizable.keys()) {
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

/// Each release of `library` has a version, a size for its struct, and any other lines.
fn versioned(library: &str, releases: &[(&str, [u16; 3], u16, &str)]) -> Inputs {
    let macros = PROJECT.manifest.libraries[library].load.version_macros.as_ref().unwrap();
    let facts = Vec::from_iter(releases.iter().map(|(_, version, size, more)| {
        let constants =
            macros.iter().zip(version).map(|(name, it)| format!("constant {name} = {it}\n"));
        format!("{}{more}struct Data size={size} align=4", String::from_iter(constants))
    }));
    let releases = Vec::from_iter(releases.iter().zip(&facts).map(|(it, own)| (it.0, &**own)));
    made_up(library, "function get(a: *mut Data)\nfunction get symbol=get", &releases)
}

#[test]
fn a_toolkits_library_that_tells_only_its_own_version_is_guarded_by_that() {
    let releases = [
        ("13.0.0", [10, 4, 0], 4, ""),
        ("13.1.0", [10, 4, 2], 8, ""),
        ("13.2.0", [10, 4, 2], 12, ""),
    ];
    let case = versioned("curand", &releases);
    assert_eq!(guards(&case, "13.0.0"), ["get ..10.4.2"]);
    assert_eq!(guards(&case, "13.1.0"), ["get 10.4.1.."]);
    // One version with two sizes cannot be told apart.
    assert_has(&case.guards("13.1.0").warnings[0], &["get", "load.version"]);
}

#[test]
fn an_independent_librarys_history_is_not_cudas() {
    let new = "constant NEW = 1\nfunction put()\nfunction put symbol=put\n";
    let releases = [
        ("12.9.0", [8, 9, 7], 4, ""),
        ("13.0.0", [9, 5, 0], 8, new),
        ("13.1.0", [9, 2, 0], 12, ""),
    ];
    let case = versioned("cudnn", &releases);
    assert_eq!(guards(&case, "12.9.0"), [""; 0]);
    assert_eq!(guards(&case, "13.0.0"), ["get 9.2.1.."]);
    let files = case.render(&[case.release("13.0.0")]).unwrap().bindings;
    let pages =
        files.iter().filter(|(path, _)| path.contains("/cudnn/") && !path.ends_with("mod.rs"));
    let text = String::from_iter(pages.map(|(_, text)| text.as_str()));
    assert_has(&text, &["NEW", "older than cuDNN 9.2.1", "cuDNN 9.5.0 or earlier", "fn put("]);
    assert!(!text.contains("CUDA"), "{text}");
}

#[test]
fn two_major_versions_behind_one_loader_get_a_warning() {
    let case = versioned("cudnn", &[("13.0.0", [8, 9, 7], 4, ""), ("13.1.0", [9, 0, 0], 4, "")]);
    let both = ["13.0.0", "13.1.0"].map(|release| case.release(release));
    assert_has(&case.render(&both).unwrap().warnings.concat(), &["any major version"]);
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
