//! Checks what the error says when a library or a symbol does not load.

use std::fs;

use ctk_testkit::assert_has;

use crate::world::{SITE, World};

#[test]
#[ignore = "needs a host without a CUDA 13 toolkit"]
fn a_failure_lists_each_place_in_order() {
    let mut world = World::new();
    world.write(&format!("venv/{SITE}/nvidia/cu13/lib/other"), "");
    world.write("cuda/lib64/libnvrtc.so.13", [b'x'; 100]);
    world.point("VIRTUAL_ENV", "venv").point("CONDA_PREFIX", "conda").point("CUDA_HOME", "cuda");
    assert_has(
        &world.run(&["nvrtc"]).replace(&world.path(""), "~/"),
        &[
            "LibraryNotLoaded: LIBRARY_NOT_LOADED: cannot load NVRTC 13 (libnvrtc.so.13). Tried:",
            "CTK_NVRTC_13_PATH: not set",
            "CTK_NVRTC_PATH: not set",
            "this process: not already loaded",
            &format!("~/venv/{SITE}/nvidia/cu13 (VIRTUAL_ENV): not found"),
            "~/conda (CONDA_PREFIX): has no site-packages",
            "PYTHONPATH: not set",
            "~/conda (CONDA_PREFIX): no such folder",
            "system loader: libnvrtc.so.13: cannot open shared object file",
            "CUDA_PATH: not set",
            "~/cuda/lib64/libnvrtc.so.13 (CUDA_HOME): exists, but does not load",
            "invalid ELF header",
            "/usr/local/cuda (usual folder)",
            "nvcc on PATH: not found",
            "hint: ",
            "pip install nvidia-cuda-nvrtc",
        ],
    );
}

#[test]
fn a_file_that_does_not_load_is_not_called_missing() {
    let mut world = World::new();
    let whole = fs::read(world.fake("whole.so", "13.3")).unwrap();
    let mut foreign = whole.clone();
    foreign[18] ^= 62 ^ 183;
    let import = world.fake("libgone.so", "0.0");
    let cases = [
        (world.write("text.so", [b'x'; 100]), "invalid ELF header"),
        (world.write("empty.so", ""), "file too short"),
        (world.write("cut.so", &whole[..2000]), "truncated"),
        (world.write("foreign.so", foreign), "is built for"),
        (world.fake_with("symbol.so", "13.3", &["-DUNRESOLVED"]), "defined_nowhere"),
        (world.fake_with("import.so", "13.3", &["-Wl,--no-as-needed", &import]), "libgone.so"),
    ];
    for (file, reason) in cases {
        let outcome = world.set("CTK_NVRTC_PATH", &file).run(&["nvrtc"]);
        assert_has(&outcome, &["LibraryNotLoaded", &file, "exists, but does not load", reason]);
    }
    std::os::unix::fs::symlink("gone", world.path("link.so")).unwrap();
    assert_has(&world.point("CTK_NVRTC_PATH", "link.so").run(&["nvrtc"]), &["a link to a file"]);
}

#[test]
fn the_search_goes_on_past_a_damaged_file() {
    let mut world = World::new();
    let good = world.fake("good/libnvrtc.so.13", "13.3");
    world.write("conda/lib/libnvrtc.so.13", "junk");
    world.write("cut/libnvrtc.so.13", &fs::read(&good).unwrap()[..2000]);
    world.set("LD_LIBRARY_PATH", [world.path("cut"), world.path("good")].join(":"));
    assert_eq!(world.point("CONDA_PREFIX", "conda").run(&["nvrtc"]), good);
}

#[test]
fn the_kind_distinguishes_a_missing_library_a_missing_symbol_and_a_status() {
    let mut world = World::new();
    let file = world.point("CTK_DRIVER_PATH", "libcuda.so.1").path("libcuda.so.1");
    assert_has(
        &world.run(&["init", "0"]),
        &["LibraryNotLoaded", &file, "hint: ", "display driver"],
    );
    let outcome = world.run(&["create"]);
    assert_has(
        &outcome,
        &["LIBRARY_NOT_LOADED\nfalse false\nLibraryNotLoaded: cuCtxCreate", &file],
    );

    world.fake("libcuda.so.1", "12.0");
    assert_has(&world.run(&["init", "100"]), &["Status: CUDA_ERROR_NO_DEVICE (100): ", "\nhint: "]);
    assert_eq!(world.run(&["init", "1000"]), "Status: unknown CUresult (1000)");
    assert_has(
        &world.run(&["create"]),
        &[
            "SYMBOL_NOT_FOUND\ntrue false\nSymbolNotFound: cuCtxCreate",
            &file,
            "cuCtxCreate_v4",
            "is 1",
        ],
    );
}

#[test]
fn calls_remember_a_failure_and_load_searches_again() {
    let mut world = World::new();
    let (early, late) = (world.fake("early.so", "13.0"), world.path("late.so"));
    let ask = ["available", "driver"];
    let steps = [&ask[..], &["move", &early, &late], &ask, &["driver"], &ask].concat();
    assert_eq!(
        world.set("CTK_DRIVER_PATH", &late).run(&steps),
        format!("false\nfalse\n{late}\ntrue")
    );
}
