//! The compiler reads the headers that a C compiler would, and the cache never hides an edit.

use std::path::Path;

use ctk_core::{Compiler, Device, ErrorKind, Result};
use ctk_testkit::{assert_has, wheels, write};

use crate::compiling::{entries, with_nvrtc};
use crate::fake::{fake, in_process};

/// A source whose kernel stores the macro `N`.
fn storing_n(includes: &str, folder: &Path) -> Compiler {
    let source = format!("{includes}\n__global__ void k(int *x) {{ *x = N; }}");
    let compiler = Compiler::new("k.cu", source).option("-arch=compute_90");
    compiler.include_dir(folder).cache(Some(&folder.join("cache")))
}

#[track_caller]
fn stores(compiler: &Compiler, gpu: &Device, value: u32) {
    let image = compiler.compile(gpu).unwrap();
    assert_has(&String::from_utf8_lossy(image.bytes()), &[&format!(", {value};")]);
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn a_users_own_standard_header_is_found_before_the_stub() {
    if !with_nvrtc("", &["13.3.0"]) {
        return;
    }
    let (fake, folder) = (fake(), tempfile::tempdir().unwrap());
    let (gpu, folder) = (&fake.gpus[0], folder.path());
    let plain =
        storing_n("#include <cmath>\n#ifndef N\n#define N (int)(M_PI * 1000)\n#endif", folder);
    stores(&plain, gpu, 3141);
    write(&folder.join("math.h"), "#define N 7001");
    stores(&plain, gpu, 7001);
    stores(&storing_n("#define H \"math.h\"\n#include H", folder), gpu, 7001);

    // One beside the file that asks for it does not hide the standard one from the others.
    write(&folder.join("sub/a.h"), "#include \"limits.h\"");
    let both = storing_n("#include <sub/a.h>\n#include <limits.h>", folder);
    for value in [7000, 8000] {
        write(&folder.join("sub/limits.h"), format!("#define N ({value} + CHAR_BIT)"));
        stores(&both, gpu, value + 8);
    }
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn an_edit_is_seen_however_the_header_is_included() {
    if !with_nvrtc("", &["13.3.0"]) {
        return;
    }
    let (fake, folder) = (fake(), tempfile::tempdir().unwrap());
    let (gpu, folder) = (&fake.gpus[0], folder.path());
    let spellings = [
        "%:include <n.h>",
        "#inc\\\nlude <n.h>",
        "%\\\r\n:\x0c include <n.h>",
        "#/**/include <n.h>",
    ];
    let mut compilers = spellings.map(|text| storing_n(text, folder)).to_vec();
    let elsewhere = folder.join("elsewhere");
    compilers.extend([
        storing_n("#include <n.h>", &elsewhere).option(format!(" -I{}", folder.display())),
        storing_n("", folder).option(" --pre-include=n.h"),
    ]);
    for value in [7001, 7002] {
        write(&folder.join("n.h"), format!("#define N {value}"));
        compilers.iter().for_each(|compiler| stores(compiler, gpu, value));
    }

    let test = storing_n(
        "#if __has_include (<new.h>)\n#define N 7003\n#else\n#define N 7004\n#endif",
        folder,
    );
    stores(&test, gpu, 7004);
    write(&folder.join("new.h"), "");
    stores(&test, gpu, 7003);

    // An option that may use other files is never cached, and the usual ones are.
    let count = || entries(&folder.join("cache")).len();
    let (usual, before) = (storing_n("#include <n.h>", folder), count());
    stores(
        &usual.clone().option("--pch").option(format!("--pch-dir={}", folder.display())),
        gpu,
        7002,
    );
    assert_eq!(count(), before);
    stores(&usual.option("--use_fast_math").option("-std=c++17").option("-Xptxas=-v"), gpu, 7002);
    assert_eq!(count(), before + 1);
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn deep_nesting_compiles_on_a_small_stack_and_no_image_is_empty() -> Result<()> {
    if with_nvrtc("", &["13.3.0"]) {
        let fake = fake();
        let branches: String =
            (0..2000).map(|case| format!("if (*x == {case}) *x = 1; else ")).collect();
        let deep = Compiler::new("k.cu", format!("__global__ void k(int *x) {{ {branches}; }}"));
        let gpu = fake.gpus[0].clone();
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        thread.spawn(move || deep.cache(None).compile(&gpu)).unwrap().join().unwrap()?;

        let plain = Compiler::new("k.cu", "__global__ void k() {}").cache(None);
        let error = plain.option("-dlto").compile(&fake.gpus[0]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert_has(&error.to_string(), &["neither a cubin nor PTX", "-dlto"]);
    }
    Ok(())
}

#[test]
#[ignore = "needs the network: downloads NVRTC and cuRAND"]
fn the_headers_of_a_library_wheel_of_cuda_12_are_found() -> Result<()> {
    let site = || wheels::toolkit("nvrtc,cudart,cccl,curand", "12.9.1", &[]);
    if in_process("VERSION=12000", |child| _ = child.env("PYTHONPATH", site())) {
        let source = "#include <curand_kernel.h>\n__global__ void k(curandState *s) { curand(s); }";
        Compiler::new("k.cu", source).cache(None).compile(&fake().gpus[0])?;
    }
    Ok(())
}
