//! Generates the launchers that `programs/` uses, and builds that program for `scripts/gpu-test`.
//! They hold cubins and other projects' names, so none is committed.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use ctk_testkit::corpus::{self, CANDLE, MISTRAL_QUANT};
use ctk_testkit::package::Package;
use ctk_testkit::{codegen, exits, files, write};
use rayon::prelude::*;

use crate::{FIRST, FLAVORS, GOLDEN_NAMES, RELEASE, cases, here, host_functions, judge};

const EDITED: &str = "extern \"C\" __global__ void set(int *x, int to) { *x = to; }\n";

/// The modules to generate: each one's name, and the arguments of `codegen kernels`.
#[derive(Default)]
struct Modules(Vec<(String, Vec<String>)>);

impl Modules {
    fn add(&mut self, name: &str, flavor: &str, sources: &[PathBuf], options: &[&str]) {
        let sources = sources.iter().map(|it| it.to_str().unwrap());
        let arguments = sources.chain(["--for", flavor]).chain(options.iter().copied());
        self.0.push((format!("{name}_{flavor}"), arguments.map(String::from).collect()));
    }

    /// Returns the `mod` lines.
    fn generate(&self, folder: &Path) -> String {
        self.0.par_iter().for_each(|(name, arguments)| {
            let out = folder.join(name).with_extension("rs");
            exits(0, codegen().args(["kernels", "--out"]).arg(out).args(arguments));
        });
        self.0.iter().map(|(name, _)| format!("mod {name};\n")).collect()
    }
}

/// `with_cases` adds a module for each small case, which CI has no need to build twice.
fn prepared(name: &str, architectures: &str, with_cases: bool) -> Package {
    let package = Package::for_launchers(name);
    let folder = package.folder();
    for (from, to) in [("golden", ""), ("programs", ""), ("project", "project"), ("cases", "cases")]
    {
        for path in files(&here(from))
            .into_iter()
            .filter(|it| from != "golden" || it.extension().unwrap() != "rs")
        {
            write(&folder.join(to).join(path.file_name().unwrap()), fs::read(&path).unwrap());
        }
    }
    let own = |name: &str| [folder.join(name).with_extension("cu")];
    let (at_load, embedded) = (["--ctk", RELEASE], ["--arch", architectures]);
    let by_nvcc = ["--compiler", "nvcc", "--arch", "sm_80"];
    let mut modules = Modules::default();

    for flavor in FLAVORS {
        modules.add("golden", flavor, &own("golden"), &[&GOLDEN_NAMES[..], &at_load].concat());
        modules.add("embedded", flavor, &own("golden"), &[&GOLDEN_NAMES[..], &embedded].concat());
    }
    let edits = [
        ("body", "= to", "= to + 1"),
        ("signature", "int to", "double to"),
        ("header", "extern", "#include \"new.h\"\nextern"),
        ("broken", "= to", "= too"),
    ];
    for (name, ..) in edits {
        write(&own(name)[0], EDITED);
        modules.add(name, "core", &own(name), &at_load);
    }
    modules.add("signature", "cudarc", &own("signature"), &at_load);

    let candle = |file: &str| [corpus::folder(CANDLE).join("src").join(file).with_extension("cu")];
    ["affine", "reduce", "fill"]
        .iter()
        .for_each(|file| modules.add(file, "core", &candle(file), &at_load));
    modules.add("sort", "cudarc", &candle("sort"), &by_nvcc);
    modules.add("ternary", "cudarc", &candle("ternary"), &embedded);

    let (sources, shift) =
        ([own("project/scale"), own("project/shift")].concat(), ["--generic", "shift=shift_f*"]);
    modules.add("project", "core", &sources, &[shift, at_load].concat());
    modules.add("project", "cudarc", &sources, &[shift, embedded].concat());
    modules.add("project_nvcc", "core", &sources, &[&shift[..], &by_nvcc].concat());

    let own_build = ["--compiler", "nvcc", "--ctk", FIRST];
    modules.add("int64_instance", "core", &own("cases/int64_instance"), &at_load);
    for name in ["int64_instance", "unnamed_namespace", "static_function_argument"] {
        modules.add(&format!("{name}_nvcc"), "core", &own(&format!("cases/{name}")), &own_build);
    }
    let ops = [corpus::folder(MISTRAL_QUANT).join("kernels/ops/ops.cu")];
    modules.add("mistral", "core", &ops, &by_nvcc);
    modules.add("mistral_host", "core", &ops, &["--host-functions", "--ctk", FIRST]);

    let first_case = modules.0.len();
    for name in cases::accepted().filter(|_| with_cases) {
        let source = own(&format!("cases/{name}"));
        modules.add(
            &format!("case_{name}"),
            "core",
            &source,
            &["--compiler", "nvcc", "--arch", "sm_90a"],
        );
        if cases::DEVICE_ONLY.contains(&&*name) {
            modules.add(&format!("at_load_{name}"), "core", &source, &at_load);
        }
    }
    for (name, options) in [("nvrtc", &at_load[..]), ("embedded", &embedded), ("nvcc", &by_nvcc)] {
        let options = [options, &["--", "-rdc=true"]].concat();
        modules.add(&format!("relocatable_{name}"), "core", &own("cases/uint"), &options);
    }
    let mut text = modules.generate(folder);
    text += "fn every_case_loads() -> Outcome {\n    let (gpu, mut failures) = (Device::new(0)?, Vec::new());\n";
    for (name, _) in &modules.0[first_case..] {
        let rust = fs::read_to_string(folder.join(name).with_extension("rs")).unwrap();
        let each =
            String::from_iter(judge::names(&rust).iter().map(|it| format!("it.{it}.get()?; ")));
        let load = format!("{name}::Kernels::load(&gpu).and_then(|it| {{ {each}Ok(()) }})");
        writeln!(text, "    failures.extend({load}.err().map(|it| ({name:?}, it)));").unwrap();
    }
    text += "    assert!(failures.is_empty(), \"{failures:#?}\");\n    Ok(())\n}\n";
    write(&folder.join("modules.rs"), text);

    edits.iter().for_each(|(name, old, new)| write(&own(name)[0], EDITED.replace(old, new)));
    package.program("main", &fs::read_to_string(here("programs/main.rs")).unwrap());
    package
}

#[test]
#[ignore = "needs the network: downloads NVRTC, nvcc and other projects' kernels"]
fn the_gpu_program_passes_clippy() {
    let diagnostics = prepared("kernels-checked", "sm_75,sm_80", false).clippy();
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");
}

#[test]
#[ignore = "needs a GPU: run scripts/gpu-test"]
fn the_gpu_program_builds_on_request() {
    // No cubin is for a GPU after sm_89, so those load the PTX.
    let package = prepared("kernels-gpu", "sm_75,sm_80", true);
    host_functions::link(&package, &corpus::folder(MISTRAL_QUANT).join("kernels/ops/ops.cu"));
    let to = env::var_os("GPU_TEST_PROGRAM").expect("run scripts/gpu-test");
    fs::copy(package.build_optimized("main"), to).unwrap();
}
