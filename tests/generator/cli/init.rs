//! `codegen init`. It follows the built-in manifest, so the index has a made-up release of that toolkit.

use std::process::Command;

use ctk_testkit::finish;
use ctk_testkit::sandbox::*;

const INIT: &str = "init --ctk 13.99.0 --lib NVRTC";

fn empty_folder() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.remove("project/headers-manifest.toml");
    let needs = "Requires-Dist: nvidia-cuda-nvrtc==13.99.0\n";
    sandbox.publish_wheel("cuda-toolkit", "13.99.0", "any", needs, &[]);
    let header = "typedef enum { NVRTC_SUCCESS } nvrtcResult;\nnvrtcResult nvrtcVersion(int *major, int *minor);\n";
    let files = [("nvidia/include/nvrtc.h", header)];
    sandbox.publish_wheel("nvidia-cuda-nvrtc", "13.99.0", LINUX, "", &files);
    sandbox
}

#[test]
fn the_project_is_generated_and_passes_the_check() {
    let sandbox = empty_folder();
    sandbox
        .ok(&format!("{INIT} --name acme-cuda"))
        .prints("Created headers-manifest.toml\nCreated .gitignore\n")
        .prints(
            r#"acme-cuda = { path = "generated/ctk-bindings", features = ["v13_99", "nvrtc"] }"#,
        );
    sandbox.ok("--check --offline");
    let cargo = || sandbox.read("project/generated/ctk-bindings/Cargo.toml");
    assert!(cargo().contains("name = \"acme-cuda\"") && !cargo().contains("driver"));

    // Each key that the manifest offers in a comment is a real one.
    for key in ["description", "repository", "license"] {
        sandbox.edit_manifest(&format!("# {key} ="), &format!("{key} ="));
    }
    sandbox.ok("--all");
    assert!(cargo().contains("repository = \"https://example.com/our/bindings\""));
}

#[test]
fn a_chosen_version_goes_into_the_manifest() {
    let sandbox = empty_folder();
    sandbox.publish_wheel(
        "nvidia-nccl-cu13",
        "2.99",
        LINUX,
        "",
        &[("include/nccl.h", "int f(void);")],
    );
    // Our own headers stand in for those of the libraries that it needs.
    let needs = "Requires-Dist: nvidia-cuda-runtime==13.98.0\nRequires-Dist: nvidia-cuda-crt==13.98.0\n\
                 Requires-Dist: nvidia-cuda-cccl==13.98.0\n";
    sandbox.publish_wheel("cuda-toolkit", "13.98.0", "any", needs, &[]);
    let names = ["cuda.h", "cuda_runtime_api.h", "library_types.h", "cuda_fp16.h", "cuda_bf16.h"];
    let paths = names.map(|name| format!("include/{name}"));
    let files = paths.each_ref().map(|path| (&**path, "int g(void);"));
    for wheel in ["nvidia-cuda-runtime", "nvidia-cuda-crt", "nvidia-cuda-cccl"] {
        sandbox.publish_wheel(wheel, "13.98.0", LINUX, "", &files);
    }
    sandbox.ok("init --ctk 13.98.0 --lib nccl=2.99");
    assert!(sandbox.read("project/headers-manifest.lock").contains("nvidia-nccl-cu13==2.99"));
    sandbox.ok("--check");
}

#[test]
fn it_overwrites_nothing() {
    for (file, message) in [
        ("headers-manifest.toml", "a project already"),
        ("headers-manifest.lock", "overwrites nothing"),
        ("generated/ctk-bindings/Cargo.toml", "overwrites nothing"),
        ("generated", "overwrites nothing"),
    ] {
        let sandbox = empty_folder();
        sandbox.write(&format!("project/{file}"), "mine");
        sandbox.fails(INIT).says(message);
        assert_eq!(sandbox.pip_runs(), 0);
    }
    let sandbox = empty_folder();
    let own = [".gitignore", "README.md", "Cargo.toml"].map(|file| format!("project/{file}"));
    own.iter().for_each(|file| sandbox.write(file, "mine"));
    sandbox.ok(INIT);
    assert!(own.iter().all(|file| sandbox.read(file) == "mine"));
}

#[test]
fn a_failure_leaves_the_folder_as_it_was() {
    let sandbox = empty_folder();
    sandbox.fails("init --lib nvrct").says("did you mean `nvrtc`?");
    sandbox.fails("init --name 3d").says("begin with a letter");
    sandbox.fails("init --offline").says("--offline forbids");
    sandbox.fails("init --manifest absent/bindings.toml").says("cannot open the project");
    sandbox.ok(INIT);
}

/// The system kills a process that writes past its limit on the size of a file.
#[test]
fn a_run_that_is_killed_while_it_writes_can_be_finished() {
    let mut finished_by = Vec::new();
    for bytes in [0, 100, 2000] {
        let sandbox = empty_folder();
        sandbox.ok("--ctk 13.99.0 --lib nvrtc --out ../fills-the-cache");
        let init = sandbox.command(INIT);
        let mut limited = Command::new("prlimit");
        limited.args([&format!("--fsize={bytes}"), "--core=0"]).arg(init.get_program());
        limited.args(init.get_args()).current_dir(sandbox.path("project"));
        limited.env("CTK_CODEGEN_CACHE", sandbox.path("cache"));
        assert_eq!(finish(limited.arg("--offline")).status.code(), None, "it was not killed");

        let has_manifest = sandbox.path("project/headers-manifest.toml").exists();
        finished_by.push(if has_manifest { "--all" } else { INIT });
        sandbox.ok(finished_by.last().unwrap());
        sandbox.ok("--check");
        assert!(sandbox.read("project/.gitignore").contains("Cargo.lock"));
        assert!(
            sandbox.tree("project").keys().all(|path| !path.to_str().unwrap().contains("draft"))
        );
    }
    assert_eq!(finished_by, [INIT, INIT, "--all"]);
}
