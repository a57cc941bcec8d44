//! Checks when a committed minor release may move to another patch.

use ctk_testkit::sandbox::*;

fn modes(values: &str) -> String {
    format!("typedef enum {{ {values} }} alphaMode;")
}

fn committed_with_patch(values: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.publish("2.0.1", &modes(values));
    sandbox.ok("--ctk 2.0.0");
    sandbox
}

#[test]
fn a_patch_that_only_adds_is_taken_and_announced() {
    let sandbox = committed_with_patch("ALPHA_SLOW, ALPHA_FAST, ALPHA_IDLE");
    sandbox
        .ok("--ctk 2.0.1")
        .prints("Moved 2.0 from 2.0.0 to 2.0.1")
        .prints("since 2.0.0: 1 added");
    assert!(
        !sandbox
            .tree("project")
            .iter()
            .any(|(path, text)| format!("{path:?}{text}").contains("2.0.0"))
    );
    sandbox.fails("--ctk 2.0.0").prints("ALPHA_IDLE");
}

#[test]
fn a_patch_that_breaks_is_refused_with_the_diff_unless_allowed() {
    let sandbox = committed_with_patch("ALPHA_SLOW, ALPHA_FAST = 5");
    sandbox.fails("--ctk 2.0.1").prints("ALPHA_FAST").says("--allow-breaking");
    sandbox.ok("--ctk 2.0.1 --allow-breaking").prints("Moved 2.0").says("breaks users");
    sandbox.ok("--check");
}

#[test]
fn a_refusal_counts_the_additive_changes_and_says_how_to_decline() {
    let sandbox = committed_with_patch("ALPHA_SLOW, ALPHA_FAST = 5, ALPHA_IDLE, ALPHA_OFF");
    let refusal = sandbox.fails("--ctk 2.0.1").prints("2 additive").says("[declined]");
    assert!(!refusal.stdout.contains("ALPHA_IDLE"));
    let diff = sandbox.ok("diff 2.0.0 2.0.1");
    assert_eq!(refusal.stdout.lines().next(), diff.stdout.lines().next());
}

#[test]
fn editing_the_manifest_is_no_way_round() {
    let sandbox = committed_with_patch("ALPHA_SLOW");
    sandbox.edit_manifest("2.0.0", "2.0.1");
    sandbox.fails("--all").prints("ALPHA_FAST");
}

#[test]
fn a_patch_that_drops_a_library_is_refused() {
    let sandbox = committed_with_patch("ALPHA_SLOW, ALPHA_FAST");
    sandbox.publish_toolkit("2.0.1", &["acme-alpha==2.0.1".into()]);
    sandbox.fails("--ctk 2.0.1").prints("beta");
}

#[test]
fn a_patch_that_would_fork_a_type_from_a_later_module_is_refused() {
    let sandbox = committed_with_patch("ALPHA_SLOW, ALPHA_FAST, ALPHA_IDLE");
    sandbox.publish("2.1.0", MODES);
    sandbox.publish("2.1.1", &modes("ALPHA_SLOW, ALPHA_FAST, ALPHA_IDLE"));
    sandbox.ok("--ctk 2.1.0");
    sandbox.fails("--ctk 2.0.1").prints("alphaMode would no longer be one type in v2_0 and v2_1");
    // With the later release moved as well, the two keep sharing it.
    sandbox.ok("--ctk 2.0.1 --ctk 2.1.1");
}
