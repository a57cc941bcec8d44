//! Small files, each with something that real projects have: host code, a system header, or a
//! dependence on the compiler.

use std::fs;

use ctk_testkit::package::Package;
use ctk_testkit::{Said, assert_has, files, write};
use rayon::prelude::*;

use crate::{FLAVORS, Folder, here, judge};

/// The cases that NVRTC compiles too.
#[rustfmt::skip]
pub const DEVICE_ONLY: [&str; 16] = [
    "constant_hidden_by_later_macro", "incomplete_by_value", "infinity_without_math_h", "int128",
    "int64_instance", "kernel_under_gnuc", "latin1_comment", "layout_under_gnuc", "mutable_member",
    "needs_sm_90a", "own_warnings", "prototype_only", "type_traits_in_body", "uint", "uint_in_body",
    "using_std_trait",
];

/// The cases whose image could not be loaded, each with the cause that the error must name.
const REFUSED: [(&str, &str); 2] = [
    ("launch_inside_kernel", "its device code launches a kernel"),
    ("unresolved_extern", "device code that it does not define"),
];

/// The names of all the other cases.
pub fn accepted() -> impl Iterator<Item = String> {
    let names = files(&here("cases"))
        .into_iter()
        .map(|it| it.file_stem().unwrap().to_str().unwrap().to_owned());
    names.filter(|name| REFUSED.iter().all(|it| it.0 != name))
}

fn case(name: &str) -> Folder {
    let folder = Folder::new("");
    folder.write("k.cu", fs::read(here("cases").join(name).with_extension("cu")).unwrap());
    folder
}

/// What holds with either compiler.
fn check(name: &str, said: &Said, rust: &str) {
    let warnings = Vec::from_iter(said.stderr.lines().filter(|it| it.starts_with("warning")));
    match name {
        "prototype_only" | "incomplete_by_value" => assert_eq!(judge::names(rust), ["here"]),
        "mutable_member" => assert_has(rust, &["c: impl Output<Cached>"]),
        "int128" => assert_has(rust, &["x: impl Output<i128>"]),
        "own_warnings" => {
            assert_eq!(warnings.len(), 2, "{warnings:?}");
            return assert_has(&said.stderr, &["k.cu(1): warning #549", "k.cu(2): warning #940"]);
        }
        "constant_hidden_by_later_macro" => {
            return assert_has(
                rust,
                &["pub const lib_FP_OTHER: i32 = 1;", "pub const MODE_A: i32 = 0;"],
            );
        }
        _ if name.ends_with("under_gnuc") => return,
        _ => {}
    }
    assert!(warnings.is_empty(), "{name}: {warnings:?}");
}

#[test]
#[ignore = "needs the network: downloads nvcc, and the headers of cuBLAS and cuRAND"]
fn nvcc_takes_every_case() {
    let package = Package::for_launchers("cases");
    let modules = Vec::from_iter(accepted()).into_par_iter().enumerate().map(|(index, name)| {
        let (folder, flavor) = (case(&name), FLAVORS[index % 2]);
        let said = folder.with_nvcc(&["--arch", "sm_90a", "--for", flavor]).exited(0);
        let rust = folder.read("k.rs");
        check(&name, &said, &rust);
        match &*name {
            "template_launched_by_host" => {
                assert_eq!(judge::names(&rust), ["scale_float", "scale_double"])
            }
            "layout_under_gnuc" => assert_has(&rust, &["size_of::<P>() == 16"]),
            "kernel_under_gnuc" => assert_eq!(judge::names(&rust), ["a", "b"]),
            _ => {}
        }
        let assertions = judge::assertions(&rust, &judge::without_cub(&judge::embedded_ptx(&rust)));
        write(&package.folder().join(&name).join("mod.rs"), rust + &assertions);
        fs::copy(folder.0.path().join("k.cu"), package.folder().join(&name).join("k.cu")).unwrap();
        format!("mod {name};\n")
    });
    let diagnostics =
        package.program("main", &(modules.collect::<String>() + "fn main() {}")).clippy();
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");

    for (name, cause) in REFUSED {
        case(name).with_nvcc(&["--arch", "sm_90a"]).refuses(cause);
        case(name).with_nvcc(&[]).refuses(cause);
        case(name).with_nvcc(&["--arch", "sm_90a", "--", "-rdc=true"]).refuses(cause);
        // The way out that the error names.
        case(name).with_nvcc(&["--", "-rdc=true"]).exited(0);
    }
}

