//! A project of format 1 opens whole: its manifest, lock, annotations and snapshots.
//!
//! Two checks show it, and neither compares our bytes with stored ones. The project's crate has the
//! API and the words that the release gave it, and no line can change without changing some output.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::PathBuf;

use ctk_testkit::{tree, write};

use crate::project::{FIRST_RUN, Project};
use crate::{api, assert_kept, assert_reports, here};

const MANIFEST: &str = "headers-manifest.toml";
const LOCK: &str = "headers-manifest.lock";
const ANNOTATIONS: [&str; 2] = ["annotations/alpha.toml", "annotations/beta.toml"];
const SNAPSHOTS: [&str; 2] = ["generated/api/20.0.0/alpha.txt", "generated/api/20.0.0/beta.txt"];

/// This parses one release, and takes the other two from their snapshots.
const FROM_SNAPSHOTS: &[&str] = &["--ctk 20.1.0 --offline", "diff 20.0.0 20.1.0 --format json"];
const FROM_HEADERS: &[&str] = &[
    "--all --offline",
    "list",
    "--cuda-home toolkit --lib alpha --out generated/installed",
    "--ctk 20.1.0 --offline --text header --out generated/quoting",
    "--ctk 20.3.0",
];

/// Text from the project's files that its `generated/` must hold.
const WORDS: &[&str] = &[
    "The Alpha Library",
    "libalpha.so.20",
    "alpha64_20.dll",
    "beta_in_wheel",
    "beta_in_toolkit",
    "libbeta-helper.so.*",
    "4321",
    "Delta tools, release ",
    "The queue has work left.",
    "Ask again later.",
    "Stop it when done.",
    "alphaStart_v2_pt",
];

/// From lines that no output shows. They must stay in the snapshot, whatever format it then has.
const KEPT_IN_SNAPSHOT: [&str; 3] =
    ["it is not for users", "it is for the old interface", "ALPHA_QUEUES"];

fn lost(name: &str, project: &Project) -> Vec<String> {
    project.run(FROM_SNAPSHOTS[0]).exited(0);
    let mut lost = api::broken_in_fixture(name, &project.path("generated/ctk-bindings"));
    let generated: String = tree(&project.path("generated")).into_values().collect();
    let snapshot = fs::read_to_string(project.path(SNAPSHOTS[0])).unwrap();
    let words = (WORDS.iter().filter(|words| !generated.contains(*words)))
        .chain(KEPT_IN_SNAPSHOT.iter().filter(|words| !snapshot.contains(*words)));
    lost.extend(words.map(|words| format!("`{words}` is lost")));

    let [before, after] = [here("fixtures/project"), project.path(".")]
        .map(|folder| fs::read_to_string(folder.join(LOCK)).unwrap());
    let values = before.split('"').skip(1).step_by(2).filter(|value| !after.contains(value));
    lost.extend(values.map(|value| format!("the lock lost `{value}`")));
    lost
}

#[test]
fn the_project_gives_the_api_and_the_words_that_it_gave() {
    assert_kept(&lost("released-fixture", &Project::with_one_release_cached()));
    for words in ["321 MB", "its header is cut short"] {
        assert!(FIRST_RUN.contains(words), "`{words}` is not in:\n{}", *FIRST_RUN);
    }
}

#[test]
fn a_line_that_is_dropped_on_opening_is_reported() {
    let project = Project::with_one_release_cached().spoiled_by(
        "sed -i '/alphaRetired/d; /alphaPrivate/d' generated/api/20.0.0/alpha.txt; \
         sed -i /alphaQuery/d annotations/alpha.toml; \
         sed -i /toolkit_folder/d headers-manifest.toml; \
         \"$0\" \"$@\" && sed -i /absent/d headers-manifest.lock",
    );
    let expected =
        ["alphaRetired", "not for users", "`fn alphaQuery", "`beta_in_toolkit`", "`absent`"];
    assert_reports(&lost("released-spoiled-fixture", &project), &expected);
}

/// What a command says, and what `generated/` then holds beside its snapshots.
fn observe(project: &Project, command: &str) -> (String, BTreeMap<PathBuf, String>) {
    let said = project.run(command);
    let mut files = tree(&project.path("generated"));
    files.retain(|path, _| !path.starts_with("api") || command.contains("--all"));
    // The counts of written files follow the input's text, whether or not it was understood.
    let lines = said.stdout.lines().chain(said.stderr.lines());
    let lines = lines.filter(|line| !line.starts_with("Wrote") && !line.starts_with("Updated"));
    (lines.collect(), files)
}

