//! Generates the launchers that `programs/` uses, and builds that program for `scripts/gpu-test`.
//! They hold cubins and candle's names, so none is committed.

use std::path::Path;
use std::{env, fs};

use ctk_testkit::package::Package;
use ctk_testkit::{candle, exits, files, write};

use crate::{FLAVORS, GOLDEN_NAMES, RELEASE, here, kernels};

const EDITED: &str = "extern \"C\" __global__ void set(int *x, int to) { *x = to; }\n";

fn prepared(name: &str, architectures: &str) -> Package {
    let package = Package::for_launchers(name);
    let folder = package.folder();
    let generate = |source: &Path, out: &str, flavor: &str, options: &[&str]| {
        let mut command = kernels(source, &folder.join(format!("{out}_{flavor}.rs")));
        exits(0, command.args(["--for", flavor, "--ctk", RELEASE]).args(options));
    };
    let arch = ["--arch", architectures];
    for file in ["golden.cu", "shapes.cuh"] {
        write(&folder.join(file), fs::read(here("golden").join(file)).unwrap());
    }
    for flavor in FLAVORS {
        generate(&folder.join("golden.cu"), "golden", flavor, &GOLDEN_NAMES);
        generate(
            &folder.join("golden.cu"),
            "embedded",
            flavor,
            &[&GOLDEN_NAMES[..], &arch].concat(),
        );
    }
    for (name, edit) in [("body", ("= to", "= to + 1")), ("signature", ("int to", "double to"))] {
        let source = folder.join(name).with_extension("cu");
        write(&source, EDITED);
        generate(&source, name, "core", &[]);
        for flavor in FLAVORS.into_iter().filter(|_| name == "body") {
            generate(&source, "outdated", flavor, &arch);
        }
        write(&source, EDITED.replace(edit.0, edit.1));
    }
    for (file, flavor) in [
        ("affine", "core"),
        ("reduce", "core"),
        ("fill", "core"),
        ("sort", "cudarc"),
        ("ternary", "cudarc"),
    ] {
        let options = if flavor == "core" { &[] } else { &arch[..] };
        generate(&candle::folder().join(file).with_extension("cu"), file, flavor, options);
    }
    for path in files(&here("programs")).into_iter().filter(|it| !it.ends_with("main.rs")) {
        write(&folder.join(path.file_name().unwrap()), fs::read(&path).unwrap());
    }
    package.program("main", &fs::read_to_string(here("programs/main.rs")).unwrap());
    package
}

#[test]
#[ignore = "needs the network: downloads NVRTC and candle's kernels"]
fn the_gpu_program_passes_clippy() {
    let diagnostics = prepared("kernels-checked", "sm_75,sm_80").clippy();
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");
}

#[test]
#[ignore = "needs a GPU: run scripts/gpu-test"]
fn the_gpu_program_builds_on_request() {
    let program = prepared("kernels-gpu", "sm_75,sm_80,sm_90").build_optimized("main");
    let to = env::var_os("GPU_TEST_PROGRAM").expect("run scripts/gpu-test");
    fs::copy(program, to).unwrap();
}
