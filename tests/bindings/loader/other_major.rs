//! A module gets the library of another major release where its own is missing or too new.

use ctk_testkit::assert_has;

use crate::world::World;

/// A world whose libraries come from one folder, even on a host with a toolkit and a driver.
fn machine(driver: &str) -> World {
    let mut world = World::new();
    world.point("CTK_DRIVER_PATH", "driver").fake("driver/libcuda.so.1", driver);
    for library in ["RUNTIME", "NVRTC", "NVJITLINK", "NVFATBIN"] {
        world.point(&format!("CTK_{library}_PATH"), "lib");
    }
    world
}

fn both(world: &World, stem: &str) -> [String; 2] {
    [("12", "12.9"), ("13", "13.3")]
        .map(|(it, release)| world.fake(&format!("lib/{stem}.so.{it}"), release))
}

#[test]
fn the_other_major_is_used_where_the_modules_own_is_absent() {
    let world = machine("13.0");
    let old = world.fake("lib/libnvrtc.so.12", "12.9");
    let outcome = world.run(&["available", "nvrtc", "nvrtc", "release", "nvrtc"]);
    assert_eq!(outcome, format!("true\n{old}\nSome((12, 9))"));

    let new = world.fake("lib/libcudart.so.13", "13.3");
    assert_eq!(world.run(&["runtime12"]), new);
}

#[test]
fn the_search_for_the_other_major_goes_through_its_own_layout() {
    let mut world = World::new();
    world.point("CTK_DRIVER_PATH", "driver").fake("driver/libcuda.so.1", "12.4");
    let old = world.fake("site/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so", "12.9");
    assert_eq!(world.point("PYTHONPATH", "site").run(&["nvvm"]), old);
}

#[test]
fn the_modules_own_major_wins_unless_the_driver_is_too_old_for_it() {
    for (driver, expected) in [("13.0", 1), ("12.4", 0)] {
        let world = machine(driver);
        // nvFatbin does not open the driver itself.
        for (library, stem) in [("nvrtc", "libnvrtc"), ("nvfatbin", "libnvfatbin")] {
            let files = both(&world, stem);
            assert_eq!(world.run(&[library]), files[expected]);
            assert_eq!(world.run(&["major", library, "13"]), files[1]);
        }
    }
}

#[test]
fn a_library_that_the_driver_is_too_old_for_is_still_better_than_none() {
    let world = machine("12.4");
    let new = world.fake("lib/libnvrtc.so.13", "13.3");
    assert_eq!(world.run(&["nvrtc"]), new);
}

#[test]
fn later_libraries_prefer_the_major_that_one_has_fallen_back_to() {
    let world = machine("13.0");
    let nvrtc = world.fake("lib/libnvrtc.so.12", "12.9");
    let [old, new] = both(&world, "libnvJitLink");
    assert_eq!(world.run(&["nvrtc", "nvjitlink"]), format!("{nvrtc}\n{old}"));
    // No library is lost because another one was loaded first.
    assert_eq!(world.run(&["nvjitlink", "nvrtc"]), format!("{new}\n{nvrtc}"));
    let runtime = world.fake("lib/libcudart.so.13", "13.3");
    assert_eq!(world.run(&["nvrtc", "runtime"]), format!("{nvrtc}\n{runtime}"));
    // A module of CUDA 12 has not fallen back.
    assert_eq!(world.run(&["nvrtc12", "nvjitlink"]), format!("{nvrtc}\n{new}"));
}

#[test]
fn one_major_can_be_asked_for_and_its_absence_is_not_remembered() {
    let world = machine("13.0");
    let new = world.fake("lib/libnvrtc.so.13", "13.3");
    let outcome = world.run(&["major", "nvrtc", "12", "nvrtc12", "major", "nvrtc", "12"]);
    assert_has(&outcome, &["cannot load NVRTC 12", "pip install", &new, "already loaded for it"]);
    assert_has(&world.run(&["major", "nvrtc", "11"]), &["InvalidArgument"]);
    let old = world.fake("lib/libnvrtc.so.12", "12.9");
    assert_eq!(world.run(&["nvrtc", "major", "nvrtc", "12"]), format!("{new}\n{old}"));
}

