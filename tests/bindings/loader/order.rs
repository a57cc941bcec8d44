//! Checks which of several copies of a library is chosen.

use std::fs;

use ctk_testkit::assert_has;

use crate::world::{SITE, World};

#[test]
fn each_place_comes_before_the_next() {
    let mut world = World::new();
    let wheel = format!("{SITE}/nvidia/cu13/lib");
    let places = [
        ("VIRTUAL_ENV", "venv", format!("venv/{wheel}")),
        ("CONDA_PREFIX", "conda", format!("conda/{wheel}")),
        ("PYTHONPATH", "site", "site/nvidia/cu13/lib".into()),
        ("CONDA_PREFIX", "conda", "conda/lib".into()),
        ("LD_LIBRARY_PATH", "system", "system".into()),
        ("CUDA_PATH", "path", "path/lib64".into()),
        ("CUDA_HOME", "home", "home/lib".into()),
    ];
    let files = places.map(|(variable, root, folder)| {
        world.point(variable, root).fake(&format!("{folder}/libnvrtc.so.13"), "13.3")
    });
    let [loaded, general, major, set] =
        ["a", "b", "c", "d"].map(|name| world.fake(&format!("{name}/libnvrtc.so.13"), "13.3"));

    assert_eq!(world.run(&["preload", &loaded, "nvrtc"]), loaded);
    for file in files {
        assert_eq!(world.run(&["nvrtc"]), file);
        fs::remove_file(file).unwrap();
    }
    world.set("CTK_NVRTC_PATH", &general);
    assert_eq!(world.run(&["preload", &loaded, "nvrtc"]), general);
    world.set("CTK_NVRTC_13_PATH", &major);
    assert_eq!(world.run(&["nvrtc"]), major);
    assert_eq!(world.run(&["set", "nvrtc", &set, "nvrtc"]), format!("set\n{set}"));
}

#[test]
fn an_explicit_path_may_be_a_folder() {
    let mut world = World::new();
    let [old, new] = [("12", "12.9"), ("13", "13.3")]
        .map(|(major, release)| world.fake(&format!("both/libnvrtc.so.{major}"), release));
    world.point("CTK_NVRTC_PATH", "both");
    assert_eq!(world.run(&["nvrtc12", "nvrtc"]), format!("{old}\n{new}"));
}

#[test]
fn an_explicit_path_has_no_fallback() {
    let mut world = World::new();
    world.point("CUDA_PATH", "cuda").fake("cuda/lib64/libnvrtc.so.13", "13.3");
    let missing = world.path("missing.so");
    let outcome = world.run(&["set", "nvrtc", &missing, "available", "nvrtc"]);
    assert_has(&outcome, &["LibraryNotLoaded", &missing, "(set_path): not found", "\nfalse"]);
    let outcome = world.set("CTK_NVRTC_PATH", &missing).run(&["nvrtc"]);
    assert_has(&outcome, &["LibraryNotLoaded", &missing, "(CTK_NVRTC_PATH): not found"]);
}

#[test]
fn set_path_fixes_a_failure_but_never_replaces_a_loaded_file() {
    let mut world = World::new();
    let [a, b] = ["a", "b"].map(|name| world.fake(&format!("{name}/libcuda.so.1"), "13.0"));
    world.point("CTK_DRIVER_PATH", "missing");
    let set = |path| ["set", "driver", path];
    let outcome =
        world.run(&[&["init", "0"][..], &set(&a), &set(&a), &set(&b), &["driver"]].concat());
    assert_has(
        &outcome,
        &["LibraryNotLoaded", "\nset\nset\nInvalidArgument", "already loaded", &a],
    );
}

