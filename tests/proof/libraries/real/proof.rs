//! Judges the generated crates by C compilers, the libraries' export tables, and Rust's own lints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ctk_codegen::fetch::Located;
use ctk_codegen::model::{Release, Target};
use ctk_testkit::oracle::exports::{assert_exported, exported};
use ctk_testkit::oracle::{Callers, Subject};
use ctk_testkit::package::Package;
use ctk_testkit::stages::{PROJECT, annotations_of, committed};
use ctk_testkit::{
    cargo, codegen_in, committed_crate, host, output, release, root, scratch, wheels,
};

use super::{generated, libraries};

/// A folder whose header shows a C compiler the prototypes that only C++ sees. It is g++ that finds
/// them, and that vouches for the C type of each class.
fn cpp_prototypes(release: Release, located: &Located) -> Option<PathBuf> {
    let headers = &PROJECT.manifest.libraries[&located.library].headers;
    let last = headers.required.last().filter(|_| !headers.cpp_types.is_empty())?;
    let folder = scratch(&format!("libraries/{}-{release}-{}", located.library, located.target));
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

/// `on` are the targets to fetch headers for, and none means all.
fn subject(
    name: &str,
    releases: &[Release],
    libraries: &[&str],
    on: &[Target],
    target: Target,
) -> Subject {
    let mut subject = Subject::committed(name, releases, libraries, on);
    for (set, _) in &mut subject.releases {
        set.located.retain(|it| it.target == target && libraries.contains(&&*it.library));
        for located in &mut set.located {
            let shown = cpp_prototypes(set.release, located);
            located.include_dirs.splice(..0, shown);
        }
    }
    subject
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn the_math_libraries_follow_the_loaders_rule() {
    let math = PROJECT.manifest.history_libraries.iter().map(String::as_str);
    // Some load these two first.
    let math = Vec::from_iter(math.chain(["nvjitlink", "nvrtc"]));
    let modules = subject("math", &PROJECT.manifest.releases, &math, &[host()], host());
    let history = subject("math-history", &PROJECT.manifest.history, &math, &[host()], host());
    let tally = Callers::new(&modules).meet(&[&history]);
    println!("{:?} {:?}", tally.fell_back, tally.refused);
    assert!(tally.assert_sound().own > 90_000);
}

fn judge(target: Target) {
    let all = subject("libraries", &PROJECT.manifest.releases, &libraries(), &[], target);
    let verdict = all.judge(target);
    verdict.assert_sound();
    // `LIBRARY.variable` reaches those that the library exports.
    let variables = ["nvshmem_error", "CUTENSOR_COMPUTE_DESC_"];
    let nvshmem = annotations_of("nvshmem");
    let unbound = verdict.bindable.iter().filter(|name| {
        nvshmem.reason_to_skip(name).is_none() && !variables.iter().any(|it| name.starts_with(it))
    });
    assert_eq!(Vec::from_iter(unbound), [""; 0], "skipped without need");
    println!("{target}: {} facts, {} names", verdict.total(), verdict.declared);
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn gcc_agrees_on_linux_x86_64() {
    judge(Target::LinuxX64);
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn gcc_agrees_on_linux_aarch64() {
    judge(Target::LinuxArm64);
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn clang_agrees_on_windows_x86_64() {
    judge(Target::WindowsX64);
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn clang_agrees_on_windows_aarch64() {
    judge(Target::WindowsArm64);
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn the_committed_snapshots_are_what_the_wheels_give() {
    output(&mut codegen_in(root(), "--refresh --check"));
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn the_wheels_export_what_is_bound_and_nothing_that_is_skipped() {
    let toolkit = committed(release("13.3.0"), &libraries());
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
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn each_library_compiles_alone() {
    let newest = PROJECT.manifest.releases.last().unwrap().minor_release().module();
    for library in libraries() {
        let options = format!("default-features = false, features = {:?}", [library, &newest]);
        let package = Package::with(&format!("only-{library}"), &committed_crate(), &options);
        let program =
            format!("fn main() {{ let _ = &ctk_bindings::{newest}::{library}::LIBRARY; }}");
        let diagnostics = package.program("main", &program).check(host().triple());
        assert!(diagnostics.is_empty(), "{library}: {diagnostics:#?}");
    }
}

/// A standalone crate has the headers' comments, which the committed one lacks.
#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn clippy_and_rustdoc_have_no_warning_with_the_headers_text() {
    for release in ["12.9.1", "13.5.1"] {
        // In place, Cargo would take the crate for a member of this workspace, and add a lock to it.
        let copy = tempfile::tempdir().unwrap();
        output(Command::new("cp").arg("-RT").arg(generated(release)).arg(copy.path()));
        for arguments in [&["clippy", "--", "-Dwarnings"][..], &["doc", "--no-deps"]] {
            let mut cargo = cargo(copy.path(), &scratch("libraries-target"));
            output(cargo.args(arguments).env("RUSTDOCFLAGS", "-Dwarnings"));
        }
    }
}
