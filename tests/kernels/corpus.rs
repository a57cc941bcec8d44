//! The kernels of candle, mistral.rs and tract: real CUDA C++ that we did not write, each file with
//! the options of its own build.

use std::fs;
use std::path::{Path, PathBuf};

use ctk_testkit::corpus::{self, CANDLE, MISTRAL_ATTENTION, MISTRAL_CORE, MISTRAL_QUANT, TRACT};
use ctk_testkit::package::Package;
use ctk_testkit::{finish, write};
use rayon::prelude::*;

use crate::{FIRST, RELEASE, judge, kernels};

const MISTRAL_OPTIONS: &str = "-std=c++17 -O3 -U__CUDA_NO_HALF_OPERATORS__ -U__CUDA_NO_HALF_CONVERSIONS__ \
    -U__CUDA_NO_HALF2_OPERATORS__ -U__CUDA_NO_BFLOAT16_CONVERSIONS__ --expt-relaxed-constexpr \
    --expt-extended-lambda --use_fast_math --verbose --compiler-options -fPIC";

/// What the crate's build script gives nvcc for an sm_90 GPU.
pub fn options(package: &str, source: &Path) -> Vec<&'static str> {
    let is_linked = ["moe_", "mmvq_", "mmq_"].iter().any(|it| stem(source).starts_with(it));
    let options = match package {
        CANDLE if is_linked => &["--expt-relaxed-constexpr -std=c++17 -O3 -Xcompiler -fPIC"][..],
        CANDLE => &["--expt-relaxed-constexpr -std=c++17 -O3"],
        MISTRAL_ATTENTION => &[MISTRAL_OPTIONS, "-DENABLE_FP8"],
        MISTRAL_CORE | MISTRAL_QUANT => &[MISTRAL_OPTIONS],
        _ => &[],
    };
    options.iter().flat_map(|it| it.split(' ')).collect()
}

fn stem(source: &Path) -> &str {
    source.file_stem().unwrap().to_str().unwrap()
}

#[derive(Debug, Default, PartialEq)]
struct Counts {
    /// The files that nvcc refuses, that define no kernel, and that give Rust that compiles.
    refused: usize,
    empty: usize,
    bound: usize,
    /// The kernels in the compiler's PTX, and those of them that have no launcher.
    kernels: usize,
    skipped: usize,
}

/// Generates each file's launchers in both flavours. rustc compiles them, and asserts that each
/// parameter has the size and the alignment that the PTX gives it.
fn judged(name: &str, compiler: &str, sources: &[(&str, PathBuf)]) -> Counts {
    let package = Package::for_launchers(name);
    let each = sources.par_iter().with_max_len(1).enumerate().map(|(index, (krate, source))| {
        let (module, options) = (format!("{}_{index}", stem(source)), options(krate, source));
        let generate = |out: &str, more: &[&str]| {
            let out = package.folder().join(format!("{module}_{out}.rs"));
            let mut command = kernels(source, &out);
            command.args([
                "--compiler",
                compiler,
                "--ctk",
                if compiler == "nvcc" { FIRST } else { RELEASE },
            ]);
            command.args(more).arg("--").args(options.iter().filter(|_| compiler == "nvcc"));
            (command, out)
        };
        let (mut command, out) = generate("embedded", &["--arch", "sm_90a"]);
        let said = finish(&mut command);
        if !said.status.success() {
            let is_empty = said.stderr.contains("no kernel to launch")
                && !said.stderr.contains("skipped the kernel");
            assert!(
                is_empty || said.stderr.contains(&format!("{}(", stem(source).to_owned() + ".cu")),
                "{}",
                said.stderr
            );
            println!(
                "{}: {}",
                source.display(),
                if is_empty { "no kernel" } else { "the compiler refuses it" }
            );
            return (
                String::new(),
                Counts { empty: is_empty.into(), refused: (!is_empty).into(), ..Counts::default() },
            );
        }
        let ptx = judge::without_cub(&judge::embedded_ptx(&fs::read_to_string(&out).unwrap()));
        fs::remove_file(out).unwrap();
        let (mut modules, mut skipped) = (String::new(), 0);
        // The cache has the compile, and without the images rustc is much faster.
        for flavor in crate::FLAVORS {
            let (mut command, out) = generate(flavor, &["--for", flavor]);
            let said = finish(&mut command);
            if flavor == "cudarc" && !said.status.success() {
                said.says("its symbol differs in each build");
                continue;
            }
            let (said, rust) = (said.exited(0), fs::read_to_string(&out).unwrap());
            let (assertions, unbound) = judge::compare(&rust, &ptx);
            // With cudarc, a kernel whose symbol has a hash needs --arch.
            skipped = if flavor == "core" { unbound.len() } else { skipped };
            assert!(
                unbound.len() <= said.stderr.matches("skipped").count(),
                "{source:?} lacks {unbound:?} without a warning"
            );
            write(&out, rust.clone() + &assertions);
            modules += &format!("mod {module}_{flavor};\n");
        }
        (
            modules,
            Counts { bound: 1, kernels: judge::entries(&ptx).len(), skipped, ..Counts::default() },
        )
    });
    let (mut program, mut total) = ("fn main() {}\n".to_owned(), Counts::default());
    for (modules, counts) in each.collect::<Vec<_>>() {
        program += &modules;
        total.refused += counts.refused;
        total.empty += counts.empty;
        total.bound += counts.bound;
        total.kernels += counts.kernels;
        total.skipped += counts.skipped;
    }
    let diagnostics = package.program("main", &program).clippy();
    assert!(diagnostics.is_empty(), "{:#?}", &diagnostics[..diagnostics.len().min(10)]);
    println!("{total:?}");
    total
}

