//! Checks generated crates against their pinned paths, signatures and features.

use std::collections::BTreeMap;
use std::path::Path;

use ctk_testkit::package::{Package, standalone_crate};
use ctk_testkit::{committed_crate, host};
use released::TARGETS;
use released::features::{self, Features};
use released::pins::{self, Fact};
use released::program::Program;

use crate::{assert_kept, here};

/// The releases for which `pins/on-request` holds what `--lib` gives, with their modules.
const ON_REQUEST: [(&str, &str); 2] = [("12.9.1", "v12_9"), ("13.3.0", "v13_3")];

/// Has rustc check the facts, and names those that do not hold.
pub fn broken(package: &Package, facts: &[Fact], target: &str) -> Vec<String> {
    assert!(!facts.is_empty());
    let program = Program::new(facts);
    let mut reports = BTreeMap::new();
    let diagnostics = package.program("facts", &program.source()).check(target);
    for diagnostic in diagnostics.into_iter().filter(|it| !it.message.starts_with("warning")) {
        let fact = (diagnostic.program == "facts").then(|| program.fact_on(diagnostic.line));
        let reason = diagnostic.message.lines().next().unwrap_or_default().to_owned();
        match fact.flatten() {
            Some(fact) => reports.insert(format!("{}: `{}`", fact.place(), fact.line), reason),
            None => reports.insert(diagnostic.message, String::new()),
        };
    }
    reports.into_iter().map(|(what, reason)| format!("{what} on {target}\n    {reason}")).collect()
}

pub fn pinned_features(folder: &str) -> Features {
    features::read(&here(folder).join("features.toml"))
}

fn on_request_libraries() -> Vec<String> {
    let names = pinned_features("pins/on-request").into_keys();
    names.filter(|name| here(&format!("pins/on-request/{name}.txt")).exists()).collect()
}

/// The facts about those of the libraries on request that the crate has, in the releases that it has.
fn on_request_facts(present: &Features, target: &str) -> Vec<Fact> {
    let mut absent = on_request_libraries();
    absent.retain(|library| !present.contains_key(library));
    let mut facts = pins::read(&here("pins/on-request"), target);
    facts.retain(|fact| {
        present.contains_key(&fact.release) && !absent.iter().any(|library| fact.names(library))
    });
    facts
}

fn check_default_libraries(target: &str) {
    let package = Package::new(&format!("released-{target}"), &committed_crate());
    assert_kept(&broken(&package, &pins::read(&here("pins/crate"), target), target));
}

/// The majors share nothing, so they are checked side by side.
fn check_extra_libraries(major: u16, target: &str) {
    let mut present = features::read(&committed_crate().join("Cargo.toml"));
    let is_release = |name: &String| name.starts_with('v');
    present.retain(|name, _| !is_release(name) || name.starts_with(&format!("v{major}_")));
    let releases = present.keys().filter(|name| is_release(name)).cloned();
    let features = Vec::from_iter(releases.chain(on_request_libraries()));
    let package = Package::with(
        &format!("released-extras-{major}-{target}"),
        &committed_crate(),
        &format!("default-features = false, features = {features:?}"),
    );
    assert_kept(&broken(&package, &on_request_facts(&present, target), target));
}

#[test]
fn the_crate_keeps_its_api() {
    check_default_libraries(host().triple());
}

#[test]
fn the_extra_libraries_keep_their_api_of_cuda_12() {
    check_extra_libraries(12, host().triple());
}

#[test]
fn the_extra_libraries_keep_their_api_of_cuda_13() {
    check_extra_libraries(13, host().triple());
}

#[test]
#[ignore = "slow: other targets, through scripts/with-cross-tools"]
fn the_crate_keeps_its_api_on_the_other_targets() {
    for target in TARGETS.into_iter().filter(|target| *target != host().triple()) {
        check_default_libraries(target);
        check_extra_libraries(12, target);
        check_extra_libraries(13, target);
    }
}

#[test]
fn the_crate_keeps_its_features() {
    let present = features::read(&committed_crate().join("Cargo.toml"));
    let mut pinned = pinned_features("pins/on-request");
    pinned.retain(|name, _| present.contains_key(name));
    pinned.extend(pinned_features("pins/crate"));
    assert_kept(&features::broken(&pinned, &present));
}

/// Checks what `--lib` gives, with the crate's default features.
fn check_generated(release: &str, module: &str, libraries: &[String], targets: &[&str]) {
    let name = format!("released-{module}-{}", if let [one] = libraries { one } else { "all" });
    let folder = standalone_crate(&name, &["--ctk", release, "--lib", &libraries.join(",")]);
    let present = features::read(&folder.join("Cargo.toml"));

    let mut pinned = pinned_features("pins/on-request");
    let mut wanted: Vec<_> = libraries.iter().flat_map(|it| pinned[it].clone()).collect();
    wanted.extend(libraries.iter().cloned().chain([module.to_owned()]));
    // The two come in one wheel, and the first loads the second.
    if wanted.contains(&"cublas".into()) {
        wanted.push("cublaslt".into());
    }
    pinned.retain(|name, _| wanted.contains(name));
    pinned.insert("default".into(), wanted);
    assert_kept(&features::broken(&pinned, &present));

    for target in targets {
        let package = Package::with(&name, &folder, "default-features = true");
        assert_kept(&broken(&package, &on_request_facts(&present, target), target));
    }
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn libraries_on_request_keep_their_api() {
    let libraries = on_request_libraries();
    for (release, module) in ON_REQUEST {
        check_generated(release, module, &libraries, &TARGETS);
        for library in libraries.chunks(1) {
            check_generated(release, module, library, &[host().triple()]);
        }
    }
}

/// Checks the crate of the format 1 project, as it is generated in `folder`.
pub fn broken_in_fixture(name: &str, folder: &Path) -> Vec<String> {
    let target = host().triple();
    let present = features::read(&folder.join("Cargo.toml"));
    let facts = pins::read(&here("pins/fixture"), target);
    let mut reports = features::broken(&pinned_features("pins/fixture"), &present);
    reports.extend(broken(&Package::new(name, folder), &facts, target));
    reports
}
