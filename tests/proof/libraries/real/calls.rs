//! Runs programs that call the real libraries through the generated crate.

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use ctk_codegen::model::Release;
use ctk_testkit::package::{Package, standalone_crate};
use ctk_testkit::stages::{PROJECT, headers, select};
use ctk_testkit::{assert_has, committed_crate, host, output, root, scratch, wheels};

use super::libraries;

/// A `PYTHONPATH` with each wheel in a site-packages of its own, where no RUNPATH finds another.
pub fn bare_wheels(release: Release, libraries: &[&str]) -> OsString {
    let site = |name: &&str| {
        let library = &PROJECT.manifest.libraries[*name];
        let component = &library.components[0];
        let site = scratch(&format!("sites/{component}-{release}"));
        fs::create_dir_all(site.join("nvidia")).unwrap();
        let folder = site.join("nvidia").join(&library.load.wheel_folder[&release.major]);
        fs::create_dir_all(&folder).unwrap();
        let binaries = wheels::binaries(release, component, host());
        // Another test may have made the link.
        let _ = std::os::unix::fs::symlink(binaries, folder.join("lib"));
        site
    };
    std::env::join_paths(libraries.iter().map(site)).unwrap()
}

fn program(name: &str, release: Release, source: &str) -> Command {
    let module = release.minor_release().module();
    let features = format!("features = {:?}", [libraries(), vec!["v12_9", "v13_3"]].concat());
    let package = Package::with(&format!("{name}-{module}"), &committed_crate(), &features);
    Command::new(package.program(name, &source.replace("RELEASE", &module)).build(name))
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn each_library_loads_from_bare_wheels_with_those_that_it_links() {
    for release in ["12.9.1", "13.3.0"].map(|release| release.parse().unwrap()) {
        let load = program("load", release, include_str!("programs/load.rs"));
        let path = bare_wheels(release, &[libraries(), vec!["nvjitlink", "nvrtc"]].concat());
        for name in libraries() {
            let mut command = Command::new(load.get_program());
            let said = output(command.arg(name).env_clear().env("PYTHONPATH", &path));
            let versions: Vec<&str> = said.lines().take(2).collect();
            assert_eq!(versions[0], versions[1], "{name} {release}: the library, and its header");
            let library = &PROJECT.manifest.libraries[name];
            for loaded in library.loads_first().iter().map(String::as_str).chain([name]) {
                let file = wheels::library(release, loaded, host()).unwrap();
                assert!(said.contains(file.to_str().unwrap()), "{name} did not load {file:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn each_library_but_cupti_loads_from_the_other_major_with_that_majors_dependencies() {
    let toolkit = ["cublas", "cublaslt", "cufft", "curand", "cusparse", "cusolver", "cusolvermg"];
    for (module, installed, names) in [
        ("13.3.0", "12.9.1", libraries()),
        ("12.9.1", "13.3.0", libraries()),
        // PyTorch's wheels for CUDA 12.6 install these.
        ("13.3.0", "12.6.3", toolkit.to_vec()),
    ] {
        let [module, installed] = [module, installed].map(|text| text.parse::<Release>().unwrap());
        let load = program("crossing", module, include_str!("programs/load.rs"));
        let path = bare_wheels(installed, &[&names[..], &["nvjitlink", "nvrtc"]].concat());
        for name in names {
            let mut command = Command::new(load.get_program());
            command.arg(name).env_clear().env("PYTHONPATH", &path);
            let library = &PROJECT.manifest.libraries[name];
            if let Some(reason) = &library.load.own_major_only {
                assert_has(&String::from_utf8_lossy(&command.output().unwrap().stderr), &[reason]);
                continue;
            }
            let said = output(&mut command);
            assert_eq!(said.starts_with("Some("), library.load.version.is_some(), "{name}: {said}");
            for loaded in library.loads_first().iter().map(String::as_str).chain([name]) {
                let file = wheels::library(installed, loaded, host()).unwrap();
                assert!(said.contains(file.to_str().unwrap()), "{name} did not load {file:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn cusolver_is_never_given_the_cusparse_of_another_major() {
    let [old, new] = ["12.9.1", "13.3.0"].map(|release| release.parse::<Release>().unwrap());
    let source = r#"fn main() {
        ctk_bindings::RELEASE::cusparse::LIBRARY.load().unwrap();
        println!("{:?}", ctk_bindings::RELEASE::cusolver::LIBRARY.load());
    }"#;
    let mut path = bare_wheels(new, &["cusparse", "nvjitlink"]);
    path.push(":");
    path.push(bare_wheels(old, &["cusolver", "cusparse", "cublas", "nvjitlink"]));
    let said = output(program("mixing", new, source).env_clear().env("PYTHONPATH", path));
    assert_has(&said, &["Err(", "for CUDA 12:", "needs libcusparse.so.12", "belongs to CUDA 13"]);
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn the_variable_of_one_major_refuses_the_other_under_the_same_name() {
    let [old, new] = ["12.9.1", "13.3.0"].map(|release| release.parse::<Release>().unwrap());
    for (release, other) in [(old, new), (new, old)] {
        let load = program("other-major", release, include_str!("programs/load.rs"));
        for name in ["curand", "cusparse", "nccl", "cudnn", "nvshmem"] {
            // Nothing in NVSHMEM's file for CUDA 13 tells. Only its wheel or its folder can.
            if name == "nvshmem" && other == new {
                continue;
            }
            let mut command = Command::new(load.get_program());
            command.arg(name).env_clear();
            command.env("LD_LIBRARY_PATH", wheels::binaries(other, "nvjitlink", host()));
            let file = wheels::library(other, name, host()).unwrap();
            let variable = format!("CTK_{}_{}_PATH", name.to_uppercase(), release.major);
            let done = command.env(variable, file).output();
            let said = String::from_utf8(done.unwrap().stderr).unwrap();
            assert!(said.contains(&format!("belongs to CUDA {}", other.major)), "{name}: {said}");
        }
    }
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn cudnn_has_its_sub_libraries_behind_a_link() {
    let release = "13.3.0".parse().unwrap();
    let (folder, file) =
        (scratch("cudnn-link"), wheels::library(release, "cudnn", host()).unwrap());
    let _ = std::os::unix::fs::symlink(&file, folder.join(file.file_name().unwrap()));
    let mut load = program("linked", release, include_str!("programs/load.rs"));
    load.env_clear().env("PYTHONPATH", bare_wheels(release, &["cublaslt", "nvrtc"]));
    let said = output(load.arg("cudnn").env("LD_LIBRARY_PATH", folder));
    assert!(said.starts_with("Some(Version { major: 9,"), "{said}");
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn a_crate_for_cudnn_8_loads_that_and_refuses_cudnn_9() {
    let arguments = ["--ctk", "12.9.1", "--lib", "cudnn=8.9.7.29", "--target", host().triple()];
    let source = r#"
        use ctk_bindings::v12_9::cudnn::{LIBRARY, cudnnGetVersion};
        fn main() {
            println!("{:?} {:?}", unsafe { cudnnGetVersion() }, LIBRARY.version().map(|it| it.to_string()));
        }"#;
    let package = Package::new("cudnn-8", &standalone_crate("cudnn-8", &arguments));
    let mut program = Command::new(package.program("main", source).build("main"));

    let eight = wheels::pip_install("nvidia-cudnn-cu12==8.9.7.29", &["--no-deps"]);
    let said = output(program.env_clear().env("PYTHONPATH", eight));
    assert_eq!(said, "Ok(8907) Some(\"8.9.7\")\n");

    // Under this name, only asking the library can tell.
    let nine = wheels::library("12.9.1".parse().unwrap(), "cudnn", host()).unwrap();
    let renamed = scratch("cudnn-renamed").join("renamed.so");
    fs::copy(&nine, &renamed).unwrap();
    program.env("LD_LIBRARY_PATH", nine.parent().unwrap());
    for file in [&nine, &renamed] {
        let said = output(program.env("CTK_CUDNN_PATH", file));
        assert_has(&said, &["is cuDNN 9, and this crate was generated for cuDNN 8"]);
    }
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn curands_host_generators_give_the_numbers_that_c_gets() {
    let release = "13.3.0".parse().unwrap();
    let headers = headers(release, &select(&["curand"], &[host()]));
    let file = wheels::library(release, "curand", host()).unwrap();
    let in_c = scratch("libraries").join("random");
    let mut gcc = Command::new("gcc");
    gcc.arg(root().join("tests/proof/libraries/real/programs/random.c")).arg(&file);
    for folder in headers.include_dirs("curand", host()).unwrap() {
        gcc.arg("-I").arg(folder);
    }
    output(gcc.arg("-o").arg(&in_c));

    let expected = output(Command::new(in_c).env("LD_LIBRARY_PATH", file.parent().unwrap()));
    let mut ours = program("random", release, include_str!("programs/random.rs"));
    assert_eq!(output(ours.env("CTK_CURAND_PATH", &file)), expected);
    assert_eq!(expected.lines().count(), 303);
}