#[test]
fn a_refused_call_names_the_loaded_major_and_both_ways_out() {
    let world = machine("13.0");
    let exported = ["-Wl,--defsym=cudaMemAdvise=cudaRuntimeGetVersion"];
    let old = world.fake_with("lib/libcudart.so.12", "12.9", &exported);
    let advice = ["a library of CUDA 12 was loaded", "`v12_9`", "pip install nvidia-cuda-runtime`"];
    assert_has(&world.run(&["advise"]), &[&["LayoutMismatch", &old][..], &advice].concat());

    std::fs::remove_file(old).unwrap();
    world.fake("lib/libcudart.so.13", "13.3");
    let outcome = world.run(&["advise12"]);
    assert_has(&outcome, &["SymbolNotFound", "CUDA 13 was loaded", "`v13_5`", "runtime-cu12`"]);
    assert!(!outcome.contains("first release known"), "{outcome}");
}

#[test]
fn a_release_that_the_crate_does_not_know_is_never_a_fallback() {
    for (release, reason) in [
        ("12.70", "belongs to CUDA 12.70, which this crate does not know"),
        ("11.8", "belongs to CUDA 11, not 12"),
        ("0.0", "does not report which"),
    ] {
        let world = machine("13.0");
        let file = world.fake("lib/libnvrtc.so.12", release);
        let parts = ["LibraryNotLoaded", "for CUDA 13:", "for CUDA 12:", &file, reason];
        assert_has(&world.run(&["nvrtc"]), &parts);
    }
}

#[test]
fn an_explicit_path_may_name_the_other_major_unless_its_variable_names_one() {
    let mut world = machine("13.0");
    let [old, new] = both(&world, "libnvrtc");
    assert_eq!(world.run(&["set", "nvrtc", &old, "nvrtc"]), format!("set\n{old}"));
    assert_eq!(world.set("CTK_NVRTC_PATH", &old).run(&["nvrtc"]), old);

    let outcome = world.set("CTK_NVRTC_13_PATH", &old).run(&["nvrtc"]);
    let reasons =
        ["belongs to CUDA 12, not 13", "for CUDA 12:", "since CTK_NVRTC_13_PATH gave a path"];
    assert_has(&outcome, &[&["LibraryNotLoaded"][..], &reasons].concat());
    // With a file for each major, the driver decides.
    world.set("CTK_NVRTC_13_PATH", &new).set("CTK_NVRTC_12_PATH", &old);
    assert_eq!(world.run(&["nvrtc"]), new);
    world.fake("driver/libcuda.so.1", "12.4");
    assert_eq!(world.run(&["nvrtc"]), old);
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn the_real_nvrtc_of_each_major_compiles_a_kernel_for_a_module_of_the_other() {
    use ctk_testkit::wheels::toolkit;
    let outcome = World::new().set("PYTHONPATH", toolkit("nvrtc", "12.4.1", &[])).run(&["compile"]);
    assert_has(&outcome, &["release 12.4", ".entry wave"]);
    let site = toolkit("nvrtc,cudart,cccl", "13.3.0", &[]);
    let outcome = World::new().set("PYTHONPATH", site).run(&["compile12", "halve12"]);
    assert_has(&outcome, &["release 13.3", ".entry wave", ".entry halve"]);
    // The CCCL wheel of 12.4 lacks a header that `cuda_fp16.h` needs.
    let site = toolkit("nvrtc,cudart,cccl", "12.6.3", &[]);
    assert_has(&World::new().set("PYTHONPATH", site).run(&["halve"]), &[".entry halve"]);
}
