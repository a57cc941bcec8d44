//! The compiler and its cache, with NVIDIA's NVRTC and the fake driver.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, thread};

use ctk_core::{Compiler, ErrorKind, Result};
use ctk_testkit::{assert_has, wheels, write};

use crate::fake::{fake, in_process};

const USES_HEADERS: &str = "\u{feff}#include <cuda_fp16.h>\r
#include <cuda/std/cstdint>\r
#include <cmath>\r
#include <stdint.h>\r
#include \"own.h\"\r
template <class T> __global__ void k(T *x, int64_t n) { int unused; *x = OWN + std::sqrt(1.0f * n); }";

/// Whether this is the process that has these releases' NVRTC.
pub fn with_nvrtc(machine: &str, releases: &[&str]) -> bool {
    in_process(machine, |child| {
        let sites = releases.iter().map(|it| wheels::toolkit("nvrtc,cudart,cccl", it, &[]));
        child.env("PYTHONPATH", std::env::join_paths(sites).unwrap());
    })
}

fn loaded() -> (bool, bool) {
    use ctk_bindings::{v12_9, v13_4};
    (v12_9::nvrtc::LIBRARY.path().is_some(), v13_4::nvrtc::LIBRARY.path().is_some())
}

fn compiles_with_headers() -> Result<()> {
    let fake = fake();
    let compiler = Compiler::new("k.cu", USES_HEADERS).header("own.h", "\u{feff}#define OWN 1");
    let image = compiler.name_expression("k<__half>").cache(None).compile(&fake.gpus[0])?;
    assert!(image.bytes().starts_with(b"\x7fELF"));
    assert_has(image.log(), &["k.cu(6)", "unused"]);
    image.load(&fake.gpus[0])?.kernel("k<__half>")?;
    assert!(fake.calls().contains(&"_Z1kI6__halfEvPT_x".into()));
    Ok(())
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn a_driver_of_13_takes_nvrtc_13() -> Result<()> {
    if with_nvrtc("", &["12.9.1", "13.3.0"]) {
        compiles_with_headers()?;
        assert_eq!(loaded(), (false, true));
    }
    Ok(())
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn a_driver_of_12_takes_nvrtc_12() -> Result<()> {
    if with_nvrtc("VERSION=12000", &["13.3.0", "12.9.1"]) {
        compiles_with_headers()?;
        assert_eq!(loaded(), (true, false));
    }
    Ok(())
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn each_gpu_gets_a_compiler_that_can_serve_it() -> Result<()> {
    if with_nvrtc("MAJORS={7,20,3}", &["13.3.0", "12.9.1"]) {
        let (fake, compiler) =
            (fake(), Compiler::new("k.cu", "__global__ void k() {}").cache(None));
        let future = compiler.compile(&fake.gpus[1])?;
        assert_has(&String::from_utf8_lossy(future.bytes()), &[".target sm_12"]);
        assert_eq!(loaded(), (false, true));
        assert!(compiler.compile(&fake.gpus[0])?.bytes().starts_with(b"\x7fELF"));
        assert_eq!(loaded(), (true, true));
        let error = compiler.compile(&fake.gpus[2]).unwrap_err();
        assert_has(&error.to_string(), &["sm_30", "13 no longer", "12 no longer"]);
    }
    Ok(())
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn an_error_holds_the_log() {
    if with_nvrtc("", &["13.3.0"]) {
        let fake = fake();
        let fails = |compiler: Compiler| compiler.cache(None).load(&fake.gpus[0]).unwrap_err();
        let error = fails(Compiler::new("k.cu", "\n__global__ void k() { oops; }"));
        assert_eq!(error.kind(), ErrorKind::Compile);
        assert_has(error.log().unwrap(), &["k.cu(2)", "oops"]);
        assert_has(&error.to_string(), &["cannot compile k.cu", "oops"]);
        assert_has(
            &fails(Compiler::new("k.cu", "").option("--nonsense")).to_string(),
            &["--nonsense"],
        );
        assert_has(&fails(Compiler::new("k.cu", "a\0")).to_string(), &["k.cu has a NUL at byte 1"]);
    }
}

/// Each entry, and when it was written.
pub fn entries(cache: &Path) -> Vec<(PathBuf, SystemTime)> {
    let files = fs::read_dir(cache).into_iter().flatten().map(|it| it.unwrap().path());
    let mut files: Vec<_> =
        files.map(|it| (it.metadata().unwrap().modified().unwrap(), it)).collect();
    files.sort();
    files.into_iter().map(|(time, file)| (file, time)).collect()
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn the_cache_misses_when_anything_changes() -> Result<()> {
    if !with_nvrtc("MAJORS={9,8,7}", &["13.3.0", "12.9.1"]) {
        return Ok(());
    }
    let (fake, folder) = (fake(), tempfile::tempdir().unwrap());
    let [cache, early, late] = ["cache", "early", "late"].map(|name| folder.path().join(name));
    write(&late.join("outer.h"), "#pragma once\n  #  include \"sub/inner.h\"\n");
    let inner = |value| format!("#pragma once\n#include \"../outer.h\"\n#define N {value}\n");
    write(&late.join("sub/inner.h"), inner(1));
    let with = |source: &str| {
        let source = format!("{source}\n__global__ void k(int *x) {{ *x = N; }}");
        let compiler = Compiler::new("k.cu", source).include_dir(&early).name_expression("k");
        compiler.option(format!("-I{}", late.display())).cache(Some(&cache))
    };
    let is_hit = |compiler: &Compiler, gpu: usize| {
        let before = entries(&cache);
        let image = compiler.compile(&fake.gpus[gpu]).unwrap();
        let fresh = compiler.clone().cache(None).compile(&fake.gpus[gpu]).unwrap();
        assert!(image.bytes() == fresh.bytes(), "the cache gave another image");
        entries(&cache) == before
    };
    let misses_once =
        |compiler: &Compiler, gpu| assert_eq!([0, 1].map(|_| is_hit(compiler, gpu)), [false, true]);

    let usual = with("#include <outer.h>");
    misses_once(&usual, 0);
    usual.load(&fake.gpus[0])?.kernel("k")?;
    assert!(fake.calls().contains(&"_Z1kPi".into()));
    misses_once(&usual, 1);
    misses_once(&usual, 2);
    misses_once(&with("#include <outer.h> // edited"), 0);
    misses_once(&usual.clone().option("-lineinfo"), 0);
    misses_once(&usual.clone().header("outer.h", "#define N 2"), 0);
    misses_once(&usual.clone().header("outer.h", "#define N 3"), 0);
    write(&late.join("sub/inner.h"), inner(4));
    misses_once(&usual, 0);
    write(&early.join("outer.h"), "#define N 5");
    misses_once(&usual, 0);

    // What a scan cannot follow is never kept.
    let hidden =
        [with("#define H <outer.h>\n#include H"), with("").option("--pre-include=outer.h")];
    for value in [6, 7] {
        write(&early.join("outer.h"), format!("#define N {value}"));
        assert!(hidden.iter().all(|compiler| is_hit(compiler, 0)));
    }
    Ok(())
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn the_cache_survives_damage_and_writers_at_once() -> Result<()> {
    if !with_nvrtc("", &["13.3.0"]) {
        return Ok(());
    }
    let (fake, folder) = (fake(), tempfile::tempdir().unwrap());
    let (cache, gpu) = (folder.path(), &fake.gpus[0]);
    let compiler =
        Compiler::new("k.cu", "__global__ void k(int *x) { *x = 1; }").cache(Some(cache));
    let right = compiler.clone().cache(None).compile(gpu)?;
    let is_right = |compiler: &Compiler| compiler.compile(gpu).unwrap().bytes() == right.bytes();
    thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| assert!(is_right(&compiler))))));
    let [(entry, _)] = &entries(cache)[..] else { panic!("{:?}", entries(cache)) };

    let whole = fs::read(entry).unwrap();
    for at in [0, 3, 20, whole.len() / 2, whole.len() - 500, whole.len() - 1] {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x40;
        for damaged in [&flipped, &whole[..at]] {
            fs::write(entry, damaged).unwrap();
            assert!(is_right(&compiler));
            assert!(fs::read(entry).unwrap() == whole, "damage at {at} was not mended");
        }
    }
    assert!(is_right(&compiler.clone().cache(Some(&entry.join("under a file")))));

    // Both files are holes.
    let large = ["old.ctk-image", "not ours"].map(|name| cache.join(name));
    for file in &large {
        fs::File::create(file)
            .and_then(|it| it.set_len(1 << 30).and(it.set_modified(SystemTime::UNIX_EPOCH)))
            .unwrap();
    }
    compiler.option("-DOTHER").compile(gpu)?;
    assert_eq!([&large[0], &large[1], entry].map(|it| it.exists()), [false, true, true]);
    Ok(())
}
