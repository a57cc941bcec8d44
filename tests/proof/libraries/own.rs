//! Generates a user's own library from a header folder or a wheel, and calls it.

use std::process::Command;

use ctk_testkit::package::Package;
use ctk_testkit::sandbox::{LINUX, Sandbox};
use ctk_testkit::{c, codegen_in, output, root};

/// `tiny` is a C++ class, so the prototype that takes one is kept from C.
const HEADER: &str = r#"
#include <alpha.h>
#include <assert.h>
#include <stdio.h>
#include <tiny.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef enum { SPARK_OK, SPARK_WET } sparkStatus;
static_assert(sizeof(sparkStatus) == 4, "");
sparkStatus sparkLight(alphaMode mode, FILE *log);
#if defined(__cplusplus)
/** Doubles it. */
sparkStatus sparkDouble(tiny *value);
#endif
void sparkLight_device(void);
#ifdef __cplusplus
}
#endif
"#;

const TINY: &str = "#pragma once\ntypedef struct { unsigned short bits; } tiny_raw;\n";

const CODE: &str = "int flint(void);
int sparkLight(int mode, void *log) { return mode == flint() ? 0 : 1; }
int sparkDouble(unsigned short *value) { *value *= 2; return 0; }";

const ANNOTATIONS: &str = r#"format = 1
status.type = "sparkStatus"
skipped."*_device" = "only a kernel can call it"
codes.SPARK_OK.explanation = "It burns."
codes.SPARK_WET.explanation = "It is too wet."
"#;

/// `flint` has no headers anywhere. It is only loaded, before `spark`, which links it.
const LIBRARIES: &str = r#"
[components.flint]
wheel = { 2 = "acme-flint" }

[libraries.flint]
components = ["flint"]
headers.required = ["flint.h"]
load.linux = { 2 = ["libflint.so.1"] }
load.wheel_folder = { 2 = "flint" }

[libraries.spark]
needs = ["alpha"]
components = ["spark"]
headers.required = ["spark.h"]
headers.owns = ["spark.h"]
headers.first = ["tiny.h"]
headers.cpp_types = { tiny = "tiny_raw" }
load.linux = { 2 = ["libspark.so.1"] }
load.wheel_folder = { 2 = "spark" }
load.needs = ["flint"]
"#;

const PROGRAM: &str = r#"
use ctk_bindings::v2_0::{alpha::alphaMode, spark};

fn main() {
    let light = |mode| unsafe { spark::sparkLight(mode, std::ptr::null_mut::<spark::FILE>()) };
    light(alphaMode::ALPHA_FAST).result().unwrap();
    let mut value = spark::tiny { bits: 21 };
    unsafe { spark::sparkDouble(&mut value) }.result().unwrap();
    print!("{} {}", value.bits, light(alphaMode::ALPHA_SLOW).explanation().unwrap());
}
"#;

fn sandbox(component: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.extend_manifest(&format!("\n[components.spark]\n{component}\n{LIBRARIES}"));
    sandbox.write("project/annotations/spark.toml", ANNOTATIONS);
    sandbox
}

/// Builds `lib<name>.so.1` in a wheel folder of its own, with no path to what it links.
fn install(sandbox: &Sandbox, name: &str, code: &str, links: &[&str]) {
    let file = |name: &str| sandbox.path(&format!("site/nvidia/{name}/lib/lib{name}.so.1"));
    let links = links.iter().map(|name| file(name).display().to_string());
    let options: Vec<_> = links.chain([format!("-Wl,-soname,lib{name}.so.1")]).collect();
    c::library_of(code, file(name), &Vec::from_iter(options.iter().map(String::as_str)));
}

#[test]
fn a_library_from_a_header_folder_is_generated_and_called() {
    let sandbox = sandbox("folder = \"spark/include\"");
    sandbox.write("project/spark/include/spark.h", HEADER);
    sandbox.write("project/spark/include/tiny.h", TINY);
    // The folder is relative to the manifest, wherever the command runs.
    let mut command = sandbox.command("--ctk 2.0.0 --lib spark --text header --out ../../out");
    command.current_dir(sandbox.path("project/spark")).env("PIP_FIND_LINKS", sandbox.path("index"));
    output(&mut command);
    let module: String = sandbox.tree("out/src/v2_0/spark").into_values().collect();
    assert!(module.contains("Doubles it.") && !module.contains("sparkLight_device"));

    install(&sandbox, "flint", "int flint(void) { return 1; }", &[]);
    install(&sandbox, "spark", CODE, &["flint"]);
    let features = "default-features = false, features = ['v2_0', 'spark']";
    let package = Package::with("own-library", &sandbox.path("out"), features);
    let mut program = Command::new(package.program("spark", PROGRAM).build("spark"));
    assert_eq!(output(program.env("PYTHONPATH", sandbox.path("site"))), "42 It is too wet.");
}

#[test]
fn a_library_from_a_wheel_joins_the_project() {
    let sandbox = sandbox("wheel = { 2 = \"acme-spark\" }\nversion = { 2 = \"0.3\" }");
    let files = [("spark/include/spark.h", HEADER), ("spark/include/tiny.h", TINY)];
    sandbox.publish_wheel("acme-spark", "0.3", LINUX, "", &files);
    sandbox.edit_manifest(r#"["alpha", "beta"]"#, r#"["spark"]"#);
    sandbox.ok("--ctk 2.0.0").says("acme-spark==0.3 is not published for linux-aarch64");
    let snapshot = sandbox.read("project/generated/api/2.0.0/spark.txt");
    assert!(snapshot.contains("function sparkDouble(value: *mut tiny) -> sparkStatus"));
    assert!(snapshot.contains("skipped sparkLight_device \"only a kernel can call it\""));
    assert!(sandbox.read("project/headers-manifest.lock").contains("acme-spark==0.3"));
    sandbox.ok("explain SPARK_WET").prints("It is too wet.");
    sandbox.ok("--check --offline");
}

#[test]
fn a_folder_without_the_header_is_an_error() {
    let sandbox = sandbox("folder = \"nowhere\"");
    sandbox.fails("--ctk 2.0.0 --lib spark --out ../out").says("nowhere").says("`folder`");
}

#[test]
fn the_manifest_in_the_manual_works() {
    let page = std::fs::read_to_string(root().join("docs/reference/libraries.md")).unwrap();
    let manifest = page
        .split("```toml\n")
        .find(|block| block.starts_with("format"))
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("project/headers-manifest.toml", manifest);
    let header = "#include <cuda_runtime_api.h>\nint sparkLight(cudaStream_t stream);\n";
    sandbox.write("project/spark/include/spark.h", header);

    let arguments = "--ctk 13.3.0 --lib spark --target linux-x86_64 --out out";
    output(&mut codegen_in(&sandbox.path("project"), arguments));
    let module: String = sandbox.tree("project/out/src/v13_3/spark").into_values().collect();
    assert!(module.contains("fn sparkLight") && module.contains("runtime::cudaStream_t"));
}

#[test]
fn a_header_that_only_linux_has_gets_the_cpp_types_too() {
    let sandbox = sandbox("folder = \"spark/include\"");
    sandbox.edit_manifest(
        "required = [\"spark.h\"]",
        "required = [\"tiny.h\"]\nheaders.linux = [\"spark.h\"]",
    );
    sandbox.write("project/spark/include/spark.h", HEADER);
    sandbox.write("project/spark/include/tiny.h", TINY);
    sandbox.ok("--ctk 2.0.0 --lib spark --target linux-x86_64 --out ../out");
    assert!(sandbox.read("out/src/v2_0/spark/functions.rs").contains("fn sparkDouble("));
}