#[test]
fn nvrtc_takes_the_cases_without_host_code() {
    DEVICE_ONLY.par_iter().for_each(|name| {
        let folder = case(name);
        let (said, rust) = (
            folder.generate(&[]).exited(0).says("for sm_90a, with NVRTC 13.3"),
            folder.read("k.rs"),
        );
        check(name, &said, &rust);
        assert_eq!(rust.contains("pub fn from_module"), *name != "layout_under_gnuc", "{name}");
        match *name {
            "kernel_under_gnuc" => assert_has(
                &said.stderr,
                &["warning: only one of NVRTC and nvcc has `b`", "--compiler nvcc"],
            ),
            "layout_under_gnuc" => assert_has(
                &said.stderr,
                &["warning: NVRTC and nvcc differ on `P`", "--compiler nvcc"],
            ),
            "int64_instance" => assert_has(&rust, &["\"_Z3addIxEvPT_x\"", "\"_Z3addIlEvPT_l\""]),
            _ => {}
        }
    });
    case("layout_under_gnuc")
        .generate(&["--for", "cudarc"])
        .refuses("neither `load` nor `from_module`");
}

#[test]
fn nvrtc_refuses_what_could_not_be_loaded() {
    for (name, cause) in REFUSED {
        case(name).generate(&[]).refuses(cause);
        case(name).generate(&["--", "-rdc=true"]).refuses(cause);
    }
}

#[test]
fn host_code_gets_the_command_for_nvcc_in_the_first_line() {
    let names = [
        "check_macro_keeps_host_fn",
        "host_class_field",
        "platform_error",
        "template_launched_by_host",
    ];
    names.par_iter().for_each(|name| {
        let said = case(name).generate(&["-DN=1"]).exited(2);
        let first = said.stderr.lines().find(|line| line.starts_with("error")).unwrap();
        assert_has(
            first,
            &["run `codegen kernels k.cu --out k.rs --compiler nvcc --ctk 13.3.0 -D N=1`"],
        );
    });
    let said = Folder::new("__global__ void k(int *x) { *x = y; }").generate(&[]).exited(2);
    assert!(!said.stderr.contains("nvcc"), "{}", said.stderr);
}

#[test]
fn errors_come_before_warnings() {
    let source =
        "__global__ void a(float *x) { int i; x[i] = 1; }\n__global__ void b() { int x = ; }";
    let said = Folder::new(source).generate(&[]).exited(2);
    assert!(
        said.stderr.find("k.cu(2): error").unwrap() < said.stderr.find("k.cu(1): warning").unwrap()
    );
    assert!(!said.stderr.contains("Rust launchers"), "{}", said.stderr);
}

#[test]
fn a_source_may_define_what_nvcc_implies_in_its_own_way() {
    let own = "typedef unsigned long uint64_t;\n#ifndef M_PI\n#define M_PI 3.0f\n#endif\n__global__ void k(uint64_t) {}";
    let rust = Folder::new(own).rust(&[]);
    assert_has(&rust, &["pub const M_PI: f32 = 3.0;"]);
    assert!(!rust.contains("ctk_implied.h"));
    let limits = "#include <limits>\n__global__ void k(float *x) { *x = std::numeric_limits<float>::max() + M_PI; }";
    assert_has(&Folder::new(limits).rust(&[]), &["--pre-include=ctk_implied.h"]);
}
