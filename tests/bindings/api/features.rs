//! The crate compiles without a warning under each feature, on each platform, and standing alone.

use std::process::Command;

use ctk_codegen::common::parallel;
use ctk_codegen::model::Target;
use ctk_testkit::package::{Package, all_features, standalone_13_3, standalone_crate};
use ctk_testkit::stages::PROJECT;
use ctk_testkit::{committed_crate, host, output};

use crate::assert_diagnostics;

const MACOS: &str = "aarch64-apple-darwin";

#[track_caller]
fn assert_clean(package: &Package, target: &str, program: &str) {
    let diagnostics = package.program("main", program).check(target);
    let messages: String = diagnostics.iter().map(|it| it.message.as_str()).collect();
    assert!(diagnostics.is_empty(), "{target}: {program}\n{messages}");
}

/// Checks the committed crate with only these features, and that each library among them is there.
fn compiles_with(releases: &[&str], libraries: &[&str]) {
    let features = [releases, libraries].concat();
    let options = format!("default-features = false, features = {features:?}");
    let name = format!("only-{}-features", features.join("-"));
    let package = Package::with(&name, &committed_crate(), &options);
    let uses = releases.iter().flat_map(|release| {
        libraries.iter().map(move |it| format!("let _ = &ctk_bindings::{release}::{it}::LIBRARY;"))
    });
    assert_clean(
        &package,
        host().triple(),
        &format!("fn main() {{ {} }}", String::from_iter(uses)),
    );
}

#[test]
fn each_library_compiles_alone() {
    let newest = PROJECT.manifest.releases.last().unwrap().minor_release().module();
    let libraries = &PROJECT.manifest.default_libraries;
    parallel::for_each(libraries, |library| compiles_with(&["v12_9", &newest], &[library]));
}

#[test]
#[ignore = "slow: checks the crate once for each feature"]
fn each_feature_compiles_with_no_other() {
    compiles_with(&[], &[]);
    for feature in all_features(&committed_crate()) {
        if PROJECT.manifest.is_extra(&feature) {
            // `scripts/library-test` checks each of these with a release.
        } else if PROJECT.manifest.libraries.contains_key(&feature) {
            compiles_with(&[], &[&feature]);
        } else {
            compiles_with(&[&feature], &[]);
            compiles_with(&[&feature], &["cufile"]);
        }
    }
}

#[test]
fn a_release_brings_the_default_libraries_and_the_earlier_releases_of_its_major() {
    let package = Package::with("defaults", &committed_crate(), "features = ['v13_1']");
    let program = "#![allow(unused_imports)]
        use ctk_bindings::{v13_0::driver, v13_1::{nvrtc, runtime}};
        use ctk_bindings::v13_1::nvml;
        use ctk_bindings::v13_2;
        use ctk_bindings::v12_9;
        fn main() {}";
    let errors = package.program("main", program).check(host().triple());
    let mut lines: Vec<usize> = errors.iter().map(|it| it.line).collect();
    lines.sort();
    assert_eq!(lines, [3, 4, 5], "{errors:#?}");
}

#[test]
fn a_standalone_crate_has_the_same_paths_and_everything_on() {
    let folder = standalone_13_3();
    let features = all_features(&folder);
    let releases = features.iter().filter(|it| !PROJECT.manifest.libraries.contains_key(*it));
    assert_eq!(Vec::from_iter(releases), ["v13_3"]);
    assert!(!folder.join("build.rs").exists());

    let program = r#"
        use ctk_bindings::v13_3::{cufile, driver, nvml};
        fn main() {
            let mut location = driver::CUmemLocation::default();
            location.id = 1;
            assert!(cufile::CUfileError_t::default().result().is_ok());
            println!("{:#x} {:?}", nvml::nvmlMemory_v2, unsafe { driver::cuInit(0) });
        }"#;
    let manifest: toml::Table =
        std::fs::read_to_string(folder.join("Cargo.toml")).unwrap().parse().unwrap();
    let defaults = manifest["features"]["default"].as_array().unwrap();
    assert!(features.iter().all(|feature| defaults.contains(&feature.as_str().into())));
    let package = Package::new("standalone-user", &folder);
    let mut program = Command::new(package.program("main", program).build("main"));
    program.env_clear().env("CTK_DRIVER_PATH", folder.join("absent.so"));
    assert_eq!(output(&mut program), "0x2000028 LIBRARY_NOT_LOADED\n");
}

#[test]
#[ignore = "slow: other targets, through scripts/with-cross-tools"]
fn each_platform_has_its_own_modules_and_no_warning() {
    for triple in Target::ALL.map(Target::triple).into_iter().chain([MACOS]) {
        let lacks = |condition: bool| if condition { "// E0425" } else { "" };
        let windows = triple.contains("windows");
        let (no_cufile, no_wgl) = (lacks(windows), lacks(!windows));
        let too_old = lacks(triple == Target::WindowsArm64.triple());
        let size = if windows { 56 } else { 88 };
        // Every module is there on every platform, if only as an empty one.
        let program = format!(
            "use ctk_bindings::{{v12_9::nvrtc, v13_3::driver, v13_4, v13_5::{{cufile, runtime}}}};
            const _: [(); {size}] = [(); size_of::<runtime::cudaPointerAttributes>()];
            fn main() {{
                let _: v13_4::driver::CUstream = runtime::cudaStreamLegacy;
                let _: u32 = v13_4::driver::CUresult::CUDA_SUCCESS.0;
                let _ = v13_4::driver::per_thread::cuInit;
                let _ = nvrtc::nvrtcVersion; {too_old}
                let _ = driver::cuInit; {too_old}
                let _ = cufile::cuFileRead; {no_cufile}
                let _ = v13_4::driver::cuEGLStreamConsumerConnect; {no_cufile}
                let _ = v13_4::driver::cuWGLGetDevice; {no_wgl}
            }}"
        );
        assert_diagnostics("platforms", triple, &program);
    }
}

#[test]
#[ignore = "slow: other targets, through scripts/with-cross-tools"]
fn a_standalone_crate_has_no_warning_on_any_platform() {
    let folder = standalone_crate("13.4-everywhere", &["--ctk", "13.4.1", "--text", "header"]);
    for triple in Target::ALL.map(Target::triple).into_iter().chain([MACOS]) {
        let program = "fn main() { let _ = ctk_bindings::v13_4::driver::cuInit; }";
        assert_clean(&Package::new("standalone-platforms", &folder), triple, program);
    }
}
