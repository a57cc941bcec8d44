//! Tests that `--used-by` and `min-version` look at every library that the code uses, or fail.

use std::fs;

use ctk_testkit::sandbox::Sandbox;
use ctk_testkit::{root, write};
use tempfile::TempDir;

use super::{folder_with, run_in, run_on};

/// A project that commits these of our snapshots, and whose `a.rs` is `code`.
fn project(manifest: &str, snapshots: &[&str], code: &str) -> TempDir {
    let manifest = format!("format = 1\n{manifest}");
    let folder = folder_with(&[("headers-manifest.toml", &manifest), ("a.rs", code)]);
    let mut record = "ctk-codegen files 1\n".to_owned();
    for snapshot in snapshots {
        let path = format!("generated/api/{snapshot}.txt");
        write(&folder.path().join(&path), fs::read(root().join(&path)).unwrap());
        record += &format!("api/{snapshot}.txt\n");
    }
    write(&folder.path().join("generated/.codegen-files"), record);
    folder
}

#[test]
fn a_library_without_a_snapshot_is_fetched_or_the_run_fails() {
    let said = run_on("cuptiSubscribe()", "diff 12.8 13.0 --used-by src --fail-on abi");
    said.says("12.8.1 has no snapshot of cupti").refuses("--offline");

    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", "typedef enum { ALPHA_SLOW, ALPHA_FAST = 7 } alphaMode;");
    sandbox.ok("--ctk 2.0.0,2.1.0");
    sandbox.edit_manifest(r#"["alpha", "beta"]"#, r#"["alpha"]"#);
    sandbox.ok("--all --allow-breaking");
    sandbox.write("project/a.rs", "betaRun()");
    let compared = sandbox.ok("diff 2.0 2.1 --used-by a.rs --format json").stdout;
    assert!(compared.contains("\"not_compared\": []"), "{compared}");
    sandbox.remove("cache");
    sandbox.fails("diff 2.0 2.1 --used-by a.rs --offline").says("no snapshot of beta");
    sandbox.fails("min-version a.rs").says("the code uses beta");
}

#[test]
fn a_side_without_a_library_that_the_code_uses_is_an_error() {
    let files = [("a.rs", "nvrtcVersion(); cuInit(0)"), ("new/nvrtc.h", "int nvrtcVersion(void);")];
    let folder = folder_with(&files);
    run_in(folder.path(), "diff 13.3 new --used-by a.rs").refuses("the code uses driver");
    run_in(folder.path(), "diff 13.3 new --used-by a.rs --lib nvrtc").says("leaves out driver");
    // cuFile is older than its first wheel, whereas nvFatbin is new in 12.4.
    run_on("cuFileRead()", "diff 12.4 12.9 --used-by src").refuses("12.4.1 has no headers");
    run_on("nvFatbinCreate()", "diff 12.3 12.4 --used-by src").prints("only 12.4.1 has nvfatbin");
}

#[test]
fn a_project_that_commits_one_library_still_checks_the_others() {
    let manifest = "releases = ['13.3.0']\ndefault_libraries = ['nvrtc']";
    let folder = project(manifest, &["13.3.0/nvrtc"], "v13_3::cufile::cuFileGetStatsL1");
    let said = run_in(folder.path(), "diff 13.3 13.4 --used-by a.rs --fail-on abi");
    said.prints("CUfileStatsLevel1_t").exited(1);
    write(&folder.path().join("a.rs"), "v13_3::nvrtc::nvrtcVersion; v13_3::driver::cuMemAdvise");
    let outside = run_on("v13_3::driver::cuMemAdvise", "min-version src");
    assert!(outside.output().starts_with("driver: CUDA 12.2\n"));
    run_in(folder.path(), "min-version a.rs").prints("toolkit: CUDA 12.0\n");
}

#[test]
fn a_deleted_snapshot_is_an_error() {
    let snapshots = ["13.0.2/cufft", "13.1.1/cufft"];
    let folder = project("releases = ['13.0.2', '13.1.1']", &snapshots, "cufftPlan1d()");
    let generated = folder.path().join("generated");
    run_in(folder.path(), "min-version a.rs").exited(0);
    fs::remove_file(generated.join("api/13.0.2/cufft.txt")).unwrap();
    let commands = ["min-version a.rs", "diff 13.0 13.1 --used-by a.rs"];
    for line in commands {
        run_in(folder.path(), line).refuses("generated/api/13.0.2/cufft.txt is missing");
    }
    fs::remove_file(generated.join(".codegen-files")).unwrap();
    for line in commands {
        run_in(folder.path(), line)
            .refuses("13.1.1/cufft.txt is based on a snapshot that is missing");
    }
}

#[test]
fn a_gate_on_code_that_names_nothing_does_not_pass() {
    let code = "fn main() { wrapper::run() }";
    run_on(code, "diff 13.3 13.4 --used-by . --fail-on abi").refuses("uses no declaration");
    run_on(code, "diff 13.3 13.4 --used-by .").says("uses no declaration").prints("no changes");
}
