//! Checks that a project's `generated/` loses only what codegen wrote, with or without its record.

use ctk_testkit::sandbox::*;

const RECORD: &str = "project/generated/.codegen-files";

const USERS: [&str; 8] = [
    "NOTES.md",
    "ctk-bindings/.git/HEAD",
    "ctk-bindings/CHANGELOG.md",
    "ctk-bindings/Cargo.lock",
    "ctk-bindings/examples/first.rs",
    "ctk-bindings/tests/smoke.rs",
    "ctk-bindings/target/debug/x",
    "ctk-bindings/src/.lib.rs.swp",
];

fn with_two_releases() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", MODES);
    sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    sandbox
}

#[test]
fn all_of_ours_goes_and_all_of_the_users_stays() {
    let shrink = |sandbox: &Sandbox| {
        sandbox.edit_manifest("\"2.0.0\", ", "");
        // Such a crate has no licences.
        sandbox.edit_manifest("format = 1", "format = 1\ntext = 'header'");
        sandbox.ok("--all");
    };
    for has_record in [true, false] {
        let sandbox = with_two_releases();
        let at = |path: &str| format!("project/generated/{path}");
        let source = sandbox.read(&at("ctk-bindings/src/lib.rs"));
        let copies = ["ctk-bindings/target/package/lib.rs", "ctk-bindings/.git/lib.rs"];
        let users =
            USERS.map(|path| (path, "mine")).into_iter().chain(copies.map(|it| (it, &*source)));
        users.clone().for_each(|(path, text)| sandbox.write(&at(path), text));
        let page = at("changes/2.0.0-2.1.0.md");
        sandbox.write(&page, format!("\u{feff}{}", sandbox.read(&page).replace('\n', "\r\n")));
        if !has_record {
            sandbox.remove(RECORD);
        }
        sandbox.ok("--check");
        assert_eq!(sandbox.path(RECORD).exists(), has_record);

        shrink(&sandbox);
        for (path, text) in users {
            assert_eq!(sandbox.read(&at(path)), text);
            sandbox.remove(&at(path));
        }
        let left = sandbox.tree("project/generated");
        sandbox.remove("project/generated");
        sandbox.ok("--all");
        assert!(left == sandbox.tree("project/generated"), "{:?}", left.keys());
    }
}

#[test]
fn a_users_file_in_the_way_of_an_old_project_is_an_error() {
    let sandbox = with_two_releases();
    sandbox.remove(RECORD);
    for name in ["README.md", "LICENSE-MIT"] {
        let path = format!("project/generated/ctk-bindings/{name}");
        sandbox.write(&path, "Mine.");
        sandbox.fails("--all").says(&format!("{name} is in the way"));
        sandbox.remove(&path);
    }
    sandbox.ok("--all");
    assert!(sandbox.read(RECORD).contains("\nctk-bindings/LICENSE-MIT\n"));
}

#[test]
fn either_side_of_a_merged_record_will_do() {
    let sandbox = with_two_releases();
    let whole = sandbox.tree("project");
    sandbox.write(RECORD, "ctk-codegen files 1\n");
    sandbox.edit("project/generated/ctk-bindings/src/lib.rs", "v2_1", "v2_7");
    sandbox.ok("--all");
    assert!(sandbox.tree("project") == whole);
}
