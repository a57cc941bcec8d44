//! Runs the GitHub Actions jobs of docs/guide/new-release.md, step by step.

use std::process::Command;

use ctk_testkit::sandbox::*;
use ctk_testkit::{assert_has, codegen, codegen_in, exits, output, root};

use crate::upgrade::{OLD, project, publish_next};

const COMMIT: &str =
    "git add --all; git -c user.name=test -c user.email=test@example.invalid commit -qm Work";

/// Writes `job.sh`, with the job's variables and each `run` step, and commits the project.
///
/// The programs that install things are stubs. The one for Cargo refuses an empty argument.
fn install_job(sandbox: &Sandbox, trigger: &str) {
    let page = std::fs::read_to_string(root().join("docs/guide/new-release.md")).unwrap();
    let job = page.split("```").find(|block| block.contains(trigger)).unwrap();
    // A pull request from a fork gets neither.
    assert!(!job.contains("vars.") && !job.contains("secrets."), "{job}");
    let job =
        job.replace("${{ github.workspace }}", "$PWD").replace("${{ github.token }}", "token");

    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut lines, mut script) = (job.lines().peekable(), String::new());
    while let Some(line) = lines.next() {
        let is_nested = |next: &&str| indent(next) > indent(line);
        if line.trim() == "env:" {
            while let Some(variable) = lines.next_if(is_nested) {
                let (name, value) = variable.trim().split_once(": ").unwrap();
                script += &format!("export {name}={value}\n");
            }
        } else if let Some(step) = line.trim().strip_prefix("- run: ") {
            let block = Vec::from_iter(std::iter::from_fn(|| lines.next_if(is_nested)));
            let commands = if step == "|" { block.join("\n") } else { step.to_owned() };
            script += &format!("(\n{commands}\n)\n");
        }
    }
    sandbox.write("job.sh", script);
    sandbox.script("bin/sudo", "#!/bin/sh\n");
    sandbox.script("bin/cargo", "#!/bin/sh\nfor word; do [ -n \"$word\" ] || exit 9; done\n");
    std::os::unix::fs::symlink(codegen().get_program(), sandbox.path("bin/codegen")).unwrap();
    let start = "git init -q --bare ../origin; git init -qb main; git remote add origin ../origin";
    output(&mut shell(sandbox, &format!("{start}; {COMMIT}")));
}

fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let mut bash = Command::new("bash");
    for (name, value) in sandbox.command("").get_envs() {
        _ = match value {
            Some(value) => bash.env(name, value),
            None => bash.env_remove(name),
        };
    }
    bash.env("GIT_CONFIG_GLOBAL", "/dev/null").env("RUNNER_TEMP", sandbox.path(""));
    bash.env("GITHUB_STEP_SUMMARY", sandbox.path("summary.md"));
    bash.current_dir(sandbox.path("project")).args(["-ec", script]);
    bash
}

#[test]
fn the_pull_request_job_passes_from_the_first_release_on() {
    let sandbox = project(Sandbox::new());
    install_job(&sandbox, "on: pull_request");
    let job = |status| {
        let checkout = "rm -rf ../clone; git clone -q . ../clone; cd ../clone; bash -e ../job.sh";
        exits(status, &mut shell(&sandbox, checkout))
    };
    job(0).prints("is up to date");

    publish_next(&sandbox);
    output(&mut shell(&sandbox, &format!("codegen --ctk 2.1.0; {COMMIT}")));
    job(0);
    assert_has(&sandbox.read("summary.md"), &["2.0.0", "2.1.0", "ALPHA_LOST"]);

    sandbox.edit("project/annotations/alpha.toml", "Starts.", "Begins.");
    output(&mut shell(&sandbox, COMMIT));
    job(1).prints("stale");
}

#[test]
#[ignore = "needs the network"]
fn the_pull_request_job_passes_in_a_project_that_init_made() {
    let sandbox = Sandbox::with_real_pip();
    sandbox.remove("project/headers-manifest.toml");
    output(&mut codegen_in(&sandbox.path("project"), "init --lib nvrtc"));
    install_job(&sandbox, "on: pull_request");
    let mut job = shell(&sandbox, "bash -e ../job.sh");
    // The wheels are NVIDIA's, so pip keeps the settings of this machine.
    job.env_remove("PIP_NO_INDEX").env_remove("PIP_FIND_LINKS").env_remove("PIP_CONFIG_FILE");
    job.envs(std::env::vars().filter(|(name, _)| name.starts_with("PIP_")));
    exits(0, &mut job).prints("is up to date");
}

#[test]
fn the_scheduled_job_opens_one_pull_request_with_the_notes() {
    let sandbox = project(Sandbox::with_real_pip());
    sandbox.script(
        "bin/gh",
        "#!/bin/sh\necho \"$*\" >> ../requests\nwhile [ \"$1\" != --body-file ]; do shift; done\n\
         cat \"$2\" >> ../requests\n",
    );
    install_job(&sandbox, "schedule:");
    let job = |status| exits(status, &mut shell(&sandbox, "git switch -q main; bash -e ../job.sh"));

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
    output(&mut shell(
        &sandbox,
        "git clone -qb cuda-2.1.0 ../origin ../clone; cd ../clone; codegen --check",
    ));
    assert!(sandbox.read("clone/headers-manifest.toml").contains("2.1.0"));
    job(0);
    assert_eq!(sandbox.read("requests"), request);

    sandbox.remove("index");
    job(1).says("pip finds no version");
}
