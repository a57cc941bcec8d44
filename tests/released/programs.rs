//! The programs in `pins/programs` still compile: two use all of `ctk-core`, and two the launcher
//! files that a release wrote, both as they were stored and after they are generated again.

use std::fs;

use ctk_testkit::package::Package;
use ctk_testkit::{codegen_in, committed_crate, exits, host, root, tree, write};

use crate::{assert_kept, assert_reports, here};

fn program(name: &str) -> String {
    fs::read_to_string(here("pins/programs").join(name)).unwrap()
}

fn errors(package: &Package) -> Vec<String> {
    Vec::from_iter(package.check(host().triple()).into_iter().map(|error| error.message))
}

/// Each fixture of launchers, with its files.
const LAUNCHERS: [(&str, &[&str]); 2] = [
    ("launchers", &["core_source", "core_arch", "cudarc_module", "cudarc_arch", "core_host_code"]),
    ("launchers-2", &["core_source", "core_arch", "cudarc_module", "host_functions"]),
];

fn with_stored_launchers(package: Package, fixture: &str) -> Package {
    for (path, text) in tree(&here("fixtures").join(fixture)) {
        write(&package.folder().join(path), text);
    }
    package.program("launchers", &program(&format!("{fixture}.rs")));
    package
}

#[test]
fn core_keeps_its_api() {
    let package = Package::prebuilt("released-core");
    assert_kept(&errors(package.program("core", &program("core.rs"))));
}

#[test]
#[ignore = "slow: checks the math libraries' bindings again"]
fn the_safe_library_calls_keep_their_api() {
    let dependencies = format!(
        "ctk-core = {{ path = {:?}, features = ['half', 'cublas', 'curand', 'nvtx'] }}\n\
         ctk-bindings = {{ path = {:?}, default-features = false }}",
        root().join("core"),
        committed_crate()
    );
    let package = Package::depending_on("released-libraries", &dependencies);
    assert_kept(&errors(package.program("libraries", &program("libraries.rs"))));
}

#[test]
fn a_changed_signature_of_core_is_reported() {
    let package = Package::prebuilt("released-spoiled-core");
    let spoiled = program("core.rs").replace("let _: String = gpu.name", "let _: u8 = gpu.name");
    assert_reports(&errors(package.program("core", &spoiled)), &["gpu.name()"]);
}

#[test]
fn stored_launchers_keep_compiling() {
    for (fixture, _) in LAUNCHERS {
        let package = Package::prebuilt(&format!("released-{fixture}"));
        assert_kept(&errors(&with_stored_launchers(package, fixture)));
    }
}

#[test]
#[ignore = "needs the network: downloads NVRTC and nvcc"]
fn stored_launchers_are_generated_again_from_their_first_line() {
    for (fixture, files) in LAUNCHERS {
        let package = Package::for_launchers(&format!("released-new-{fixture}"));
        let package = with_stored_launchers(package, fixture);
        assert_kept(&errors(&package));
        generate_again(&package, files);
    }
}

fn generate_again(package: &Package, files: &[&str]) {
    let folder = package.folder();
    for &name in files {
        let path = folder.join(format!("{name}.rs"));
        let stored = fs::read_to_string(&path).unwrap();
        write(&path, String::from_iter(stored.split_inclusive('\n').take(2)));
        if name == "core_host_code" {
            // The upgrade step for a source with host code. `--arch` keeps its `load`.
            exits(2, &mut codegen_in(folder, &format!("kernels --out {name}.rs")))
                .says("--compiler nvcc");
            exits(
                0,
                &mut codegen_in(
                    folder,
                    &format!("kernels --out {name}.rs --compiler nvcc --arch sm_80"),
                ),
            );
        }
        exits(0, &mut codegen_in(folder, &format!("kernels --out {name}.rs")));
        exits(0, &mut codegen_in(folder, &format!("kernels --check --out {name}.rs")));

        let new = fs::read_to_string(&path).unwrap();
        let options = stored.split('`').nth(1).unwrap().split(' ');
        let lost = options.filter(|option| !new.lines().next().unwrap().contains(option));
        assert_kept(&Vec::from_iter(lost.map(|option| format!("{name} lost `{option}`"))));
    }
    assert_kept(&errors(package));
}
