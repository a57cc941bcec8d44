//! What the command refuses. The sandbox checks that each refusal leaves the project as it was.

use super::*;

#[test]
fn a_name_that_cannot_be_used_is_refused_before_any_download() {
    let sandbox = sandbox();
    for (name, cause) in [
        ("beta", "has beta already"),
        ("first", "has alpha already"),
        ("cublas", "is built in"),
        ("crt", "a component called crt"),
        ("Spark", "use only a-z"),
        ("../spark", "use only a-z"),
        ("fn", "not be a keyword"),
        ("shared", "the generated crate needs that name"),
    ] {
        sandbox.fails(&format!("add-library {name} --wheel acme-spark==1")).says(cause);
    }
    assert_eq!(sandbox.pip_runs(), 0);
}

#[test]
fn a_source_that_is_not_there_is_named() {
    let sandbox = sandbox();
    sandbox.publish_wheel("acme-empty", "1", "any", "", &[("empty/__init__.py", "")]);
    for (source, cause) in [
        ("", "--wheel"),
        ("--wheel a --folder b", "cannot be used with"),
        ("--wheel spark.whl", "unzip"),
        ("--wheel acme-spark>=1", "not a valid wheel name"),
        ("--wheel acme-spark==1", "pip cannot find acme-spark==1"),
        ("--wheel acme-spark==1 --offline", "without --offline"),
        ("--wheel acme-spark-cu13", "a major release of CUDA that this project does not have"),
        ("--wheel a --wheel b", "both wheels for CUDA 2.x"),
        ("--wheel acme-empty==1", "contains no C header"),
        ("--folder nowhere", "nowhere is not a folder"),
    ] {
        sandbox.fails(&format!("add-library spark {source}")).says(cause);
    }
}

#[test]
fn a_project_that_is_not_ready_is_told_the_next_step() {
    let sandbox = Sandbox::new();
    sandbox.fails("add-library spark --folder .").says("codegen --ctk");
    sandbox.write(MANIFEST, "format = 1\ncomponents = { nvml = { portable = true } }\n");
    sandbox.fails("add-library spark --folder .").says("in braces");
    sandbox.remove(MANIFEST);
    sandbox.fails("add-library spark --folder .").says("codegen init");
}

#[test]
fn warnings_may_not_hide_every_error() {
    let sandbox = sandbox();
    sandbox.write("project/vendor/spark.h", SPARK);
    sandbox.ok("add-library spark --folder vendor");
    sandbox.edit("project/annotations/spark.toml", "type =", "positive_warnings = true\ntype =");
    sandbox.fails("--ctk 2.0.0 --lib spark --out ../out").says("has no code below zero");
}

#[test]
fn headers_without_a_function_are_no_success() {
    let sandbox = sandbox();
    sandbox.write("project/vendor/spark.h", "long double sparkHeat(void);");
    sandbox.fails("add-library spark --folder vendor").says("can be called from Rust");
    let typedefs = "typedef int sparkLight_t(int);\nstatic inline int sparkOne(void) { return 1; }";
    sandbox.write("project/vendor/spark.h", typedefs);
    sandbox.fails("add-library spark --folder vendor").says("found no function to bind");

    // Written by hand, such an entry still gives its types.
    let tables = "[components.spark]\nfolder = 'vendor'\n\
                  [libraries.spark]\ncomponents = ['spark']\nheaders.required = ['spark.h']\n";
    sandbox.extend_manifest(tables);
    sandbox.ok("--ctk 2.0.0 --lib spark --out ../out").says("spark has no function in 2.0.0");
}
