//! Judges the generated crates by C compilers, the libraries' export tables, and Rust's own lints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ctk_codegen::fetch::Located;
use ctk_codegen::model::{Item, Target, Toolkit};
use ctk_codegen::project::manifest::DocSource;
use ctk_oracle::Subject;
use ctk_oracle::exports::{assert_exported, exported};
use ctk_testkit::annotations::faults;
use ctk_testkit::stages::{PROJECT, annotations, annotations_of, parse_releases, select};
use ctk_testkit::{cargo, output, release, root, scratch, wheels};

use super::{RELEASES, generated, libraries};

fn models(releases: &[&str]) -> Vec<Toolkit> {
    let releases: Vec<_> = releases.iter().copied().map(release).collect();
    parse_releases(&releases, select(&libraries(), &[]), DocSource::Own)
}

/// A folder whose header shows a C compiler the prototypes that only C++ sees. It is g++ that finds
/// them, and that vouches for the C type of each class.
fn cpp_prototypes(located: &Located) -> Option<PathBuf> {
    let headers = &PROJECT.manifest.libraries[&located.library].headers;
    let last = headers.required.last().filter(|_| !headers.cpp_types.is_empty())?;
    let folder = scratch(&format!("libraries/{}-{}", located.library, located.target));
    let listed = headers.first.iter().chain(&headers.required);
    let mut source: String = listed.map(|header| format!("#include <{header}>\n")).collect();
    let mut shown = format!("#include_next <{last}>\n");
    for (class, plain) in &headers.cpp_types {
        let same = ["sizeof", "alignof"].map(|of| format!("{of}({class}) == {of}({plain})"));
        source += &format!("static_assert({}, \"\");\n", same.join(" && "));
        shown += &format!("typedef {plain} {class};\n");
    }
    fs::write(folder.join("probe.cpp"), source).unwrap();
    let gpp = |options: &[&str]| {
        let mut gpp = Command::new("g++");
        gpp.args(located.include_dirs.iter().flat_map(|folder| [Path::new("-I"), folder]));
        output(gpp.args(options).arg(folder.join("probe.cpp")))
    };
    gpp(&["-fsyntax-only"]);

    let annotations = annotations_of(&located.library);
    let status = annotations.status_type().unwrap();
    for statement in gpp(&["-E", "-P"]).split(';').filter(|it| !it.contains(['{', '}'])) {
        let has_class = headers.cpp_types.keys().any(|class| statement.contains(class));
        if has_class && statement.contains(status) {
            shown += &format!("{statement};\n");
        }
    }
    fs::write(folder.join(last), shown).unwrap();
    Some(folder)
}

fn judge(target: Target) {
    let folder = generated("13.3.0");
    let mut subject = Subject::standalone("libraries", &folder, "13.3.0", &libraries(), &[target]);
    let all = &mut subject.releases[0].0.located;
    all.retain(|located| libraries().contains(&&*located.library));
    for located in all {
        let shown = cpp_prototypes(located);
        located.include_dirs.splice(..0, shown);
    }
    let verdict = subject.judge(target);
    verdict.assert_sound();
    let nvshmem = annotations_of("nvshmem");
    let unbound = verdict.bindable.iter().filter(|name| nvshmem.reason_to_skip(name).is_none());
    let variable = Vec::from_iter(unbound.filter(|name| *name != "nvshmem_error"));
    assert_eq!(variable, [""; 0], "skipped without need");
    println!("{target}: {} facts, {} names", verdict.total(), verdict.declared);
}

#[test]
#[ignore = "long: run scripts/library-test"]
fn gcc_agrees_on_linux_x86_64() {
    judge(Target::LinuxX64);
}

#[test]
#[ignore = "long: run scripts/library-test"]
fn gcc_agrees_on_linux_aarch64() {
    judge(Target::LinuxArm64);
}

#[test]
#[ignore = "long: run scripts/library-test"]
fn clang_agrees_on_windows_x86_64() {
    judge(Target::WindowsX64);
}

#[test]
#[ignore = "long: run scripts/library-test"]
fn the_wheels_export_what_is_bound_and_nothing_that_is_skipped() {
    let toolkit = models(&["13.3.0"]).remove(0);
    for target in [Target::LinuxX64, Target::WindowsX64] {
        let apis = libraries().into_iter().map(|library| toolkit.api(library).unwrap());
        let mut found = 0;
        for api in apis.filter(|api| api.targets.contains(target)) {
            let exports = exported(&wheels::library(api.release, &api.library, target).unwrap());
            found += assert_exported(api, target, &exports);
            let notes = annotations_of(&api.library);
            let skipped = exports.iter().filter(|name| notes.reason_to_skip(name).is_some());
            let declared = skipped.filter(|name| api.get(name, target).is_some());
            assert_eq!(Vec::from_iter(declared), [""; 0], "exported, but in [skipped]");
        }
        println!("{target}: {found} symbols");
    }
}

#[test]
#[ignore = "long: run scripts/library-test"]
fn the_annotations_and_the_manual_fit_the_headers() {
    let toolkits = models(&RELEASES);
    let annotations = annotations(&libraries());
    let faults = annotations.iter().flat_map(|(name, notes)| faults(&toolkits, name, notes));
    assert_eq!(Vec::from_iter(faults), [""; 0]);

    let page = fs::read_to_string(root().join("docs/libraries.md")).unwrap();
    for library in libraries() {
        let count = |toolkit: &Toolkit| {
            let items = toolkit.api(library).unwrap().on(Target::LinuxX64);
            format!(" {} |", items.filter(|(_, item)| matches!(item, Item::Function(_))).count())
        };
        let row = format!("| `{library}` |{}", toolkits.iter().map(count).collect::<String>());
        assert!(page.contains(&row), "docs/libraries.md lacks {row}");
    }
}

#[test]
#[ignore = "long: run scripts/library-test"]
fn rustc_clippy_and_rustdoc_have_no_warning() {
    for release in RELEASES {
        // In place, Cargo would take the crate for a member of this workspace, and add a lock to it.
        let copy = tempfile::tempdir().unwrap();
        output(Command::new("cp").arg("-RT").arg(generated(release)).arg(copy.path()));
        for arguments in [&["clippy", "--", "-Dwarnings"][..], &["doc", "--no-deps"]] {
            let mut cargo = cargo(copy.path(), &scratch("libraries-target"));
            output(cargo.args(arguments).env("RUSTDOCFLAGS", "-Dwarnings"));
        }
    }
}
