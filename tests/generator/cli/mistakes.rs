//! Checks that a run says what it bound, and warns of what a project says in vain.

use ctk_codegen::model::History;
use ctk_testkit::assert_has;
use ctk_testkit::sandbox::*;
use ctk_testkit::stages::{COMMITTED, PROJECT, made_up};

fn warnings(said: &ctk_testkit::Said) -> Vec<&str> {
    said.stderr.lines().filter(|line| line.starts_with("warning:")).collect()
}

#[test]
fn every_run_counts_by_library_and_says_where_the_skipped_are() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.0.0", &format!("{MODES} int alphaMore(void); long double alphaWide(void);"));
    let counts = "\n  alpha 2 (1)  beta 1 (0)\n";
    let said = sandbox.ok("--ctk 2.0.0 --out ../out");
    assert_eq!(warnings(&said), [""; 0]);
    said.prints(counts).prints("read ../out/skipped.txt");
    assert_has(&sandbox.read("out/skipped.txt"), &["[alpha]\nalphaWide: ", "long double"]);
    sandbox.ok("--ctk 2.0.0").prints(counts).prints("generated/api/2.0.0/");
    assert_has(&sandbox.read("project/generated/api/2.0.0/alpha.txt"), &["skipped alphaWide"]);
}

#[test]
fn a_listed_header_that_is_not_owned_is_named() {
    let sandbox = Sandbox::new();
    sandbox.edit_manifest("owns = [\"beta.h\"]", "owns = [\"beta_*.h\"]");
    sandbox.ok("--ctk 2.0.0 --out ../out").says("beta: no function of beta.h").prints("beta 0 (0)");
}

#[test]
fn a_library_without_file_names_for_its_release_is_named() {
    let sandbox = Sandbox::new();
    sandbox.edit_manifest("load.linux = { 2 = [\"libbeta.so.2\"] }", "");
    sandbox.edit_manifest("load.windows = { 2 = [\"beta.dll\"] }", "");
    sandbox.edit_manifest("{ 2 = [\"alpha.dll\"] }", "{ 3 = [\"alpha.dll\"] }");
    let said = sandbox.ok("--ctk 2.0.0");
    let [alpha, beta] = warnings(&said)[..] else { panic!("{}", said.stderr) };
    assert_has(alpha, &["no file name for alpha", "under `load.windows.2`"]);
    assert_has(beta, &["no file name for beta", "`load.linux.2`, `load.windows.2`"]);
}

#[test]
fn a_stray_entry_of_any_table_is_named() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", &format!("{MODES} typedef long alphaLater;"));
    sandbox.write("project/annotations/bet.toml", "format = 1");
    sandbox.write(
        "project/annotations/alpha.toml",
        "format = 1
        status = { type = 'alphaMode', too_small = 'no1', text_macro = 'no2' }
        codes = { ALPHA_SLOW.explanation = 'x', ALPHA_FAST.explanation = 'x', no3.explanation = 'x' }
        handles = { alphaLater = 'in one release', alphaLatter = 'x' }
        flags.no4 = 'x'
        not_flags.no5 = 'x'
        counters.no6 = 'x'
        constant_types = { 'no7*' = { type = 'u8', reason = 'x' }, 'ACME_*' = { type = 'no8', reason = 'x' } }
        exported_inlines.'no9*' = 'x'
        skipped.'no10*' = 'x'
        not_exported.no11.reason = 'x'
        resizable.no12 = 'x'
        versioned_structs = { field = 'no13', suffix = 'no14' }
        roles = { 'alphaStart(mode: alphaMode) -> c_int' = {}, 'no15() -> c_int' = {}, 'no16{a,b}' = {} }
        families.no17 = ['x']",
    );
    let said = sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    let warnings = warnings(&said);
    for number in 1..=17 {
        assert!(warnings.iter().any(|it| it.contains(&format!("no{number}"))), "{warnings:#?}");
    }
    assert_eq!(warnings.len(), 19, "{warnings:#?}");
    said.says("[handles] `alphaLatter` matches no typedef")
        .says("the nearest is `alphaLater`")
        .says("annotations/bet.toml is not read, because its name matches no library")
        .says("rename it to beta.toml");
}

#[test]
fn a_built_in_entry_is_never_the_users_mistake() {
    let sandbox = Sandbox::new();
    sandbox.write("project/headers-manifest.toml", "format = 1\n");
    // Next to nothing of the built-in file matches, nor the enum that this function's role names.
    sandbox.write(
        "home/cuda.h",
        "#define CUDA_VERSION 12000
        typedef enum { CUDA_SUCCESS } CUresult;
        typedef enum { DMA } CUmemRangeHandleType;
        typedef unsigned long long CUdeviceptr;
        #include <stddef.h>
        CUresult cuMemGetHandleForAddressRange(void *handle, CUdeviceptr dptr, size_t size,
            CUmemRangeHandleType handleType, unsigned long long flags);",
    );
    let command = "--cuda-home ../home --out ../out --lib driver";
    assert_eq!(warnings(&sandbox.ok(command)), [""; 0]);

    let copy =
        std::fs::read_to_string(ctk_testkit::root().join("annotations/driver.toml")).unwrap();
    let edited = copy.replacen("[handles]\n", "[handles]\nnosuch = 'x'\n", 1);
    sandbox.write("project/annotations/driver.toml", edited);
    let said = sandbox.ok(command);
    let [warning] = warnings(&said)[..] else { panic!("{}", said.stderr) };
    assert_has(warning, &["nosuch"]);
}

#[test]
fn the_built_in_manifest_earns_no_warning() {
    for library in PROJECT.manifest.libraries.keys() {
        for release in [COMMITTED.first(), COMMITTED.last()].map(|it| it.unwrap().release) {
            let entry = &PROJECT.manifest.libraries[library];
            if PROJECT.manifest.components[&entry.components[0]].wheel.contains_key(&release.major)
            {
                let toolkits = [made_up(library, &release.to_string(), "linux", "function f()")];
                let history = History::new(&toolkits);
                assert_eq!(
                    PROJECT.warnings(
                        &PROJECT.annotations(&[library]).unwrap(),
                        &toolkits,
                        &history
                    ),
                    [""; 0]
                );
            }
        }
    }
}
