//! Runs the cases that use several devices against `fake_driver.c`, so these tests need no GPU.

#![cfg(target_os = "linux")]

use std::fs;

use ctk_testkit::{c, root};

use crate::common::{Outcome, child, output};

struct Fake {
    devices: u8,
    peer_access: bool,
    loses_peer_copy: bool,
}

const TWO: Fake = Fake { devices: 2, peer_access: true, loses_peer_copy: false };

struct Run {
    passed: bool,
    printed: String,
    log: String,
}

impl Fake {
    fn run(&self, case: &str) -> Outcome<Run> {
        let folder = tempfile::tempdir()?;
        let (library, log) = (folder.path().join("libcuda.so.1"), folder.path().join("log"));
        ctk_testkit::output(
            c::shared_library("cc", &root().join("tests/core/gpu/fake_driver.c"), &library)
                .args(["-Wall", "-Werror", "-lm"])
                .arg(format!("-DDEVICES={}", self.devices))
                .arg(format!("-DPEER_ACCESS={}", u8::from(self.peer_access)))
                .arg(format!("-DLOSE_PEER_COPY={}", u8::from(self.loses_peer_copy))),
        );
        fs::write(&log, "")?;
        let mut command = child(&format!("::devices::{case}"));
        // Of the variables that name the driver, this one wins, for every release.
        let (passed, printed) =
            output(command.env("CTK_DRIVER_13_PATH", library).env("FAKE_LOG", &log))?;
        Ok(Run { passed, printed, log: fs::read_to_string(log)? })
    }

    /// Expects the same log once for each committed release, so one without a module in `main.rs`
    /// fails here.
    fn expect(&self, case: &str, log: &[&str]) -> Outcome {
        let run = self.run(case)?;
        assert!(run.passed, "{}", run.printed);
        assert_eq!(run.log.lines().collect::<Vec<_>>(), log.repeat(releases()?));
        Ok(())
    }

    fn expect_failure(&self, case: &str, words: &str) -> Outcome {
        let Run { passed, printed, .. } = self.run(case)?;
        assert!(!passed && printed.matches(words).count() == releases()?, "{printed}");
        Ok(())
    }
}

fn releases() -> Outcome<usize> {
    let entries = fs::read_dir(root().join("generated/ctk-bindings/src"))?;
    Ok(entries.flatten().filter(|it| it.file_name().as_encoded_bytes().starts_with(b"v")).count())
}

#[test]
fn every_release_launches_on_every_device() -> Outcome {
    Fake { devices: 3, ..TWO }.expect("each_runs", &["launch 0", "launch 1", "launch 2"])
}

#[test]
fn a_result_crosses_between_peers_both_ways() -> Outcome {
    let there = ["launch 0", "enable access 1 to 0", "copy 0 to 1", "disable access 1 to 0"];
    let back = ["launch 1", "enable access 0 to 1", "copy 1 to 0", "disable access 0 to 1"];
    TWO.expect("peer_copy", &[&there[..], &["launch 1"], &back, &["launch 0"]].concat())
}

#[test]
fn a_result_crosses_without_peer_access() -> Outcome {
    let log = ["launch 0", "copy 0 to 1", "launch 1", "launch 1", "copy 1 to 0", "launch 0"];
    Fake { peer_access: false, ..TWO }.expect("peer_copy", &log)
}

#[test]
fn a_lost_peer_copy_is_noticed() -> Outcome {
    Fake { loses_peer_copy: true, ..TWO }.expect_failure("peer_copy", "elements differ")
}

#[test]
fn the_peer_copy_does_not_pass_on_one_device() -> Outcome {
    Fake { devices: 1, ..TWO }.expect_failure("peer_copy", "cannot run: needs two devices")
}
