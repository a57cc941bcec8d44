//! The loader finds out which major release a file belongs to.

use ctk_testkit::assert_has;

use crate::world::World;

#[test]
fn an_unversioned_name_is_passed_over() {
    let mut world = World::new();
    world.fake("cuda/lib/libnvrtc.so", "13.3");
    world.point("CONDA_PREFIX", "cuda").point("LD_LIBRARY_PATH", "cuda/lib");
    world.assert_not_from_here("nvrtc");
}

#[test]
fn the_variable_of_one_major_refuses_another_whatever_the_files_name() {
    let mut world = World::new();
    for (file, release, reason) in [
        ("libnvrtc.so.12", "12.9", "belongs to CUDA 12, not 13"),
        ("libnvrtc.so.13", "12.9", "belongs to CUDA 12, not 13"),
        ("libnvrtc.so.12.9.86", "0.0", "named for another major"),
    ] {
        let path = world.fake(file, release);
        let outcome = world.set("CTK_NVRTC_13_PATH", &path).run(&["nvrtc"]);
        assert_has(&outcome, &["LibraryNotLoaded", &path, reason]);
    }
}

const SHARED_NAMES: [(&str, &str); 2] = [("cufile", "libcufile.so.0"), ("nvvm", "libnvvm.so.4")];

#[test]
fn the_library_is_asked_if_its_name_has_no_major() {
    for (library, file) in SHARED_NAMES {
        let mut world = World::new();
        let old = world.point("CONDA_PREFIX", "a").fake(&format!("a/lib/{file}"), "12.9");
        let new = world.point("LD_LIBRARY_PATH", "b").fake(&format!("b/{file}"), "13.1");
        let twelve = format!("{library}12");
        assert_eq!(world.run(&[library, "release", library]), format!("{new}\nSome((13, 1))"));
        assert_eq!(world.run(&[library, &twelve]), format!("{new}\n{old}"));
        // Now the system's loader would answer with the loaded copy, whose soname is the same.
        assert_eq!(world.run(&[&twelve, library]), format!("{old}\n{new}"));
    }
}

#[test]
fn the_folder_decides_if_the_library_reports_no_release() {
    for (library, file) in SHARED_NAMES {
        let mut world = World::new();
        let [old, new] = ["cuda-12.4", "cuda-13.0"]
            .map(|root| world.fake(&format!("{root}/lib64/{file}"), "0.0"));
        world.point("CONDA_PREFIX", "cuda-12.4").point("LD_LIBRARY_PATH", "cuda-13.0/lib64");
        assert_eq!(world.run(&[library]), new);
        assert_eq!(world.run(&[&format!("{library}12")]), old);
    }
}

#[test]
fn every_major_shares_one_driver() {
    let mut world = World::new();
    let file = world.point("CTK_DRIVER_PATH", "old").fake("old/libcuda.so.1", "12.4");
    let outcome = world.run(&["driver", "path", "driver12", "release", "driver"]);
    assert_eq!(outcome, format!("{file}\nSome({file:?})\nSome((12, 4))"));
}
