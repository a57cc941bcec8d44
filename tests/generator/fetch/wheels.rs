//! Checks that a changed, damaged or unsafe wheel is refused.

use std::fs;

use ctk_testkit::files;
use ctk_testkit::sandbox::*;

const GENERATE: &str = "--ctk 2.0.0 --out ../out --target linux-x86_64";

/// Rewrites the size that the wheel's directory states for its last file.
fn state_size(wheel: &std::path::Path, size: u32) {
    let mut bytes = fs::read(wheel).unwrap();
    let entry = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
    fs::write(wheel, bytes).unwrap();
}

#[test]
fn a_wheel_that_changed_since_it_was_pinned_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.ok("--ctk 2.0.0");
    sandbox.ok(GENERATE);
    sandbox.remove("cache");
    sandbox.publish_alpha(
        "2.0.0",
        LINUX,
        &alpha("2.0.0", &format!("{MODES} int alphaExtra(void);")),
    );
    sandbox
        .fails("--all")
        .says("acme-alpha==2.0.0 for linux-x86_64 does not match its pinned SHA-256");
    assert!(!sandbox.tree("cache").values().any(|text| text.contains("alphaExtra")));

    // The pins inside an `--out` folder hold without the project's.
    sandbox.remove("project/headers-manifest.lock");
    sandbox.fails(GENERATE).says("does not match its pinned SHA-256");
}

#[test]
fn a_path_that_leads_out_is_refused() {
    let sandbox = Sandbox::new();
    for path in [
        "include/../../../../../../escaped.h",
        "/include/escaped.h",
        "include\\..\\escaped.h",
        "../lib/escaped.h",
    ] {
        sandbox.publish_wheel("acme-alpha", "2.0.0", LINUX, "", &[(path, "int a;")]);
        sandbox.fails(GENERATE).says("leads out of its folder");
        assert!(!files(&sandbox.path("")).iter().any(|path| path.ends_with("escaped.h")));
    }
}

#[test]
fn headers_of_gigabytes_are_refused_unread() {
    let sandbox = Sandbox::new();
    state_size(&sandbox.wheel_path("acme-alpha", "2.0.0", LINUX), 3 << 30);
    sandbox.fails(GENERATE).says("more than the limit of 256 MiB");
}

#[test]
fn a_file_larger_than_it_claims_is_refused() {
    let sandbox = Sandbox::new();
    state_size(&sandbox.publish_alpha("2.0.0", LINUX, &" ".repeat(1 << 20)), 100);
    sandbox.fails(GENERATE).says("damaged or cut off");
}

#[test]
fn a_cut_off_wheel_that_pip_let_through_is_refused() {
    let sandbox = Sandbox::new();
    let path = sandbox.wheel_path("acme-alpha", "2.0.0", LINUX);
    fs::write(&path, &fs::read(&path).unwrap()[..200]).unwrap();
    sandbox.fails(GENERATE).says("acme-alpha==2.0.0").says("damaged or cut off");
}

#[test]
fn a_header_that_does_not_parse_leaves_no_crate() {
    let sandbox = Sandbox::new();
    sandbox.publish_alpha("2.0.0", LINUX, "\nint broken(;\n");
    sandbox.fails(GENERATE).says("alpha.h:2");
}
