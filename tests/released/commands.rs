//! Runs each line of `pins/commands.txt`, which together use every command, flag and value.

use std::fs;

use crate::project::Project;
use crate::{assert_kept, assert_reports, here};

fn broken(project: &Project, is_chosen: fn(&str) -> bool) -> Vec<String> {
    let text = fs::read_to_string(here("pins/commands.txt")).unwrap();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut reports = Vec::new();
    for line in lines.filter(|line| is_chosen(line)) {
        let fields: Vec<_> = line.split('|').map(str::trim).collect();
        let [status, folder, arguments, checks @ ..] = &fields[..] else {
            panic!("bad line: {line}")
        };
        let said = project.run_in(folder, arguments);
        let holds = |check: &&str| match check.split_once(' ').unwrap() {
            ("prints", text) => said.stdout.contains(text),
            ("omits", text) => !said.stdout.contains(text),
            ("says", text) => said.stderr.contains(text),
            ("leaves", path) => project.path(folder).join(path).exists(),
            ("lacks", path) => !project.path(folder).join(path).exists(),
            _ => panic!("bad check: {check}"),
        };
        if said.status.code() != Some(status.parse().unwrap()) || !checks.iter().all(holds) {
            reports.push(format!("`{line}`\n    got {}: {}", said.status, said.stderr));
        }
    }
    reports
}

#[test]
fn every_command_flag_and_status_is_kept() {
    assert_kept(&broken(&Project::new(), |_| true));
}

#[test]
fn a_removed_flag_is_reported() {
    let script = "exec \"$0\" $(echo \"$@\" | sed s/--enum/--gone/)";
    let is_chosen = |line: &str| line.contains("--enum") || line.contains("--kind enum ");
    assert_reports(&broken(&Project::new().spoiled_by(script), is_chosen), &["--enum"]);
}

#[test]
fn a_changed_exit_status_is_reported() {
    let project = Project::new().spoiled_by("\"$0\" \"$@\" || exit 2");
    assert_reports(&broken(&project, |line| line.contains("--fail-on")), &["`1 |"]);
}
