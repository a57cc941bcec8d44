//! Follows docs/guide/new-release.md through a new release.

use ctk_testkit::sandbox::*;

pub const OLD: &str = "typedef enum { ALPHA_SLOW, ALPHA_FAST } alphaMode;
typedef enum { ALPHA_OK, /** Wait. */ ALPHA_BUSY } alphaStatus;
typedef struct { int a; } alphaPair;
#define ALPHA_KINDS 4
alphaStatus alphaSwap(alphaPair *pair);";

const ADDED: &str = "typedef void *alphaQueue;
typedef enum { ALPHA_READ = 1, ALPHA_WRITE = 2, ALPHA_RUN = 4 } alphaRights;
typedef enum { ALPHA_LEFT, ALPHA_RIGHT, ALPHA_SIDE_COUNT } alphaSide;
alphaStatus alphaCount(int *count);";

const NOTES: &str = r#"format = 1
status.type = "alphaStatus"
counters.ACME_VERSION = "A version."
codes.ALPHA_OK.explanation = "Done."
codes.ALPHA_BUSY.explanation = "Busy."
[summaries]
alphaStart = "Starts."
alphaSwap = "Swaps."
[roles]
"alphaStart(mode: alphaMode) -> c_int" = {}
"alphaSwap(pair: *mut alphaPair) -> alphaStatus" = { pair = "in_out" }
"#;

const FILE: &str = "project/annotations/alpha.toml";

/// It commits 2.0.0, and has nothing left to write.
pub fn project(sandbox: Sandbox) -> Sandbox {
    sandbox.publish("2.0.0", OLD);
    sandbox.write(FILE, NOTES);
    sandbox.edit_manifest("releases", "targets = ['linux-x86_64']\nreleases");
    sandbox.edit_manifest("title = \"Alpha\"", "load.release.number = 'alphaVersion'");
    let said = sandbox.ok("--ctk 2.0.0").stderr;
    assert!(!said.contains("warning"), "{said}");
    sandbox
}

pub fn publish_next(sandbox: &Sandbox) {
    let changed = [("BUSY", "BUSY, ALPHA_LOST"), ("Wait", "Go"), ("a;", "a, b;"), ("S 4", "S 5")];
    let header = changed.iter().fold(OLD.to_owned(), |text, (from, to)| text.replace(from, to));
    sandbox.publish("2.1.0", &format!("{header}\n{ADDED}"));
}

#[test]
fn one_run_lists_what_is_left_to_write_until_it_is_written() {
    let sandbox = project(Sandbox::new());
    publish_next(&sandbox);
    let said = sandbox.ok("--ctk 2.1.0");
    let questions = said.stdout.split("To decide for 2.1.0, in annotations/alpha.toml:\n").nth(1);
    let answers = questions.unwrap().lines().take_while(|line| line.starts_with("  ["));
    let ends = |line: &str| {
        format!("{} {}", &line[3..line.find(']').unwrap()], line.rsplit(": ").next().unwrap())
    };
    assert_eq!(
        Vec::from_iter(answers.map(ends)),
        [
            "counters ALPHA_KINDS, ALPHA_SIDE_COUNT",
            "handles alphaQueue",
            "flags alphaRights",
            "resizable alphaPair",
            "codes ALPHA_BUSY"
        ]
    );

    // What is pasted and not filled in is asked for again.
    let pasted = |after: &str| {
        let lines = said.stderr.lines().skip_while(|line| !line.contains(after)).skip(1);
        lines.take_while(|line| !line.starts_with("warning")).collect::<Vec<_>>().join("\n")
    };
    let role = pasted("no `checked` form yet").replace("undecided", "out");
    let notes = NOTES.replace("[roles]", &format!("{}\n[roles]\n{role}", pasted("no summary yet")));
    sandbox.write(FILE, format!("{notes}{}\n", pasted("no explanation yet")));
    let again = sandbox.ok("--all").says("alphaCount = \"\"").says("[codes.ALPHA_LOST]");
    assert!(!again.stderr.contains("checked") && !again.stdout.contains("To decide"));

    sandbox.edit(FILE, "alphaCount = \"\"", "alphaCount = \"Counts.\"");
    sandbox.edit(FILE, "explanation = \"\"", "explanation = \"Gone.\"");
    sandbox.ok("--all").says("no hint yet for ALPHA_LOST");
    sandbox.edit(FILE, "hint = \"\"", "hint = \"Look.\"");
    assert_eq!(sandbox.ok("--all").stderr, "");
    sandbox.ok("--check");
}
