//! Builds and packages crates of a user's own, under their own names.

use std::fs;
use std::path::Path;
use std::process::Command;

use ctk_testkit::{c, cargo, codegen_in, output, root, scratch, write};

const MANIFEST: &str = r#"format = 1
releases = ["13.3.0"]
default_libraries = ["own"]
components.own.folder = "include"

[libraries.own]
components = ["own"]
headers.required = ["own.h"]
load.linux.13 = ["libown.so"]

[crate]
name = "first-sys"
version = "1.2.3"
description = "A test's crate"
repository = "https://example.com/first"
"#;

const PROGRAM: &str = r#"
fn main() {
    let first = unsafe { first_sys::v13_3::own::ownNext() }.unwrap();
    let second = unsafe { second::v13_3::own::ownNext() }.unwrap();
    print!("{first} {second}");
}"#;

/// A project whose crate is `first-sys`, with the standalone crate `second` beside it.
fn project(name: &str) -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix(name).tempdir().unwrap();
    let path = |file: &str| folder.path().join(file);
    write(&path("headers-manifest.toml"), MANIFEST);
    write(&path("include/own.h"), "int ownNext(void);\n");
    write(&path("own.c"), "int ownNext(void) { static int count; return ++count; }\n");
    output(&mut c::shared_library("gcc", &path("own.c"), &path("libown.so")));
    for arguments in ["--all --offline", "--all --offline --out second --name second"] {
        output(&mut codegen_in(folder.path(), arguments));
    }
    folder
}

/// With the versions that this repository has locked, so that nothing is downloaded.
fn cargo_in(project: &Path, package: &str, arguments: &str) -> Command {
    let folder = project.join(package);
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = cargo(&folder, &scratch("packages-target"));
    cargo.args(arguments.split(' ')).env("LD_LIBRARY_PATH", project);
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    cargo
}

#[test]
fn two_crates_share_one_program_and_one_library() {
    let project = project("two");
    write(&project.path().join("user/src/main.rs"), PROGRAM);
    write(
        &project.path().join("user/Cargo.toml"),
        "[package]\nname = 'two-crates'\nedition = '2024'\n[dependencies]\nsecond.path = '../second'\n\
         first-sys = { path = '../generated/ctk-bindings', features = ['v13_3', 'own'] }\n",
    );
    assert_eq!(output(&mut cargo_in(project.path(), "user", "run")), "1 2");
}

#[test]
#[ignore = "needs the network: asks the crate registry"]
fn the_crate_can_be_published_with_the_users_files() {
    let project = project("published");
    let own = |file: &str| project.path().join("generated/ctk-bindings").join(file);
    let call = "assert_eq!(unsafe { first_sys::v13_3::own::ownNext() }.unwrap(), 1)";
    write(&own("CHANGELOG.md"), "# 1.2.3\n");
    write(&own("tests/smoke.rs"), format!("#[test] fn smoke() {{ {call} }}"));
    write(&own("examples/next.rs"), format!("fn main() {{ {call} }}"));
    output(&mut codegen_in(project.path(), "--check --offline"));

    let cargo =
        |arguments| output(&mut cargo_in(project.path(), "generated/ctk-bindings", arguments));
    assert!(cargo("test --all-features").contains("test smoke ... ok"));
    let files = cargo("package --list");
    ctk_testkit::assert_has(&files, &["CHANGELOG.md", "README.md", "next.rs", "smoke.rs"]);
    cargo("publish --dry-run");
}
