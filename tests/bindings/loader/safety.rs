//! Checks that no library loads from a place that cannot be trusted.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::process::Command;

use ctk_testkit::{assert_has, c};

use crate::shipping::install;
use crate::world::{SITE, World, output};

#[test]
fn the_driver_and_nvml_come_from_no_wheel_or_toolkit() {
    for (library, file) in [("driver", "libcuda.so.1"), ("nvml", "libnvidia-ml.so.1")] {
        let mut world = World::new();
        for folder in [format!("{SITE}/nvidia/cu13/lib"), "nvidia/cu13/lib".into(), "lib".into()] {
            world.fake(&format!("all/{folder}/{file}"), "13.0");
        }
        for variable in ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "CUDA_PATH", "CUDA_HOME"] {
            world.point(variable, "all");
        }
        world.assert_not_from_here(library);

        let path = world.path(&format!("all/lib/{file}"));
        assert_eq!(world.run(&["preload", &path, library]), path);
        assert_eq!(world.point("LD_LIBRARY_PATH", "all/lib").run(&[library]), path);
    }
}

#[test]
fn nothing_loads_from_the_current_folder() {
    let mut world = World::new();
    for folder in [".", "lib", "nvidia/cu13/lib", &format!("{SITE}/nvidia/cu13/lib")] {
        world.fake(&format!("current/{folder}/libnvrtc.so.13"), "13.3");
    }
    world.fake("current/libcuda.so.1", "13.0");
    for value in ["", ".", ":", "/nowhere:", "lib", "libnvrtc.so.13", "./libnvrtc.so.13"] {
        let variables = ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "CUDA_PATH", "CUDA_HOME"];
        for variable in variables.into_iter().chain(["LD_LIBRARY_PATH"]) {
            world.set(variable, value);
        }
        world.set("CTK_NVRTC_PATH", "").assert_not_from_here("nvrtc");
        world.assert_not_from_here("driver");
        world.set("CTK_NVRTC_PATH", value).assert_not_from_here("nvrtc");
    }
    assert_has(&world.run(&["nvrtc"]), &["not an absolute path"]);
}

#[test]
fn an_empty_entry_does_not_spoil_the_rest_of_ld_library_path() {
    let mut world = World::new();
    world.fake("current/libnvrtc.so.13", "13.3");
    let wanted = world.fake("system/libnvrtc.so.13", "13.3");
    world.set("LD_LIBRARY_PATH", format!(":{}", world.path("system")));
    assert_eq!(world.run(&["nvrtc"]), wanted);
}

#[test]
fn an_empty_variable_is_unset() {
    let mut world = World::new();
    let file = world.point("CONDA_PREFIX", "conda").fake("conda/lib/libnvrtc.so.13", "13.3");
    world.set("CTK_NVRTC_PATH", "").set("CTK_NVRTC_13_PATH", "").set("VIRTUAL_ENV", "");
    assert_eq!(world.run(&["nvrtc"]), file);
}

/// Runs a copy of the program in a world where each variable leads to a library, and so does the
/// program's own folder.
fn assert_ignores_variables(mut world: World, privileged: impl Fn(&World) -> Command) {
    world.fake("app/nvidia/cu13/lib/libnvrtc.so.13", "13.3");
    let file = world.fake("all/lib/libnvrtc.so.13", "13.3");
    world.fake("all/nvidia/cu13/lib/libnvrtc.so.13", "13.3");
    for variable in ["CONDA_PREFIX", "PYTHONPATH", "CUDA_PATH", "CUDA_HOME"] {
        world.point(variable, "all");
    }
    assert_eq!(world.set("CTK_NVRTC_PATH", &file).run(&["nvrtc"]), file);
    let outcome = output(privileged(&world).arg("nvrtc"));
    assert!(!outcome.contains(&world.path("")), "{outcome}");
    assert!(outcome.starts_with('/') || outcome.contains("CTK_NVRTC_PATH: ignored"), "{outcome}");
    assert_eq!(output(privileged(&world).args(["set", "nvrtc", &file])), "set");
}

#[test]
fn a_process_told_that_it_is_privileged_ignores_the_variables() {
    let world = World::new();
    let code = "long getauxval(long key) { return key == 23; }";
    c::library_of(code, world.path("secure.so").into(), &[]);
    // `LD_PRELOAD` cannot contain a space, and the world's path has one.
    let shim = "../secure.so";
    let copy = install(&world);
    assert_ignores_variables(world, |world| {
        let mut command = world.command(&copy);
        command.env("LD_PRELOAD", shim);
        command
    });
}

#[test]
#[ignore = "needs root, to give a copy of the program to another user"]
fn a_setuid_program_ignores_the_variables() {
    const NOBODY: u32 = 65534;
    let world = World::new();
    let copy = install(&world);
    chown(&copy, Some(NOBODY), None).unwrap();
    fs::set_permissions(&copy, Permissions::from_mode(0o4750)).unwrap();
    assert_ignores_variables(world, |world| world.command(&copy));
}
