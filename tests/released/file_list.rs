//! A `.codegen-files` of format 1 opens whole: each file that it lists is replaced or deleted, and
//! any other is kept.

use std::fs;

use ctk_testkit::{tree, write};

use crate::project::Project;
use crate::{assert_kept, assert_reports, here};

const OLD: &str = "# As the last run left it.\n";

/// The release wrote the list for 20.0.0, so a crate of 20.1.0 replaces some and deletes the rest.
fn mishandled(project: &Project) -> Vec<String> {
    let list = fs::read_to_string(here("fixtures/codegen-files")).unwrap();
    let out = project.path("out");
    for path in list.lines().skip(1).filter(|line| !line.starts_with('#')) {
        let format = if path.ends_with(".lock") { "format = 1\n" } else { "" };
        write(&out.join(path), format!("{OLD}{format}"));
    }
    write(&out.join(".codegen-files"), list);
    write(&out.join("NOTES.md"), "Mine.");

    project.run("--ctk 20.1.0 --offline --out out").exited(0);
    let left = tree(&out).into_iter().filter(|(_, text)| text.starts_with(OLD));
    let mut reports: Vec<_> = left.map(|(path, _)| format!("{path:?} was left")).collect();
    reports.extend((!out.join("NOTES.md").exists()).then(|| "NOTES.md was deleted".into()));
    reports
}

#[test]
fn each_listed_file_is_ours_and_no_other() {
    assert_kept(&mishandled(&Project::new()));
}

#[test]
fn a_dropped_line_is_reported() {
    let script = "sed -i '\\|v20_0/alpha/mod.rs|d' out/.codegen-files; exec \"$0\" \"$@\"";
    assert_reports(&mishandled(&Project::new().spoiled_by(script)), &["v20_0/alpha/mod.rs"]);
}
