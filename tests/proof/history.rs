//! Proves what rests on the history's wheels, which CI does not download.

use std::process::Command;

use ctk_oracle::{Callers, Subject};
use ctk_testkit::package::standalone_crate;
use ctk_testkit::stages::{PROJECT, committed, select};
use ctk_testkit::{host, output, root, scratch};

use crate::fake::{assert_nothing_is_newly_refused, subject};
use crate::older::run;

#[test]
#[ignore = "long: run scripts/library-test"]
fn every_release_serves_every_module_by_the_rule() {
    let (releases, history) = (&PROJECT.manifest.releases, &PROJECT.manifest.history);
    let modules = subject("all-calls", releases, &[]);
    let callers = Callers::new(&modules);
    let tally = callers.meet(&[&subject("history", history, &[])]);
    assert!(tally.assert_sound().fell_back.contains("nvJitLinkCreate -> __nvJitLinkCreate_12_1"));
    println!("{:?}", tally.refused);
    assert_nothing_is_newly_refused(&callers, &[&history[..], releases].concat());

    let first = first_release();
    let (reached, lost) = callers.compare_with(&Callers::new(&first));
    println!("{reached} calls reached a library in the first release");
    assert!(reached > 100_000 && lost.is_empty(), "{lost:?}");
}

/// The crate as it was first released, from this repository's history.
fn first_release() -> Subject {
    let (folder, mut subject) =
        (scratch("first-release"), subject("first-calls", &PROJECT.manifest.releases, &[]));
    let archive = folder.join("crate.tar");
    let mut git = Command::new("git");
    git.current_dir(root()).args(["archive", "fe72359", "generated/ctk-bindings", "--output"]);
    output(git.arg(&archive));
    output(Command::new("tar").current_dir(&folder).arg("-xf").arg(archive));
    subject.folder = folder.join("generated/ctk-bindings");
    subject
}

#[test]
#[ignore = "long: run scripts/library-test"]
fn nvjitlink_links_without_the_plain_names() {
    for of in ["12.0.1", "12.1.1", "12.2.2"] {
        assert_eq!(run("nvjitlink", of), "None ELF true\n", "{of}");
    }
}

/// A snapshot has no module, so it is held against the model of a crate that gcc has judged.
#[test]
#[ignore = "long: run scripts/library-test"]
fn gcc_agrees_with_each_snapshot() {
    for release in &PROJECT.manifest.history {
        let (name, text) =
            (format!("history-{}", release.minor_release().module()), release.to_string());
        let folder = standalone_crate(&name, &["--ctk", &text, "--target", host().triple()]);
        let subject = Subject::standalone(&name, &folder, &text, &[], &[host()]);
        let verdict = subject.judge(host());
        println!("{release}: {} facts", verdict.assert_sound().total());
        let stored = committed(*release, &select(&[], &[]).library_names());
        let parsed = &subject.releases[0].1;
        assert_eq!(parsed.apis.len(), stored.apis.len());
        for (parsed, stored) in parsed.apis.iter().zip(&stored.apis) {
            assert!(parsed.on(host()).eq(stored.on(host())), "{release} {}", stored.library);
        }
    }
}
