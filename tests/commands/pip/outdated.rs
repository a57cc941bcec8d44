//! `codegen outdated`. It reads what pip prints, so these tests run the real one.

use ctk_testkit::sandbox::*;

pub const GAMMA: &str = r#"
[components.gamma]
wheel = { 2 = "acme-gamma" }
version = { 2 = "1.9" }
exclude = { "1.12" = "it is broken" }

[components.unused]
wheel = { 2 = "acme-unused" }
version = { 2 = "1.0" }

[libraries.gamma]
components = ["gamma"]
headers.required = ["gamma.h"]
"#;

pub fn committing(releases: &str) -> Sandbox {
    let sandbox = Sandbox::with_real_pip();
    sandbox.edit_manifest("releases = []", &format!("releases = [{releases}]"));
    sandbox
}

pub fn rows(table: &str) -> Vec<String> {
    table.lines().skip(1).map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
}

#[test]
fn it_lists_newer_patches_releases_and_components_and_changes_nothing() {
    let sandbox = committing("'2.0.0', '2.2.0', '2.3.0', '4.1.0'");
    sandbox.edit_manifest("\"beta\"]", "\"gamma\"]");
    sandbox.extend_manifest(&format!("{GAMMA}[prereleases.'2.3.0']\ncomponents = {{}}\n"));
    let passed_over = ["1.9.0", "2.1.0", "3.0.0", "4.0.0", "4.2.0rc1"];
    let others = ["2.0.1", "2.0.10", "2.2.0", "2.3.0", "2.10.0", "2.10.1.0", "4.1.0", "5.0.0"];
    passed_over.iter().chain(&others).for_each(|release| sandbox.publish_toolkit(release, &[]));
    for version in ["1.9", "1.10", "1.11", "1.12", "2.0rc1"] {
        sandbox.publish_wheel("acme-gamma", version, LINUX, "", &[]);
    }
    let before = sandbox.tree("project");
    assert_eq!(
        rows(&sandbox.stale("outdated").stdout),
        [
            "patch 2.0.0 2.0.10 codegen --ctk 2.0.10",
            "patch 2.3.0 2.3.0 delete [prereleases.\"2.3.0\"], then codegen --ctk 2.3.0",
            "release 2.3.0 2.10.1 codegen --ctk 2.10.1",
            "release 4.1.0 5.0.0 add 5 to the `wheel` and `load` tables, then codegen --ctk 5.0.0",
            "acme-gamma 1.9 1.11 set components.gamma.version.2, then codegen --all",
        ]
    );
    assert_eq!(sandbox.tree("project"), before);
    assert!(!sandbox.path("cache").exists());
}

#[test]
fn it_is_content_only_when_the_index_has_answered() {
    let sandbox = committing("'2.0.0'");
    sandbox.ok("outdated").prints("nothing newer");
    sandbox.fails("outdated --offline").says("without --offline");
    std::fs::remove_file(sandbox.wheel_path("acme-toolkit", "2.0.0", "any")).unwrap();
    sandbox.fails("outdated").says("pip finds no version of acme-toolkit");
    Sandbox::new().fails("outdated").says("lists no release");
}

#[test]
fn a_declined_release_is_not_offered_but_a_later_one_is() {
    let sandbox = committing("'2.0.0'");
    sandbox.publish("2.0.1", MODES);
    sandbox.stale("outdated").prints("2.0.1").says("[declined]");
    sandbox.extend_manifest("[declined]\n'2.0.1' = 'It breaks us.'\n'2.1.1' = 'So does this.'\n");
    sandbox.publish("2.1.1", MODES);
    sandbox.ok("outdated").prints("nothing newer, apart from the declined 2.0.1, 2.1.1");

    let take = |release| format!("--ctk {release} --out ../out --target linux-x86_64 --lib alpha");
    sandbox.fails(&take("2.1")).says("lists 2.1.1 under [declined]");
    sandbox.publish("2.0.2", MODES);
    sandbox.publish("2.1.0", MODES);
    assert_eq!(
        rows(&sandbox.stale("outdated").stdout),
        ["patch 2.0.0 2.0.2 codegen --ctk 2.0.2", "release 2.0.0 2.1.0 codegen --ctk 2.1.0"]
    );
    sandbox.ok(&take("2.1")).prints("2.1.0:");
    sandbox.ok(&take("2.1.1")).prints("2.1.1:");
}
