//! Tests how a project's `generated/` is written and checked.

use std::process::Stdio;

use ctk_testkit::exits;
use ctk_testkit::sandbox::*;

const MORE_MODES: &str = "typedef enum { ALPHA_SLOW, ALPHA_FAST, ALPHA_IDLE } alphaMode;";

fn with_two_releases() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", MORE_MODES);
    sandbox
}

#[test]
fn a_new_release_needs_only_its_own_headers_and_ends_with_a_summary() {
    let sandbox = with_two_releases();
    sandbox.ok("--ctk 2.0.0");
    sandbox.remove("cache");
    sandbox.remove("pip.log");
    sandbox
        .ok("--ctk 2.1.0")
        .prints(
            "2.1.0: 2 libraries on 3 targets; 2 functions, 1 type and 1 constant bound, 0 skipped",
        )
        .prints("since 2.0.0: 1 added, 1 changed");
    assert!(!sandbox.read("pip.log").contains("2.0.0"));
    assert!(sandbox.read("project/generated/changes/2.0.0-2.1.0.md").contains("ALPHA_IDLE"));
}

#[test]
fn the_order_of_runs_does_not_matter() {
    let orders = [
        &["--ctk 2.0.0", "--ctk 2.1.0"][..],
        &["--ctk 2.1.0", "--ctk 2.0.0"],
        &["--ctk 2.1.0 --ctk 2.0.0"],
    ];
    let sandbox = with_two_releases();
    let trees = orders.map(|runs| {
        sandbox.remove("project");
        sandbox.write("project/headers-manifest.toml", MANIFEST);
        runs.iter().for_each(|run| drop(sandbox.ok(run)));
        sandbox.tree("project")
    });
    assert!(trees[0] == trees[1] && trees[0] == trees[2]);
}

#[test]
fn a_second_run_touches_no_file() {
    let sandbox = with_two_releases();
    sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    let times = sandbox.times("project");
    for run in ["--ctk 2.0", "--all", "--check"] {
        sandbox.ok(run).prints("generated is up to date");
    }
    assert_eq!(sandbox.times("project"), times);
}

#[test]
fn runs_at_once_each_keep_their_release() {
    let sandbox = with_two_releases();
    sandbox.publish("2.2.0", MORE_MODES);
    let start = |release| {
        sandbox
            .command(&format!("--ctk {release}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut run in ["2.0.0", "2.1.0", "2.2.0"].map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert!(
        sandbox.read("project/headers-manifest.toml").contains(r#"["2.0.0", "2.1.0", "2.2.0"]"#)
    );
    sandbox.ok("--check");
}

#[test]
fn check_lists_what_is_stale_and_writes_nothing() {
    let sandbox = with_two_releases();
    sandbox.ok("--ctk 2.0.0");
    sandbox.edit("project/generated/api/2.0.0/alpha.txt", "ALPHA_FAST", "ALPHA_FASTER");
    sandbox.write("project/generated/api/stray.txt", "");
    let before = sandbox.tree("project");
    sandbox
        .stale("--check")
        .prints("stale: generated/api/2.0.0/alpha.txt")
        .prints("should not be there: generated/api/stray.txt")
        .prints("run `codegen --all`");
    sandbox
        .stale("--check --ctk 2.1.0")
        .prints("stale: headers-manifest.lock")
        .prints("run `codegen --ctk 2.1.0`");
    assert_eq!(sandbox.tree("project"), before);
    sandbox.remove("project/generated/api/stray.txt");
    sandbox.ok("--all");
    sandbox.ok("--check");
}

#[test]
fn the_project_is_found_upward_or_by_its_manifest() {
    let sandbox = Sandbox::new();
    sandbox.ok("--ctk 2.0.0");
    exits(0, sandbox.command("--check").current_dir(sandbox.path("project/generated/api")));
    exits(
        0,
        sandbox
            .command("--check --manifest project/headers-manifest.toml")
            .current_dir(sandbox.path("")),
    );
}

#[test]
fn a_change_to_the_manifest_reaches_every_release() {
    let sandbox = with_two_releases();
    sandbox.edit_manifest("[\"alpha\", \"beta\"]", "[\"alpha\"]");
    sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    sandbox.edit_manifest("default_libraries = [\"alpha\"]", "default_libraries = [\"beta\"]");
    sandbox.ok("--ctk 2.1.0");
    assert!(sandbox.path("project/generated/api/2.0.0/beta.txt").exists());

    sandbox.edit_manifest("\"2.0.0\", ", "");
    sandbox.ok("--all");
    assert!(!sandbox.path("project/generated/api/2.0.0").exists());
    assert!(!sandbox.read("project/headers-manifest.lock").contains("2.0.0"));
}

#[test]
fn the_headers_words_reach_only_a_tree_that_asks_for_them() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.0.0", &format!("{MODES}\n/** Wakes the marmots. */"));
    let quotes = |folder| sandbox.tree(folder).values().any(|text| text.contains("marmots"));
    sandbox.ok("--ctk 2.0.0");
    assert!(!quotes("project"));
    sandbox.ok("--ctk 2.0.0 --out ../out");
    assert!(!quotes("out"));
    sandbox.ok("--ctk 2.0.0 --out ../out --text header");
    assert!(quotes("out"));

    sandbox.publish("2.1.0", MODES);
    sandbox.edit_manifest("format = 1", "format = 1\ntext = 'header'");
    sandbox.ok("--ctk 2.1.0");
    assert!(quotes("project"));
}

#[test]
fn a_snapshot_that_cannot_be_read_stops_the_run() {
    let sandbox = with_two_releases();
    sandbox.ok("--ctk 2.0.0");
    let path = "project/generated/api/2.0.0/alpha.txt";
    let sound = sandbox.read(path);
    sandbox.write(path, format!("{sound}<<<<<<< ours\n"));
    sandbox.fails("--ctk 2.1.0").says("2.0.0/alpha.txt").says("merge conflict");
    sandbox.write(path, sound.replacen("snapshot 2", "snapshot 99", 1));
    sandbox.fails("--all").says("newer codegen");
    sandbox.remove(path);
    sandbox.ok("--ctk 2.1.0");
    assert_eq!(sandbox.read(path), sound);
}

#[test]
fn another_tools_generated_folder_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("project/generated/api/schema.rs", "// someone else's");
    sandbox.fails("--ctk 2.0.0").says("files that codegen did not write");
}
