//! Times the committed source against the last release.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use ctk_testkit::{cargo, output, scratch};
use tempfile::TempDir;

use crate::building::{NOTHING, bindings, builder, from_git};
use crate::measure::{Cost, attempt, paired, run};
use crate::{ONE_TARGET, ROOT, codegen, command};

const RELEASE: &str = "63f23b1";
const BOTH: [&str; 2] = ["HEAD", RELEASE];

fn report(([now, then], ratio): ([Cost; 2], f64)) {
    println!("  now {now}; at {RELEASE} {then}; {ratio:.2} of the time");
}

fn report_once(now: Cost, then: Cost) {
    report(([now, then], now.seconds / then.seconds));
}

/// A temporary folder with the clone in it, the clone's path, and what cloning cost.
fn clone(commit: &str) -> (TempDir, PathBuf, Cost) {
    let folder = tempfile::tempdir().unwrap();
    let clone = folder.path().join("clone");
    let cost = run([
        command("git", folder.path(), &format!("clone --no-checkout {ROOT} clone")),
        command("git", &clone, &format!("checkout {commit}")),
    ]);
    (folder, clone, cost)
}

/// The work of the benchmark `generate`.
pub fn generating() {
    let ((_folder, clone, _), target) = (clone(RELEASE), scratch("last-release"));
    output(cargo(&clone, &target).args(["build", "--release", "--locked", "--bin", "codegen"]));
    let released = || {
        let folder = tempfile::tempdir().unwrap();
        // It has no `--text`, and always writes the headers' comments.
        let arguments = ONE_TARGET.replace("--text header", "");
        run([command(target.join("release/codegen"), folder.path(), &arguments)])
    };
    report(paired(101, [&|| codegen(ONE_TARGET, &[]), &released]));
}

/// A clean build of the default libraries.
pub fn building() {
    let [now, then] = BOTH.map(|commit| builder(&bindings(&from_git(commit), ""), NOTHING));
    report(paired(21, [&now, &then]));
}

/// From a clone to the end of the README's first command. Nothing is cached but the crates' sources.
pub fn first_run() {
    let [(now, wheels), (then, wheels_then)] = BOTH.map(|commit| {
        let (folder, clone, cloning) = clone(commit);
        let cache = folder.path().join("cache");
        let mut script = command(clone.join("scripts/codegen"), &clone, "--ctk 13.3.0");
        script.env("CTK_CODEGEN_CACHE", &cache).env("PIP_NO_CACHE_DIR", "1");
        let cost = run([script]);
        let entries = fs::read_dir(cache.join("v1/headers")).unwrap();
        let wheels: BTreeSet<OsString> = entries.map(|entry| entry.unwrap().file_name()).collect();
        (Cost { seconds: cloning.seconds + cost.seconds, ..cost }, wheels)
    });
    report_once(now, then);
    let new = wheels.difference(&wheels_then).count();
    println!("  {} wheels against {}, of which {new} are new", wheels.len(), wheels_then.len());
}

/// `scripts/test` in a fresh clone, with the headers cached. One test of the last release fails
/// before libclang 22. The script still runs the others, so that is reported beside the times.
pub fn testing() {
    let [(now, outcome), (then, outcome_then)] = BOTH.map(|commit| {
        let (_folder, clone, _) = clone(commit);
        let mut script = command(clone.join("scripts/test"), &clone, "");
        // `scripts/bench` chose a libclang for bindgen's sake.
        script.env_remove("LIBCLANG_PATH");
        attempt(script)
    });
    report_once(now, then);
    if let Err(failure) = outcome_then {
        println!("  at {RELEASE}, {failure}");
    }
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
