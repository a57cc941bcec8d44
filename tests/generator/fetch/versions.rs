//! Tests a library outside the default set, which has versions of its own.

use ctk_testkit::sandbox::*;

const TABLES: &str = r#"
[components.ring]
wheel = { 2 = "acme-ring" }
version = { 2 = "5.1.0" }
megabytes = { 2 = 321 }
portable = true
exclude."5.2.0" = "it is cursed"

[libraries.ring]
needs = ["beta"]
components = ["ring"]
headers.required = ["ring.h"]
headers.owns = ["ring.h"]
load.linux = { 2 = ["libring.so.5"] }
load.wheel_folder = { 2 = "ring" }
"#;

const SNAPSHOTS: &str = "project/generated/api/2.0.0";
const LOCK: &str = "project/headers-manifest.lock";

fn header(function: &str) -> String {
    format!("#include <beta.h>\nint {function}(alphaMode mode);\n")
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.extend_manifest(TABLES);
    for (version, function) in [("5.0.0", "ringOld"), ("5.1.0", "ringNew")] {
        let files = [("acme/ring/include/ring.h", &*header(function))];
        sandbox.publish_wheel("acme-ring", version, LINUX, "", &files);
    }
    sandbox
}

fn module(sandbox: &Sandbox) -> String {
    sandbox.tree("out/src/v2_0/ring").into_values().collect()
}

#[test]
fn it_is_fetched_only_on_request_and_its_size_comes_first() {
    let sandbox = sandbox();
    assert!(!sandbox.ok("--ctk 2.0.0").stderr.contains("MB"));
    assert!(!sandbox.read("pip.log").contains("acme-ring"));
    assert!(!sandbox.path(SNAPSHOTS).join("ring.txt").exists());

    let said = sandbox.ok("--ctk 2.0.0 --lib ring --out ../out").stderr;
    let size = said.find("about 321 MB to download (acme-ring 321 MB)").unwrap();
    assert!(size < said.find("Fetching").unwrap());
    assert!(!sandbox.ok("--ctk 2.0.0 --lib ring --out ../out").stderr.contains("MB"));
}

#[test]
fn a_type_comes_from_a_library_that_is_needed_at_one_remove() {
    let sandbox = sandbox();
    sandbox.edit_manifest(r#"["alpha", "beta"]"#, r#"["ring"]"#);
    sandbox.ok("--ctk 2.0.0");
    let snapshot = sandbox.read(&format!("{SNAPSHOTS}/ring.txt"));
    let import = snapshot.lines().find(|line| line.starts_with("import alphaMode")).unwrap();
    assert!(import.ends_with("alpha"), "{import}");
}

#[test]
fn the_manifest_gives_a_version_and_the_user_another() {
    let sandbox = sandbox();
    sandbox.ok("--ctk 2.0.0 --lib ring --out ../out");
    assert!(module(&sandbox).contains("ringNew"));
    sandbox.ok("--ctk 2.0.0 --lib RING=5.0.0 --out ../out");
    assert!(module(&sandbox).contains("ringOld") && !module(&sandbox).contains("ringNew"));
    let lock = sandbox.read("out/headers-manifest.lock");
    assert!(lock.contains("acme-ring==5.0.0") && !lock.contains("acme-ring==5.1.0"));
}

#[test]
fn a_version_that_will_not_do_is_explained() {
    let sandbox = sandbox();
    let fails = |library: &str| sandbox.fails(&format!("--ctk 2.0.0 --out ../out --lib {library}"));
    for spelling in ["5.2.0", "5.2", "5.02.0.0"] {
        fails(&format!("ring={spelling}")).says("it is cursed").says("--lib ring=VERSION");
    }
    fails("ring=5.9").says("pip cannot find acme-ring==5.9");
    fails("ring=").says("not an exact version");
    fails("ring=--pre").says("not an exact version");
    fails("ring=5.0.0,ring=5.1.0").says("give only one version");
    fails("alpha=2.0.0").says("alpha has no version of its own");
}

#[test]
fn diff_parses_what_has_no_snapshot() {
    let sandbox = sandbox();
    sandbox.publish("2.1.0", MODES);
    sandbox.extend_manifest("\n[overrides.\"2.0.0\"]\nring = \"5.0.0\"\n");
    sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    sandbox.ok("diff 2.0.0 2.1.0 --lib ring").prints("ringOld").prints("ringNew");
    let same = sandbox.ok("diff 2.0.0 2.1.0 --lib ring=5.1.0");
    assert!(!same.stdout.contains("ringNew"), "{}", same.stdout);
    sandbox
        .ok("diff 2.1.0 2.1.0 --lib ring=5.0.0,ring=5.1.0")
        .prints("2.1.0 ring=5.0.0")
        .prints("2.1.0 ring=5.1.0")
        .prints("ringNew");
}

#[test]
fn a_project_keeps_its_pin_until_no_release_uses_it() {
    let sandbox = sandbox();
    sandbox.ok("--ctk 2.0.0 --lib ring --out ../out");
    sandbox.ok("--ctk 2.0.0");
    assert!(!sandbox.read(LOCK).contains("acme-ring"));

    sandbox.write(LOCK, sandbox.read("out/headers-manifest.lock"));
    sandbox.ok("--check");
    sandbox.edit_manifest("5.1.0", "5.0.0");
    sandbox.stale("--check").prints("headers-manifest.lock");
}

#[test]
fn site_packages_hold_it_beside_the_folder_of_a_major() {
    let sandbox = sandbox();
    let alpha = alpha("2.0.0", MODES);
    sandbox.write("site/nvidia/cu2/include/alpha.h", alpha);
    sandbox.write("site/nvidia/cu2/include/beta.h", BETA);
    sandbox.write("site/nvidia/ring/include/ring.h", header("ringInstalled"));
    sandbox.ok("--cuda-home ../site --lib ring --out ../out");
    assert!(module(&sandbox).contains("ringInstalled"));

    sandbox.edit_manifest(r#"{ 2 = "ring" }"#, r#"{ 2 = "../ring" }"#);
    sandbox.write("site/ring/include/ring.h", header("ringOutside"));
    sandbox.ok("--cuda-home ../site --lib ring --out ../out");
    assert!(module(&sandbox).contains("ringOutside"));
}

#[test]
fn the_built_in_manifest_refuses_the_broken_nvshmem() {
    let sandbox = Sandbox::new();
    sandbox.write("project/headers-manifest.toml", "format = 1\n");
    for release in ["12.9.1", "13.3.0"] {
        let command = format!("--ctk {release} --lib nvshmem=3.7.0 --out ../out");
        sandbox.fails(&command).says("3.7.0 (its wheel lacks libnvshmem_device.bc");
    }
    assert_eq!(sandbox.pip_runs(), 0);
}
