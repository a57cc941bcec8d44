//! `--host-functions`. A program calls the functions that nvcc has compiled, which needs no GPU.

use std::fs;
use std::path::Path;
use std::process::Command;

use ctk_testkit::package::Package;
use ctk_testkit::{assert_has, output, write};

use crate::{FIRST, FLAVORS, Folder, nvcc};

const SOURCE: &str = r#"
#include <cuda_fp16.h>
#include <stdint.h>
enum class Kind : int8_t { Low = -1, High = 1 };
struct Shape { int rows; const float *data; };
struct Wide { float scale; double values[4]; Kind kind; };
struct Mixed { float a; double b; };
struct Small { int rows, columns; float epsilon; bool flag; };
struct Counted { int n; Counted(const Counted &); };
extern "C" {
/// Adds everything up.
double total(Shape shape, Wide wide, Kind kind, __half half, bool flag, const char *text, cudaStream_t stream) {
    return shape.data[shape.rows] + wide.scale * wide.values[3] + int(wide.kind) + int(kind)
        + __half2float(half) + flag + text[1] + (uintptr_t)stream;
}
Shape type(size_t in) { return {int(in), nullptr}; }
float small(Small small, float2 pair) { return small.columns + small.epsilon + small.flag + pair.y; }
void only_declared(int);
static void hidden() {}
__global__ void kernel() {}
__device__ void on_device() {}
void by_registers(Mixed mixed) {}
void by_address(Counted counted) {}
}
#ifndef __CUDA_ARCH__
extern "C" cudaError_t for_host(void **out) { hidden(); return cudaErrorInvalidValue; }
#endif
void mangled() {}
"#;

const PROGRAM: &str = r#"
fn main() {
    let data = [1.0, 2.0];
    let shape = Shape { rows: 1, data: data.as_ptr(), ..Default::default() };
    let wide = Wide { scale: 10.0, values: [0.0, 0.0, 0.0, 3.0], kind: Kind::Low, ..Default::default() };
    unsafe {
        let stream = std::mem::transmute(1000usize);
        print!("{} ", total(shape, wide, Kind::Low, half::f16::from_f32(0.5), true, c"ad".as_ptr(), stream));
        let options = Small { rows: 0, columns: 20, epsilon: 0.5, flag: 1, ..Default::default() };
        print!("{} ", small(options, float2 { x: 0.0, y: 100.0 }));
        print!("{} {}", type_(7).rows, for_host(std::ptr::null_mut()) == cudaError::cudaErrorInvalidValue);
    }
}
"#;

/// Compiles `source` as a user's build would, and makes the package link it.
pub fn link(package: &Package, source: &Path) {
    let (nvcc, object) = (nvcc::installed(), package.folder().join("host.o"));
    output(
        Command::new(&nvcc)
            .args(["-c", "-arch=sm_80", "-Xcompiler", "-fPIC", "-o"])
            .arg(&object)
            .arg(source),
    );
    let runtime = nvcc.ancestors().nth(2).unwrap().join("lib/libcudart_static.a");
    let arguments = [object.to_str().unwrap(), runtime.to_str().unwrap(), "-lstdc++", "-lc", "-lm"];
    let lines = String::from_iter(arguments.map(|it| format!("cargo::rustc-link-arg={it}\n")));
    write(&package.folder().join("build.rs"), format!("fn main() {{ print!({lines:?}); }}"));
}

#[test]
#[ignore = "needs the network: downloads nvcc"]
fn the_declarations_agree_with_what_nvcc_compiles() {
    let (folder, package) = (Folder::new(SOURCE), Package::for_launchers("host-functions"));
    link(&package, &folder.0.path().join("k.cu"));
    for flavor in FLAVORS {
        let said = folder.run(&[
            "k.cu",
            "--out",
            "k.rs",
            "--host-functions",
            "--for",
            flavor,
            "--ctk",
            FIRST,
        ]);
        let said = said.exited(0).prints("with 4 host functions");
        assert_has(
            &said.stderr,
            &[
                "`by_registers`: Rust would pass `Mixed` in other",
                "`by_address`: C++ passes a type",
            ],
        );
        let rust = folder.read("k.rs");
        assert_has(
            &rust,
            &[
                "pub data: *const f32",
                "/// Adds everything up.",
                "stream: CUstream",
                "#[link_name = \"type\"]",
            ],
        );
        fs::write(package.folder().join(format!("ffi_{flavor}.rs")), rust).unwrap();
        package.program(flavor, &format!("mod ffi_{flavor}; use ffi_{flavor}::*; {PROGRAM}"));
        folder.run(&["--out", "k.rs", "--check", "--offline", "--cache", "empty"]).exited(0);
    }
    for flavor in FLAVORS {
        assert_eq!(output(&mut Command::new(package.build(flavor))), "1131.5 121.5 7 true");
    }
}
