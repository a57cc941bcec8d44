//! `include_dirs` gives the headers of the NVRTC that was loaded.

use std::fs;
use std::os::unix::fs::symlink;

use ctk_testkit::assert_has;
use ctk_testkit::wheels::toolkit;

use crate::world::{SITE, World};

const CCCL: &str = "cuda/std/cstdint";

/// The runtime's headers, which define this version.
fn headers(world: &World, folder: &str, version: u32) -> String {
    world.write(
        &format!("{folder}/cuda.h"),
        format!("/* */\r\n#define CUDA_VERSION  {version}\r\n"),
    );
    holding(world, folder, "cuda_fp16.h")
}

fn holding(world: &World, folder: &str, file: &str) -> String {
    world.write(&format!("{folder}/{file}"), "");
    world.path(folder)
}

// These releases do not exist, so no toolkit on the host can match them.

#[test]
fn each_major_gets_the_headers_of_its_own_wheels() {
    let mut world = World::new();
    world.point("VIRTUAL_ENV", "venv");
    let nvidia = format!("venv/{SITE}/nvidia");
    world.fake(&format!("{nvidia}/cuda_nvrtc/lib/libnvrtc.so.12"), "12.70");
    world.fake(&format!("{nvidia}/cu13/lib/libnvrtc.so.13"), "13.70");
    let old = [
        headers(&world, &format!("{nvidia}/cuda_runtime/include"), 12700),
        holding(&world, &format!("{nvidia}/cuda_nvcc/include"), "crt/mma.h"),
        holding(&world, &format!("{nvidia}/cuda_cccl/include"), CCCL),
    ];
    let new = [
        headers(&world, &format!("{nvidia}/cu13/include"), 13700),
        holding(&world, &format!("{nvidia}/cu13/include/cccl"), CCCL),
    ];
    assert_eq!(world.run(&["includes12"]), old.join("\n"));
    assert_eq!(world.run(&["includes"]), new.join("\n"));
}

#[test]
fn a_toolkit_is_found_behind_a_link_and_ahead_of_any_other() {
    let mut world = World::new();
    let file = world.fake("cuda/targets/x86_64-linux/lib/libnvrtc.so.13", "13.70");
    let own = headers(&world, "cuda/targets/x86_64-linux/include", 13700);
    let cccl = holding(&world, "cuda/targets/x86_64-linux/include/cccl", CCCL);
    headers(&world, "other/include", 13700);
    fs::create_dir(world.path("links")).unwrap();
    symlink(file, world.path("links/libnvrtc.so.13")).unwrap();
    world.point("CTK_NVRTC_PATH", "links").point("CUDA_HOME", "other");
    assert_eq!(world.run(&["includes"]), format!("{own}\n{cccl}"));
}

#[test]
fn only_headers_of_the_same_release_are_taken_from_elsewhere() {
    let mut world = World::new();
    world.point("PYTHONPATH", "site").fake("site/nvidia/cu13/lib/libnvrtc.so.13", "13.70");
    headers(&world, "site/nvidia/cu13/include", 13710);
    holding(&world, "conda/include", "cuda_fp16.h");
    headers(&world, "path/include", 12700);
    world.point("CONDA_PREFIX", "conda").point("CUDA_PATH", "path");
    let parts = [
        "HeadersNotFound: found no cuda_fp16.h for NVRTC 13",
        "which belongs to CUDA 13.70",
        "site: its headers belong to CUDA 13.71",
        "conda: no headers of that release",
        "path: its headers belong to CUDA 12.70",
        "hint: Install the headers",
        "cuda-toolkit[cudart,crt,cccl]==13.N.*",
    ];
    assert_has(&world.run(&["includes"]), &parts);

    let home = headers(&world, "home/include", 13700);
    assert_eq!(world.point("CUDA_HOME", "home").run(&["includes"]), home);
}

#[test]
fn without_the_library_the_error_is_the_loaders() {
    let outcome = World::new().point("CTK_NVRTC_PATH", "nothing").run(&["includes"]);
    assert_has(&outcome, &["LibraryNotLoaded", "nothing"]);
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn the_real_nvrtc_compiles_with_the_headers_of_its_wheels() {
    for (release, command) in [("12.9.1", "halve12"), ("13.0.2", "halve")] {
        let mut world = World::new();
        // The two sets lie in different folders, as they do where one came with PyTorch.
        let parts = if release == "12.9.1" { crate::wheels::TWELVE } else { "nvrtc" };
        let sites = [parts, "cudart,cccl"].map(|parts| toolkit(parts, release, &[]));
        let ptx = world.set("PYTHONPATH", std::env::join_paths(sites).unwrap()).run(&[command]);
        assert_has(&ptx, &[&format!("release {}", &release[..4]), ".entry halve", "mul.f16"]);
    }
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn the_real_nvrtc_unpacks_the_headers_that_it_carries() {
    let mut world = World::new();
    let site = toolkit(crate::wheels::THIRTEEN, "13.3.0", &[]);
    let alone = world.path("alone");
    fs::create_dir(&alone).unwrap();
    for name in ["libnvrtc.so.13", "libnvrtc-builtins.so.13.3"] {
        fs::copy(site.join("nvidia/cu13/lib").join(name), format!("{alone}/{name}")).unwrap();
    }
    world.set("CTK_NVRTC_PATH", alone).point("HOME", "home");
    let cache = world.path("home/.cache/ctk-bindings/NVRTC-13.3-");
    let outcome = world.run(&["includes", "halve"]);
    assert_has(&outcome, &[&cache, &cache, "/cccl\n", ".entry halve", "mul.f16"]);

    world.write("a file", "");
    let outcome = world.point("XDG_CACHE_HOME", "a file").run(&["includes"]);
    assert_has(&outcome, &["HeadersNotFound", "a file", "cannot unpack", "XDG_CACHE_HOME"]);
}