fn chosen(files: &[(&'static str, &str)]) -> Vec<(&'static str, PathBuf)> {
    let find = |&(krate, name): &(&'static str, &str)| {
        (krate, corpus::sources(krate).into_iter().find(|it| stem(it) == name).unwrap())
    };
    files.iter().map(find).collect()
}

fn all(crates: &[&'static str]) -> Vec<(&'static str, PathBuf)> {
    crates
        .iter()
        .flat_map(|krate| corpus::sources(krate).into_iter().map(move |it| (*krate, it)))
        .collect()
}

#[test]
#[ignore = "needs the network: downloads nvcc and other projects' kernels"]
fn a_sample_matches_nvcc() {
    let files = [
        (CANDLE, "sort"),
        (CANDLE, "mmq_quantize"),
        (MISTRAL_CORE, "ssm"),
        (MISTRAL_QUANT, "rotary"),
        (MISTRAL_ATTENTION, "reshape_and_cache_kernel"),
        (TRACT, "gdn_recurrent"),
    ];
    let counts = judged("corpus-sample", "nvcc", &chosen(&files));
    assert_eq!((counts.bound, counts.skipped), (files.len(), 0));
}

#[test]
#[ignore = "needs the network: downloads other projects' kernels"]
fn a_sample_matches_nvrtc() {
    let counts = judged(
        "corpus-nvrtc",
        "nvrtc",
        &chosen(&[(CANDLE, "affine"), (CANDLE, "ternary"), (TRACT, "fft")]),
    );
    assert_eq!((counts.bound, counts.skipped), (3, 0));
}

#[test]
#[ignore = "slow: nvcc takes half an hour over these files"]
fn all_files_match_nvcc_on_request() {
    let counts = judged(
        "corpus",
        "nvcc",
        &all(&[TRACT, MISTRAL_CORE, CANDLE, MISTRAL_QUANT, MISTRAL_ATTENTION]),
    );
    assert_eq!(counts, Counts { refused: 1, empty: 5, bound: 78, kernels: 3714, skipped: 0 });
}

#[test]
#[ignore = "slow: NVRTC takes minutes over these files"]
fn all_of_tract_matches_nvrtc_on_request() {
    let counts = judged("corpus-tract", "nvrtc", &all(&[TRACT]));
    assert_eq!((counts.empty, counts.skipped), (0, 0));
}
