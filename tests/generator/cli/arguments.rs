//! Tests the flags, `list` and `completions`.

use std::process::Stdio;

use clap::CommandFactory;
use ctk_codegen::cli::Cli;
use ctk_codegen::model::ReleaseSpec;
use ctk_codegen::project::manifest::Manifest;
use ctk_testkit::exits;
use ctk_testkit::sandbox::*;

#[test]
fn the_arguments_are_consistent() {
    Cli::command().debug_assert();
}

#[test]
fn releases_are_taken_as_people_write_them() {
    for (typed, meant) in
        [("v13.3.0", "13.3.0"), ("13.3", "13.3"), ("V13.3", "13.3"), ("13.4.1.0", "13.4.1")]
    {
        assert_eq!(typed.parse::<ReleaseSpec>().unwrap().to_string(), meant);
    }
    for typed in ["13", "latest", "13.x", "13.3.0.1", "99999.0"] {
        Sandbox::new().fails(&format!("--ctk {typed}")).says("write one like 13.3.0");
    }
}

#[test]
fn libraries_are_taken_by_any_name_and_bring_what_they_need() {
    let select = |typed: &[&str]| {
        let typed: Vec<String> = typed.iter().map(|name| name.to_string()).collect();
        Manifest::embedded().unwrap().select(&typed, &[]).unwrap().libraries
    };
    assert_eq!(select(&["nvJitLink", " cudart", "CUDA"]), ["driver", "runtime", "nvjitlink"]);
    assert_eq!(select(&["cufile"]), ["driver", "cufile"]);
}

#[test]
fn an_unknown_library_or_target_gets_the_valid_names() {
    let sandbox = Sandbox::new();
    sandbox
        .fails("--ctk 2.0.0 --out ../out --lib alpah")
        .says("did you mean `alpha`?")
        .says("nvrtc");
    sandbox.fails("--ctk 2.0.0 --out ../out --target wasm32").says("x86_64-pc-windows-msvc");
    assert_eq!(sandbox.pip_runs(), 0);
}

#[test]
fn flags_that_cannot_work_together_are_explained() {
    let sandbox = Sandbox::new();
    for flag in ["--lib alpha", "--target linux-x86_64", "--text header"] {
        sandbox.fails(&format!("--ctk 2.0.0 {flag}")).says("always follows the manifest");
    }
    sandbox.fails("").says("Usage");
    sandbox.fails("--offline").says("name a release with --ctk");
    sandbox.fails("--out ../out").says("name a release with --ctk");
    sandbox.fails("--ctk 2.0.0 --ctk 2.0.1").says("both be the module v2_0");
    sandbox.fails("--all list").says("may come before a command");
    sandbox.fails("--manifest ../absent.toml list").says("absent.toml does not exist");
}

#[test]
fn out_is_narrowed_and_changes_nothing_else() {
    let sandbox = Sandbox::new();
    let before = sandbox.tree("project");
    sandbox
        .ok("--ctk 2.0.0 --out ../out --lib First --target linux-x86_64")
        .prints("1 library on 1 target");
    assert!(sandbox.path("out/Cargo.toml").is_file());
    assert!(!sandbox.read("pip.log").contains("acme-beta"));
    assert_eq!(sandbox.tree("project"), before);
}

#[test]
fn out_remembers_its_releases_and_can_be_checked() {
    let sandbox = Sandbox::new();
    sandbox.ok("--ctk 2.0.0 --out ../out");
    sandbox.ok("--check --out ../out").prints("up to date");
    sandbox.write("out/src/lib.rs", "// edited\n");
    sandbox.stale("--check --out ../out").prints("-// edited").prints("run `codegen --out ../out`");
    sandbox.ok("--out ../out").prints("1 file written");
}

#[test]
fn out_refuses_a_foreign_folder_before_any_download() {
    let sandbox = Sandbox::new();
    sandbox.write("out/notes.txt", "mine");
    sandbox.fails("--ctk 2.0.0 --out ../out").says("not empty");
    assert_eq!(sandbox.pip_runs(), 0);
}

#[test]
fn outside_a_project_the_embedded_manifest_serves() {
    let sandbox = Sandbox::new();
    sandbox.remove("project/headers-manifest.toml");
    sandbox.ok("list").prints("manifest: built in").prints("13.3.0");
    sandbox.write(
        "home/nvrtc.h",
        "typedef enum { NVRTC_SUCCESS } nvrtcResult;\nnvrtcResult nvrtcTry(void);\n",
    );
    sandbox.ok("--cuda-home ../home --ctk 13.3").prints("Wrote ctk-bindings");
    assert!(sandbox.path("project/ctk-bindings/Cargo.toml").is_file());
}

#[test]
fn list_says_what_is_committed_and_cached() {
    let sandbox = Sandbox::new();
    let row = |name: &str| {
        let table = sandbox.ok("list").stdout;
        let line = table.lines().find(|line| line.starts_with(name)).unwrap();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    sandbox.ok("--ctk 2.0.0 --out ../out --target linux-x86_64");
    assert_eq!(
        row("2.0.0"),
        "2.0.0 v2_0 no 2 of 4 wheels linux-x86_64, linux-aarch64, windows-x86_64"
    );
    sandbox.ok("--ctk 2.0.0");
    assert!(row("2.0.0").starts_with("2.0.0 v2_0 yes yes "));
    assert_eq!(row("beta"), "beta Beta yes alpha");
    assert_eq!(row("driver"), "driver CUDA driver no cuda");
}

#[test]
fn completions_know_the_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sandbox.ok(&format!("completions {shell}")).prints("cuda-home");
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        exits(0, sandbox.command("completions bash").stdout(Stdio::from(writer))).stderr,
        ""
    );
}
