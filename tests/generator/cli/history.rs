//! History: releases with snapshots and no module, which are downloaded only when those do not hold.

use ctk_codegen::project::manifest::Manifest;
use ctk_testkit::sandbox::*;
use ctk_testkit::{assert_has, codegen_in, exits, write};

const WAIT: &str = "int alphaWait(void);";

/// A project with a module for 2.2 and the history before it, as a newcomer finds it: with an empty
/// cache. The index no longer has the old wheels, so any download of them fails.
fn cloned() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", &format!("{MODES}\n{WAIT}"));
    sandbox.publish("2.2.0", &format!("{MODES}\n{WAIT}"));
    sandbox.edit_manifest("default_libraries", "history = ['2.1.0', '2.0.0']\ndefault_libraries");
    sandbox.ok("--ctk 2.2.0");
    sandbox.remove("cache");
    for version in ["2.0.0", "2.1.0"] {
        std::fs::remove_file(sandbox.wheel_path("acme-alpha", version, LINUX)).unwrap();
    }
    sandbox
}

#[test]
fn history_is_pinned_and_stored_as_differences_and_has_no_module() {
    let sandbox = cloned();
    assert_has(&sandbox.read("project/headers-manifest.lock"), &["acme-alpha==2.0.0"]);
    let later = sandbox.read("project/generated/api/2.1.0/alpha.txt");
    assert_has(&later, &["based-on 2.0.0", "alphaWait"]);
    assert!(!later.contains("alphaMode"));
    assert!(!sandbox.read("project/generated/api/2.2.0/alpha.txt").contains("based-on"));
    let manifest = sandbox.read("project/generated/ctk-bindings/Cargo.toml");
    assert!(manifest.contains("v2_2") && !manifest.contains("v2_1"));
    let symbols = sandbox.read("project/generated/ctk-bindings/src/v2_2/alpha/symbols.rs");
    assert_has(&symbols, &["alphaWait, \"2.1\""]);
    sandbox.ok("list").prints("history");
}

#[test]
fn it_costs_no_download_while_it_holds() {
    let sandbox = cloned();
    for command in ["--ctk 2.2.0", "--all", "--check"] {
        sandbox.ok(command).prints("up to date");
    }
    sandbox.ok("diff 2.0 2.2 --offline").prints("alphaWait");
    sandbox.fails("--refresh").says("acme-alpha==2.0.0");

    sandbox.edit("project/generated/api/2.1.0/alpha.txt", "c_int", "c_uint");
    sandbox.stale("--check").prints("api/2.1.0/alpha.txt");
    sandbox.publish("2.1.0", &format!("{MODES}\n{WAIT}"));
    sandbox.ok("--all");
    sandbox.ok("--check");
}

#[test]
fn a_module_takes_the_place_of_its_history_without_a_move() {
    let sandbox = cloned();
    sandbox.publish("2.1.1", MODES);
    assert!(!sandbox.ok("--ctk 2.1.1").stdout.contains("Moved"));
    assert!(!sandbox.path("project/generated/api/2.1.0/alpha.txt").exists());
    sandbox.ok("--check");
    sandbox.edit_manifest("'2.0.0'", "'2.1.2'");
    sandbox.fails("--all").says("`history` has both 2.1.0 and 2.1.2");
}

#[test]
fn the_built_in_history_serves_a_project_and_is_not_written_there() {
    assert_eq!(Manifest::parse("a project's", "format = 1\n").unwrap().history, []);
    let folder = tempfile::tempdir().unwrap();
    let manifest = "format = 1\ndefault_libraries = ['nvfatbin']\ntargets = ['linux-x86_64']\n";
    write(&folder.path().join("headers-manifest.toml"), manifest);
    let run = |arguments| exits(0, &mut codegen_in(folder.path(), arguments));
    run("--ctk 13.3.0");
    let read = |path| std::fs::read_to_string(folder.path().join(path)).unwrap();
    let symbols = read("generated/ctk-bindings/src/v13_3/nvfatbin/symbols.rs");
    assert_has(&symbols, &["nvFatbinAddReloc, \"12.5\"", "nvFatbinCreate, \"12.4\""]);
    assert!(!read("headers-manifest.lock").contains("cu12"));
    assert_eq!(folder.path().join("generated/api").read_dir().unwrap().count(), 1);
    run("diff 12.4 12.5 --offline --cache empty").prints("nvFatbinAddReloc");
}