#[test]
fn every_wheel_layout_is_found() {
    let layouts = [
        ("runtime12", "cuda_runtime/lib/libcudart.so.12"),
        ("nvrtc12", "cuda_nvrtc/lib/libnvrtc.so.12"),
        ("nvjitlink12", "nvjitlink/lib/libnvJitLink.so.12"),
        ("nvfatbin12", "nvfatbin/lib/libnvfatbin.so.12"),
        ("nvvm12", "cuda_nvcc/nvvm/lib64/libnvvm.so"),
        ("cufile12", "cufile/lib/libcufile.so.0"),
        ("runtime", "cu13/lib/libcudart.so.13"),
        ("nvrtc", "cu13/lib/libnvrtc.so.13"),
        ("nvjitlink", "cu13/lib/libnvJitLink.so.13"),
        ("nvfatbin", "cu13/lib/libnvfatbin.so.13"),
        ("nvvm", "cu13/lib/libnvvm.so.4"),
        ("cufile", "cu13/lib/libcufile.so.0"),
    ];
    let mut world = World::new();
    let files = layouts.map(|(library, file)| {
        let release = if library.ends_with("12") { "12.9" } else { "13.3" };
        world.fake(&format!("venv/{SITE}/nvidia/{file}"), release)
    });
    world.point("VIRTUAL_ENV", "venv");
    assert_eq!(world.run(&layouts.map(|(library, _)| library)), files.join("\n"));
}

#[test]
fn the_newest_python_comes_first() {
    let mut world = World::new();
    let [_, newest, _] = ["3.9", "3.13", "3.10"].map(|python| {
        let site = format!("venv/lib/python{python}/site-packages");
        world.fake(&format!("{site}/nvidia/cu13/lib/libnvrtc.so.13"), "13.3")
    });
    assert_eq!(world.point("VIRTUAL_ENV", "venv").run(&["nvrtc"]), newest);
}

#[test]
fn a_toolkit_that_supplied_one_library_is_tried_first_for_the_others() {
    let mut world = World::new();
    let wheel = world.fake("site/nvidia/cu13/lib/libnvvm.so.4", "13.0");
    world.fake("site/nvidia/cu13/lib/libnvrtc.so.13", "13.0");
    let folder = format!(
        "cuda/targets/{}/lib",
        if cfg!(target_arch = "aarch64") { "sbsa-linux" } else { "x86_64-linux" }
    );
    let [runtime, nvrtc] =
        ["cudart", "nvrtc"].map(|name| world.fake(&format!("{folder}/lib{name}.so.13"), "13.3"));
    let nvvm = world.fake("cuda/nvvm/lib64/libnvvm.so.4", "13.3");
    world.point("PYTHONPATH", "site").point("LD_LIBRARY_PATH", &folder);

    assert_eq!(world.run(&["nvvm"]), wheel);
    assert_eq!(
        world.run(&["runtime", "nvvm", "nvrtc"]),
        [runtime, nvvm.clone(), nvrtc.clone()].join("\n")
    );
    assert_has(&world.set("CTK_NVVM_PATH", &nvvm).run(&["nvvm", "nvrtc"]), &[&nvvm, &nvrtc]);
}

#[test]
fn the_wheels_of_a_loaded_library_supply_the_others_without_any_variable() {
    let world = World::new();
    let runtime = world.fake("site/nvidia/cuda_runtime/lib/libcudart.so.12", "12.9");
    let nvvm = world.fake("site/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so", "12.9");
    assert_has(&world.run(&["preload", &runtime, "runtime12", "nvvm12"]), &[&runtime, &nvvm]);
}

#[test]
#[ignore = "needs a host without a CUDA 13 toolkit"]
fn a_toolkit_is_found_by_its_nvcc() {
    let mut world = World::new();
    for (root, release) in [("old", "12.9"), ("new", "13.3")] {
        world.write(&format!("{root}/bin/nvcc"), "");
        world.fake(&format!("{root}/nvvm/lib64/libnvvm.so.4"), release);
    }
    world.set("PATH", [world.path("old/bin"), world.path("new/bin")].join(":"));
    assert_eq!(world.run(&["nvvm"]), world.path("new/nvvm/lib64/libnvvm.so.4"));
}

#[test]
fn a_driver_named_by_its_variable_loads_before_the_libraries_that_open_it() {
    let mut world = World::new();
    let driver = world.point("CTK_DRIVER_PATH", "chosen").fake("chosen/libcuda.so.1", "13.0");
    world.point("LD_LIBRARY_PATH", "system").fake("system/libcuda.so.1", "13.0");
    for (library, file) in [
        ("runtime", "libcudart.so.13"),
        ("nvrtc", "libnvrtc.so.13"),
        ("nvjitlink", "libnvJitLink.so.13"),
        ("cufile", "libcufile.so.0"),
    ] {
        let file = world.fake(&format!("system/{file}"), "13.3");
        assert_eq!(world.run(&[library, "path", "driver"]), format!("{file}\nSome({driver:?})"));
    }
}
