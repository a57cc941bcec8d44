//! Proves what rests on the history's wheels, which CI does not download.

use ctk_testkit::host;
use ctk_testkit::oracle::{Callers, Subject};
use ctk_testkit::package::standalone_crate;
use ctk_testkit::stages::{PROJECT, committed, select};

use crate::fake::{assert_nothing_is_newly_refused, subject};
use crate::older::run;

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn every_release_serves_every_module_by_the_rule() {
    let (releases, history) = (&PROJECT.manifest.releases, &PROJECT.manifest.history);
    let modules = subject("all-calls", releases, &[]);
    let callers = Callers::new(&modules);
    let tally = callers.meet(&[&subject("history", history, &[])]);
    assert!(tally.assert_sound().fell_back.contains("nvJitLinkCreate -> __nvJitLinkCreate_12_1"));
    println!("{:?}", tally.refused);
    assert_nothing_is_newly_refused(&callers, &[&history[..], releases].concat());
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn nvjitlink_links_without_the_plain_names() {
    for of in ["12.0.1", "12.1.1", "12.2.2"] {
        assert_eq!(run("nvjitlink", of), "None ELF true\n", "{of}");
    }
}

/// A snapshot has no module, so it is held against the model of a crate that gcc has judged.
#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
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
