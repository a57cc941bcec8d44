//! Follows docs/cli.md through a new release: by hand, and as its scheduled job.

use std::process::Command;

use ctk_testkit::sandbox::*;
use ctk_testkit::{assert_has, codegen, exits, output, root};

const OLD: &str = "typedef enum { ALPHA_SLOW, ALPHA_FAST } alphaMode;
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
fn project(sandbox: Sandbox) -> Sandbox {
    sandbox.publish("2.0.0", OLD);
    sandbox.write(FILE, NOTES);
    sandbox.edit_manifest("releases", "targets = ['linux-x86_64']\nreleases");
    sandbox.edit_manifest("title = \"Alpha\"", "load.release.number = 'alphaVersion'");
    let said = sandbox.ok("--ctk 2.0.0").stderr;
    assert!(!said.contains("warning"), "{said}");
    sandbox
}

fn publish_next(sandbox: &Sandbox) {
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

/// The commands of the job's last step. Those before it only install.
fn scheduled_commands() -> String {
    let page = std::fs::read_to_string(root().join("docs/cli.md")).unwrap();
    let job = page.split("```").find(|block| block.contains("schedule:")).unwrap();
    let script = job.split_once("run: |\n").unwrap().1;
    script.lines().map(|line| format!("{}\n", line.trim_start())).collect()
}

#[test]
fn the_scheduled_job_opens_one_pull_request_with_the_notes() {
    let sandbox = project(Sandbox::with_real_pip());
    sandbox.write("job.sh", scheduled_commands());
    sandbox.script(
        "bin/gh",
        "#!/bin/sh\necho \"$*\" >> ../requests\nwhile [ \"$1\" != --body-file ]; do shift; done\n\
         cat \"$2\" >> ../requests\n",
    );
    std::os::unix::fs::symlink(codegen().get_program(), sandbox.path("bin/codegen")).unwrap();
    let shell = |script: &str| {
        let mut bash = Command::new("bash");
        for (name, value) in sandbox.command("").get_envs() {
            _ = match value {
                Some(value) => bash.env(name, value),
                None => bash.env_remove(name),
            };
        }
        bash.env("GIT_CONFIG_GLOBAL", "/dev/null").env("RUNNER_TEMP", sandbox.path(""));
        bash.current_dir(sandbox.path("project")).args(["-ec", script]);
        bash
    };
    output(&mut shell(
        "git init -q --bare ../origin; git init -qb main; git remote add origin ../origin; git add .
         git -c user.name=test -c user.email=test@example.invalid commit -qm Start",
    ));
    let job = |status| exits(status, &mut shell("git switch -q main; bash -e ../job.sh"));

    // A patch is for a person to take.
    sandbox.publish("2.0.1", OLD);
    job(0);
    assert!(!sandbox.path("requests").exists());

    publish_next(&sandbox);
    job(0);
    let request = sandbox.read("requests");
    assert_has(
        &request,
        &["pr create", "2.1.0", "ALPHA_LOST", "alphaCount", "Version bump: minor"],
    );
    output(&mut shell("git clone -qb cuda-2.1.0 ../origin ../clone; cd ../clone; codegen --check"));
    assert!(sandbox.read("clone/headers-manifest.toml").contains("2.1.0"));
    job(0);
    assert_eq!(sandbox.read("requests"), request);

    sandbox.remove("index");
    job(1).says("pip finds no version");
}
