//! A project whose snapshots are damaged, or are of format 1.

use ctk_testkit::sandbox::*;

const SNAPSHOT: &str = "project/generated/api/2.0.0/alpha.txt";

fn committed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", MODES);
    sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    sandbox
}

fn as_format_1(text: &str) -> String {
    let lines =
        text.lines().filter(|line| !line.starts_with("inputs ") && !line.starts_with("end "));
    lines.flat_map(|line| [line, "\n"]).collect::<String>().replace("snapshot 2", "snapshot 1")
}

#[test]
fn a_snapshot_cut_at_a_line_end_is_never_used() {
    let sandbox = committed();
    let (before, whole) = (sandbox.tree("project"), sandbox.read(SNAPSHOT));
    sandbox.write(SNAPSHOT, whole.split_once("function ").unwrap().0);
    // The last would move the release, and could not tell what that breaks.
    sandbox.publish("2.0.1", MODES);
    for command in ["diff 2.0.0 2.1.0", "--ctk 2.1.0 --out ../out", "--ctk 2.0.1"] {
        sandbox.fails(command).says("2.0.0/alpha.txt").says("cut off");
    }
    sandbox.stale("--check --ctk 2.1.0").prints("stale: generated/api/2.0.0/alpha.txt");
    sandbox.ok("--ctk 2.1.0").says("alpha 2.0.0 is damaged");
    assert!(sandbox.tree("project") == before);
}

#[test]
fn a_snapshot_of_format_1_is_made_again_since_it_may_be_cut() {
    let sandbox = committed();
    let whole = sandbox.read(SNAPSHOT);
    sandbox.write(SNAPSHOT, as_format_1(whole.split_once("function ").unwrap().0));
    sandbox.ok("--ctk 2.1.0 --offline");
    assert_eq!(sandbox.read(SNAPSHOT), whole);
}

#[test]
fn offline_and_without_its_headers_it_is_kept_and_stays_unproven() {
    let sandbox = committed();
    let before = sandbox.tree("project");
    sandbox.write(SNAPSHOT, as_format_1(&sandbox.read(SNAPSHOT)));
    sandbox.remove("cache");
    sandbox.ok("--ctk 2.1.0 --out ../out");
    sandbox.ok("--ctk 2.1.0 --offline").says("snapshots of 2.0.0 do not record their inputs");
    assert!(
        sandbox.read(SNAPSHOT).contains("alphaStart")
            && !sandbox.read(SNAPSHOT).contains("inputs ")
    );
    sandbox.ok("--ctk 2.1.0");
    assert!(sandbox.tree("project") == before);
}
