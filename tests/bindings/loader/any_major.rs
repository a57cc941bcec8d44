//! After `allow_any_major`, a module may get the library of another major release.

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
fn the_other_major_is_used_where_the_modules_own_is_absent_and_failures_are_forgotten() {
    let world = machine("13.0");
    let old = world.fake("lib/libnvrtc.so.12", "12.9");
    let ask = ["available", "nvrtc"];
    let outcome = world.run(&[&ask[..], &["any"], &ask, &["nvrtc", "release", "nvrtc"]].concat());
    assert_eq!(outcome, format!("false\ntrue\n{old}\nSome((12, 9))"));

    let new = world.fake("lib/libcudart.so.13", "13.3");
    assert_eq!(world.run(&["any", "runtime12"]), new);
}

#[test]
fn the_search_for_the_other_major_goes_through_its_own_layout() {
    let mut world = World::new();
    world.point("CTK_DRIVER_PATH", "driver").fake("driver/libcuda.so.1", "12.4");
    let old = world.fake("site/nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so", "12.9");
    assert_eq!(world.point("PYTHONPATH", "site").run(&["any", "nvvm"]), old);
}

#[test]
fn the_modules_own_major_wins_unless_the_driver_is_too_old_for_it() {
    for (driver, expected) in [("13.0", 1), ("12.4", 0)] {
        let world = machine(driver);
        // nvFatbin does not open the driver itself.
        for (library, stem) in [("nvrtc", "libnvrtc"), ("nvfatbin", "libnvfatbin")] {
            let files = both(&world, stem);
            assert_eq!(world.run(&["any", library]), files[expected]);
            assert_eq!(world.run(&[library]), files[1]);
        }
    }
}

#[test]
fn a_library_that_the_driver_is_too_old_for_is_still_better_than_none() {
    let world = machine("12.4");
    let new = world.fake("lib/libnvrtc.so.13", "13.3");
    assert_eq!(world.run(&["any", "nvrtc"]), new);
}

#[test]
fn the_first_library_to_load_fixes_the_major() {
    let world = machine("13.0");
    let nvrtc = world.fake("lib/libnvrtc.so.12", "12.9");
    let [old, new] = both(&world, "libnvJitLink");
    assert_eq!(world.run(&["any", "nvrtc", "nvjitlink"]), format!("{nvrtc}\n{old}"));
    let refusal = "CUDA 12: not searched, since a library of CUDA 13 is loaded";
    for order in [["any", "nvjitlink", "nvrtc"], ["nvjitlink", "any", "nvrtc"]] {
        assert_has(&world.run(&order), &[&new, "LibraryNotLoaded", refusal]);
    }
    // A module of that major needs no fallback.
    assert_eq!(world.run(&["any", "nvjitlink", "nvrtc12"]), format!("{new}\n{nvrtc}"));

    world.fake("lib/libcudart.so.13", "13.3");
    let refusal = "CUDA 13: not searched, since a library of CUDA 12 is loaded";
    assert_has(&world.run(&["any", "nvrtc", "runtime"]), &[&nvrtc, "LibraryNotLoaded", refusal]);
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
        assert_has(&world.run(&["any", "nvrtc"]), &parts);
    }
}

#[test]
fn an_explicit_path_may_name_the_other_major_and_still_ends_the_search() {
    let mut world = machine("13.0");
    let [old, _] = both(&world, "libnvrtc");
    assert_eq!(world.run(&["any", "set", "nvrtc", &old, "nvrtc"]), format!("set\n{old}"));
    let outcome = world.point("CTK_NVRTC_13_PATH", "nothing").run(&["any", "nvrtc"]);
    assert_has(
        &outcome,
        &["LibraryNotLoaded", "for CUDA 12:", "since CTK_NVRTC_13_PATH gave a path"],
    );
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn the_real_nvrtc_of_12_6_compiles_a_kernel_for_a_module_of_13() {
    let site = ctk_testkit::wheels::toolkit("nvrtc,cudart,cccl", "12.6.3", &[]);
    let mut world = World::new();
    world.set("CTK_NVRTC_PATH", site.join("nvidia/cuda_nvrtc/lib"));
    let outcome = world.run(&["compile", "any", "compile", "halve"]);
    assert_has(&outcome, &["LibraryNotLoaded", "release 12.6", ".entry wave", ".entry halve"]);
}
