//! Shows that the API's pins can fail. Each test checks a crate that re-exports the committed one,
//! with some of its names replaced.

use ctk_testkit::package::Package;
use ctk_testkit::{committed_crate, host, scratch, write};
use released::{features, pins};

use crate::api::{broken, pinned_features};
use crate::{assert_reports, here};

/// `older` and `newer` go into NVRTC's module in 13.0 and 13.1.
fn reports(name: &str, older: &str, newer: &str) -> Vec<String> {
    let folder = scratch("released").join(name);
    let manifest = format!(
        "[package]\nname = 'ctk-bindings'\nversion = '0.0.0'\nedition = '2024'\n[workspace]\n\
         [dependencies.real]\npackage = 'ctk-bindings'\npath = {:?}\n\
         default-features = false\nfeatures = ['nvrtc', 'v13_1']\n",
        committed_crate()
    );
    let module = |release: &str, items: &str| {
        format!(
            "pub mod {release} {{ pub mod nvrtc {{ pub use real::{release}::nvrtc::*; {items} }} }}"
        )
    };
    let source = format!(
        "#![allow(warnings)] pub use real::*; {} {}",
        module("v13_0", older),
        module("v13_1", newer)
    );
    write(&folder.join("Cargo.toml"), manifest);
    write(&folder.join("src/lib.rs"), source);

    let target = host().triple();
    let mut facts = pins::read(&here("pins/crate"), target);
    facts.retain(|fact| fact.library == "nvrtc" && ["v13_0", "v13_1"].contains(&&*fact.release));
    broken(&Package::with(&format!("released-{name}"), &folder, "features = []"), &facts, target)
}

#[test]
fn an_addition_or_a_moved_definition_passes() {
    let items = "pub fn added() {} pub mod prelude {} pub struct Added; \
        pub unsafe fn nvrtcVersion(_: *mut i32, _: *mut i32) -> nvrtcResult { todo!() }";
    assert_reports(&reports("added", items, items), &[]);
}

#[test]
fn a_removed_path_is_reported() {
    let newer = "fn nvrtcVersion() {} const LIBRARY: () = ();";
    let expected = ["v13_1::nvrtc: `fn nvrtcVersion:", "v13_1::nvrtc: `static LIBRARY:"];
    assert_reports(&reports("removed", "", newer), &expected);
}

#[test]
fn a_changed_signature_is_reported() {
    let older = "pub unsafe fn nvrtcVersion(_: *const i32, _: *mut i32) -> nvrtcResult { todo!() }";
    let newer = "pub mod checked { pub use real::v13_1::nvrtc::checked::*; \
        pub unsafe fn nvrtcVersion() -> Result<(i32, i32), real::Error> { todo!() } }";
    let expected = ["v13_0::nvrtc: `fn nvrtcVersion:", "v13_1::nvrtc::checked: `fn nvrtcVersion:"];
    assert_reports(&reports("changed", older, newer), &expected);
}

#[test]
fn a_function_that_became_safe_is_reported() {
    let older = "pub fn nvrtcVersion(_: *mut i32, _: *mut i32) -> nvrtcResult { todo!() }";
    assert_reports(&reports("safe", older, ""), &["v13_0::nvrtc: `fn nvrtcVersion:"]);
}

#[test]
fn a_type_that_is_no_longer_shared_or_lost_its_members_is_reported() {
    let older = "pub struct nvrtcResult(pub i32); \
        impl nvrtcResult { pub const NVRTC_SUCCESS: Self = Self(0); }";
    let reports = reports("split", older, "").join("\n");
    for part in [
        "v13_1::nvrtc: `type nvrtcResult = v13_0::nvrtc::nvrtcResult`",
        "`struct nvrtcResult { 0: u32 }`",
        "`value nvrtcResult::NVRTC_ERROR_COMPILATION`",
        "`fn nvrtcResult::result:",
        "`impl nvrtcResult: Clone",
    ] {
        assert!(reports.contains(part), "{part} is not in:\n{reports}");
    }
}

#[test]
fn two_types_that_became_one_are_reported() {
    let reports = reports("merged", "pub use nvrtcResult as nvrtcProgram;", "").join("\n");
    assert!(reports.contains("`struct nvrtcResult { 0: u32 }`"), "{reports}");
}

#[test]
fn a_lost_feature_or_default_is_reported() {
    let mut present = features::read(&committed_crate().join("Cargo.toml"));
    present.remove("nvvm");
    present.get_mut("default").unwrap().retain(|feature| feature != "nvrtc");
    present.insert("added".into(), Vec::new());
    let broken = features::broken(&pinned_features("pins/crate"), &present);
    assert_reports(&broken, &["`nvvm` is gone", "`default` no longer turns on `nvrtc`"]);
}
