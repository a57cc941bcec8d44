//! Checks which wheels make up a release, when some are missing or the manifest names others.

use ctk_codegen::project::lock::{Lock, Pin};
use ctk_testkit::sandbox::*;
use ctk_testkit::stages::{PROJECT, fetcher};

#[test]
fn the_lock_pins_every_wheel_of_the_committed_releases() {
    let (manifest, fetcher) = (&PROJECT.manifest, fetcher());
    let every_library = Vec::from_iter(manifest.libraries.keys().cloned());
    let selection = manifest.select(&every_library, &[]).unwrap();
    for &release in &manifest.releases {
        let plan = fetcher.planner(release).plan(&selection).unwrap();
        assert!(plan.files().len() > manifest.components.len(), "{release}");
        assert!(
            plan.files().iter().all(|file| matches!(fetcher.lock.pin(file), Some(Pin::Sha256(_)))),
            "{release}"
        );
    }
    assert_eq!(Lock::parse("", &fetcher.lock.to_string()).unwrap(), fetcher.lock);
}

#[test]
fn a_library_that_the_release_lacks_is_named_and_left_out() {
    let sandbox = Sandbox::new();
    sandbox.publish_toolkit("2.0.0", &["acme-alpha==2.0.0".into()]);
    sandbox
        .ok("--ctk 2.0.0")
        .says("beta is left out: the release has no wheel for it")
        .prints("1 library");
    assert!(!sandbox.path("project/generated/api/2.0.0/beta.txt").exists());
}

#[test]
fn a_library_goes_with_the_one_that_it_needs() {
    let sandbox = Sandbox::new();
    sandbox.publish_toolkit("2.0.0", &["acme-beta==2.0.0".into()]);
    sandbox
        .fails("--ctk 2.0.0")
        .says("has none of the libraries")
        .says("beta is left out: it needs alpha");
}

#[test]
fn an_optional_component_may_be_missing() {
    let sandbox = Sandbox::new();
    sandbox.edit_manifest("components = [\"alpha\"]", "components = [\"alpha\", \"extra\"]");
    sandbox.extend_manifest("[components.extra]\nwheel = { 2 = \"acme-extra\" }\n");
    sandbox.fails("--ctk 2.0.0").says("alpha is left out");
    sandbox.extend_manifest("optional = true\n");
    sandbox.ok("--ctk 2.0.0").says("the extra component is left out").prints("2 libraries");
}

#[test]
fn a_platform_without_a_wheel_is_pinned_as_absent() {
    let sandbox = Sandbox::new();
    std::fs::remove_file(sandbox.wheel_path("acme-alpha", "2.0.0", ARM)).unwrap();
    sandbox.ok("--ctk 2.0.0").says("alpha is left out on linux-aarch64").prints("2 targets");
    assert!(sandbox.read("project/headers-manifest.lock").contains("linux-aarch64 = \"absent\""));
    sandbox.ok("--check --offline");
}

#[test]
fn a_pinned_wheel_that_the_index_lost_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.ok("--ctk 2.0.0");
    std::fs::remove_file(sandbox.wheel_path("acme-alpha", "2.0.0", ARM)).unwrap();
    sandbox
        .fails("--all --cache ../cold")
        .says("pip cannot find acme-alpha==2.0.0 for linux-aarch64");
}

#[test]
fn a_target_that_the_release_does_not_ship_for_is_named() {
    let sandbox = Sandbox::new();
    let command = "--ctk 2.0.0 --out ../out --target aarch64-pc-windows-msvc";
    sandbox.fails(command).says("does not ship for aarch64-pc-windows-msvc");
    sandbox
        .ok(&format!("{command} --target linux-x86_64"))
        .says("every library is left out on windows-aarch64");
}

#[test]
fn an_override_takes_the_place_of_a_bad_version() {
    let sandbox = Sandbox::new();
    let fixed = format!("{BETA}int betaFixed(void);\n");
    sandbox.publish_wheel("acme-beta", "2.0.5", LINUX, "", &[("include/beta.h", &fixed)]);
    sandbox.edit_manifest(
        "portable = true",
        "portable = true\nexclude = { \"2.0.0\" = \"it lacks a file\" }",
    );
    sandbox
        .fails("--ctk 2.0.0 --out ../out --lib beta")
        .says("excludes acme-beta==2.0.0 (it lacks a file)");
    sandbox.ok("--ctk 2.0.0").says("beta is left out: the manifest excludes");

    sandbox.extend_manifest("[overrides.\"2.0.0\"]\nbeta = \"2.0.5\"\n");
    sandbox.ok("--ctk 2.0.0");
    assert!(sandbox.read("project/generated/api/2.0.0/beta.txt").contains("betaFixed"));
    assert!(
        sandbox.read("project/headers-manifest.lock").contains("[sha256.\"acme-beta==2.0.5\"]")
    );
}

#[test]
fn a_prerelease_needs_no_toolkit_wheel_until_it_is_released() {
    let sandbox = Sandbox::new();
    let table = "[prereleases.\"2.1.0\"]\ntargets = [\"linux-x86_64\"]\ncomponents = { alpha = \"2.1.0rc1\" }\n";
    sandbox.publish_alpha("2.1.0rc1", LINUX, &alpha("2.1.0", MODES));
    sandbox.extend_manifest(table);
    sandbox.ok("--ctk 2.1").prints("2.1.0: 1 library on 1 target");
    assert!(!sandbox.read("pip.log").contains("acme-toolkit"));

    sandbox.publish("2.1.0", MODES);
    sandbox.edit_manifest(table, "");
    sandbox.ok("--all").prints("2.1.0: 2 libraries on 3 targets");
    assert!(!sandbox.read("project/headers-manifest.lock").contains("rc1"));
}
