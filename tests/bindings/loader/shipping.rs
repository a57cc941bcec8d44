//! A program finds the libraries in an `nvidia` folder beside it.

use std::process::Command;

use ctk_testkit::package::Package;
use ctk_testkit::wheels::toolkit;
use ctk_testkit::{assert_has, committed_crate};

use crate::world::{World, output, program};

/// Copies the program under test into the world's folder `app`.
pub fn install(world: &World) -> String {
    let copy = world.write("app/program", "");
    // Written by this process, the copy could be busy in a child that another test is starting.
    output(Command::new("cp").arg("--remove-destination").arg(program()).arg(&copy));
    copy
}

#[test]
fn the_folder_comes_before_every_environment_in_both_layouts() {
    let mut world = World::new();
    let copy = install(&world);
    let old = world.fake("app/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "12.9");
    assert_eq!(output(world.command(&copy).arg("nvrtc12")), old);

    let new = world.fake("app/nvidia/cu13/lib/libnvrtc.so.13", "13.3");
    world.point("PYTHONPATH", "site").fake("site/nvidia/cu13/lib/libnvrtc.so.13", "13.3");
    assert_eq!(output(world.command(&copy).arg("nvrtc")), new);
    let loaded = world.fake("other/libnvrtc.so.13", "13.3");
    assert_eq!(output(world.command(&copy).args(["preload", &loaded, "nvrtc"])), loaded);

    // A link to the program, as in a folder on `PATH`, leads to the same folder.
    let link = world.path("current/link");
    std::os::unix::fs::symlink(&copy, &link).unwrap();
    assert_eq!(output(world.command(&link).arg("nvrtc")), new);
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn what_pip_installs_beside_the_program_compiles_with_headers_and_no_variable() {
    for release in ["12.6.3", "13.3.0"] {
        let world = World::new();
        let copy = install(&world);
        let installed = toolkit("nvrtc,cudart,cccl", release, &[]).join("nvidia");
        std::os::unix::fs::symlink(installed, world.path("app/nvidia")).unwrap();
        let outcome = output(world.command(&copy).args(["nvrtc", "includes", "halve"]));
        let folder = world.path("app/nvidia");
        assert_has(&outcome, &[&folder, &folder, ".entry halve"]);
    }
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn one_load_lets_cudarc_find_a_wheel() {
    let source = r#"fn main() {
        if std::env::args().len() > 1 {
            ctk_bindings::v13_3::nvrtc::LIBRARY.load().unwrap();
        }
        print!("{}", cudarc::nvrtc::compile_ptx("extern \"C\" __global__ void k() {}").unwrap().to_src());
    }"#;
    let dependencies = format!(
        "ctk-bindings = {{ path = {:?}, default-features = false, features = ['v13_3', 'nvrtc'] }}\n\
         cudarc = {{ version = '0.19.10', default-features = false, features = [\
         'std', 'nvrtc', 'dynamic-loading', 'cuda-13030'] }}",
        committed_crate()
    );
    let program =
        Package::depending_on("beside-cudarc", &dependencies).program("main", source).build("main");
    let mut world = World::new();
    world.set("PYTHONPATH", toolkit("nvrtc,cudart,cccl", "13.3.0", &[]));
    assert_has(&output(world.command(&program).arg("load")), &["release 13.3", ".entry k"]);
    let alone = world.command(&program).output().unwrap();
    assert!(!String::from_utf8_lossy(&alone.stdout).contains("release 13.3"));
}