/// A value that is a default, or that the cache also knows, is changed. Any other line is dropped.
fn altered(file: &str, line: &str) -> String {
    match line.split_once(" = ") {
        Some(("text", _)) => "text = \"header\"".into(),
        Some((key, value)) if file == LOCK && value.starts_with('"') => {
            format!("{key} = \"{}\"", "0".repeat(64))
        }
        Some((_, value)) if file == LOCK && value.starts_with('{') => {
            line.replace(", \"windows-x86_64\"", "")
        }
        _ => String::new(),
    }
}

/// The chosen lines of the file that make no difference to any of the commands.
fn idle_lines(
    new: fn() -> Project,
    file: &str,
    commands: &[&str],
    mut is_chosen: impl FnMut(&str) -> bool,
) -> Vec<String> {
    let whole = new();
    let text = fs::read_to_string(whole.path(file)).unwrap();
    let expected: Vec<_> = commands.iter().map(|command| observe(&whole, command)).collect();
    let is_as_expected = |project: Project| {
        commands.iter().zip(&expected).all(|(command, it)| observe(&project, command) == *it)
    };
    assert!(is_as_expected(new()), "two runs on the same files differ");
    let mut idle = Vec::new();
    for (at, line) in text.lines().enumerate().filter(|(_, line)| is_chosen(line)) {
        let mut lines: Vec<_> = text.lines().map(String::from).collect();
        lines[at] = altered(file, line);
        let project = new();
        write(&project.path(file), lines.join("\n") + "\n");
        if is_as_expected(project) {
            idle.push(format!("{file}: `{line}` has no effect"));
        }
    }
    idle
}

#[test]
#[ignore = "slow: runs codegen for each line"]
fn every_key_has_an_effect() {
    // Only the first run tells `megabytes`, and `not_exported` is for tests of the real libraries.
    let is_exempt =
        |line: &str| line.starts_with("megabytes") || line.starts_with("alphaUnexported");
    let is_key = |line: &str| line.contains(" = ") && !is_exempt(line);
    let files = [MANIFEST, LOCK].into_iter().chain(ANNOTATIONS);
    let idle = files.flat_map(|file| idle_lines(Project::new, file, FROM_HEADERS, is_key));
    assert_kept(&idle.collect::<Vec<_>>());
}

#[test]
#[ignore = "slow: runs codegen for each line"]
fn every_key_of_the_second_project_has_an_effect() {
    let first = fs::read_to_string(here("fixtures/project").join(MANIFEST)).unwrap();
    // These must only be accepted. The first two have their default values, and the others matter
    // only with an older installed toolkit, a second major release or a struct that changed size.
    let exempt = ["name", "load.opens", "since", "driver", "load.version_macros"];
    let is_exempt = |line: &str| exempt.iter().any(|key| line.starts_with(key));
    let is_new = |line: &str| line.contains(" = ") && !first.contains(line) && !is_exempt(line);
    let idle = [MANIFEST, "annotations/epsilon.toml"]
        .map(|file| idle_lines(Project::second, file, &["--all --offline"], is_new));
    assert_kept(&idle.concat());
}

/// A line's first word, its keys and its punctuation, which tell its kind.
fn kind(line: &str) -> String {
    let keys = ["deprecated", "anonymous", "statuses", "related", "tag=", "symbol="];
    let marks = ["::", ".", ": ", "\"", "...", "@", "comment=", "shift=", "per-thread="];
    let parts = keys.into_iter().chain(marks).filter(|part| line.contains(part));
    line.split(' ').take(1).chain(parts).collect()
}

#[test]
#[ignore = "slow: runs codegen for each kind of line"]
fn every_kind_of_snapshot_line_has_an_effect() {
    let mut seen = HashSet::from([String::new()]);
    let mut is_chosen = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        ["skipped", ..] | ["note", _, "group", ..] => false,
        // A function's own name is the default for its symbol.
        ["function", name, symbol, ..] if symbol == format!("symbol={name}") => false,
        _ => seen.insert(kind(line)),
    };
    let idle = SNAPSHOTS.map(|file| {
        idle_lines(Project::with_one_release_cached, file, FROM_SNAPSHOTS, &mut is_chosen)
    });
    assert_kept(&idle.concat());
}

#[test]
fn a_key_that_is_ignored_is_reported() {
    let spoiled = || {
        Project::new().spoiled_by("sed -i /^aliases/d headers-manifest.toml; exec \"$0\" \"$@\"")
    };
    let is_chosen = |line: &str| line.starts_with("aliases") || line.starts_with("title");
    assert_reports(&idle_lines(spoiled, MANIFEST, &["list"], is_chosen), &["`aliases = "]);
}
