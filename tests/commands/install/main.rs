//! Installs the generator and the crate as users do: from git, and from a package.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ctk_testkit::{codegen, finish, output, root, scratch, write};

const PROGRAM: &str = r#"
use ctk_bindings::v13_3::driver::CUresult;
fn main() { print!("{:?}", CUresult(700)) }
"#;

/// One target folder for all of these, so that the dependencies build once.
fn target() -> PathBuf {
    scratch("install")
}

fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut cargo = ctk_testkit::cargo(folder, &target());
    cargo.args(arguments.split(' '));
    cargo
}

fn program(folder: &Path, dependency: &str, source: &str) {
    let manifest =
        format!("[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{dependency}\n");
    write(&folder.join("Cargo.toml"), manifest);
    write(&folder.join("src/main.rs"), source);
}

/// Installs `codegen` from `source`, removes `scratch`, and does the main job in an empty folder.
fn installs_and_generates(source: &[&str], scratch: Option<&Path>) {
    let folder = tempfile::tempdir().unwrap();
    output(cargo(folder.path(), "install --debug --locked --root tools").args(source));
    scratch.into_iter().for_each(|scratch| fs::remove_dir_all(scratch).unwrap());
    let user = folder.path().join("user");
    fs::create_dir(&user).unwrap();
    let codegen = |place: &Path, arguments: &str| {
        let mut command = Command::new(folder.path().join("tools/bin/codegen"));
        output(command.current_dir(place).args(arguments.split(' ')))
    };
    codegen(&user, "--ctk 13.3.0");
    assert!(codegen(&user, "explain 700").contains("CUDA_ERROR_ILLEGAL_ADDRESS"));
    program(&user, "ctk-bindings.path = 'ctk-bindings'", PROGRAM);
    assert_eq!(output(&mut cargo(&user, "run")), "CUDA_ERROR_ILLEGAL_ADDRESS");

    let project = folder.path().join("project");
    fs::create_dir(&project).unwrap();
    assert!(codegen(&project, "init").contains("ctk-bindings = { path ="));
    assert!(codegen(&project, "--check --offline").contains("up to date"));

    write(&user.join("k.cu"), "#include <stdint.h>\n__global__ void k(uint8_t x, float4 y) {}");
    assert!(codegen(&user, "kernels k.cu --out k.rs --ctk 13.3.0").contains("1 launcher"));
}

#[test]
#[ignore = "slow: builds the generator again"]
fn the_generator_installs_from_git() {
    installs_and_generates(
        &["--git", &format!("file://{}", root().display()), "ctk-codegen"],
        None,
    );
}

/// Packages the workspace without building it, and unpacks the three crates that are published.
fn unpacked_packages(folder: &Path) -> [PathBuf; 3] {
    output(&mut cargo(root(), "package --workspace --no-verify --allow-dirty"));
    let version = output(codegen().arg("--version"));
    ["ctk-codegen", "ctk-bindings", "ctk-core"].map(|name| {
        let package = format!("{name}-{}", version.split_whitespace().last().unwrap());
        let archive = target().join(format!("package/{package}.crate"));
        assert!(archive.metadata().unwrap().len() < 10_000_000);
        output(Command::new("tar").arg("xzf").arg(archive).current_dir(folder));
        let unpacked = folder.join(package);
        let manifest: toml::Table =
            fs::read_to_string(unpacked.join("Cargo.toml")).unwrap().parse().unwrap();
        let readme =
            fs::read_to_string(unpacked.join(manifest["package"]["readme"].as_str().unwrap()));
        assert!(
            readme.unwrap().contains(&format!("# {name}\n"))
                && unpacked.join("LICENSE-MIT").exists()
        );
        unpacked
    })
}

#[test]
#[ignore = "slow: builds the generator and the crates again"]
fn the_packages_install_and_build_the_readmes_example_by_themselves() {
    let folder = tempfile::tempdir().unwrap();
    let [generator, bindings, core] = unpacked_packages(folder.path());
    let dependency = format!(
        "ctk-core = {{ path = {core:?}, features = ['half', 'cublas', 'curand', 'nvtx'] }}\n\
         [patch.crates-io]\nctk-bindings.path = {bindings:?}"
    );
    runs_the_readmes_example(&dependency);
    installs_and_generates(&["--path", generator.to_str().unwrap()], Some(&generator));
}

#[test]
#[ignore = "slow: builds the crates again"]
fn the_readmes_example_runs_on_a_git_dependency() {
    runs_the_readmes_example(&format!("ctk-core.git = 'file://{}'", root().display()));
}

fn runs_the_readmes_example(dependency: &str) {
    let (folder, example) = (tempfile::tempdir().unwrap(), root().join("examples/kernels"));
    program(folder.path(), dependency, "");
    for file in ["main.rs", "saxpy.rs", "saxpy.cu"] {
        fs::copy(example.join(file), folder.path().join("src").join(file)).unwrap();
    }
    let said = finish(cargo(folder.path(), "run").env("CTK_DRIVER_PATH", "/nowhere")).exited(1);
    assert!(said.stderr.contains("LIBRARY_NOT_LOADED"), "{}", said.stderr);
}

#[test]
#[ignore = "slow: builds the crate again"]
fn the_crate_is_a_git_dependency_and_links_only_what_is_called() {
    let calls = r#"
        use ctk_bindings::v13_3::driver::{self, checked};
        fn main() { unsafe {
            let _ = (driver::cuInit(0), driver::cuCtxSynchronize(), driver::cuProfilerStop());
            print!("{}", checked::cuDeviceGetCount().is_ok() && checked::cuMemAlloc(1).is_ok());
        } }"#;
    let folder = tempfile::tempdir().unwrap();
    program(
        folder.path(),
        &format!("ctk-bindings = {{ git = 'file://{}', features = ['v13_3'] }}", root().display()),
        calls,
    );
    output(&mut cargo(folder.path(), "build --release"));
    let symbols = output(Command::new("nm").arg("-C").arg(target().join("release/user")));
    let statics = symbols
        .lines()
        .filter_map(|line| line.split("::symbols::").nth(1)?.split(['.', ':']).next());
    let mut linked: Vec<&str> = statics.collect();
    linked.sort();
    assert_eq!(
        linked,
        ["cuCtxSynchronize", "cuDeviceGetCount", "cuInit", "cuMemAlloc", "cuProfilerStop"]
    );
    let binary = fs::read(target().join("release/user")).unwrap();
    let holds = |name: &str| memchr::memmem::find(&binary, name.as_bytes()).is_some();
    assert!(
        holds("cuMemAlloc_v2") && !holds("cuGraphAddKernelNode") && !holds("nvrtcCompileProgram")
    );
}

/// The test kit builds `codegen` from its package alone, and `scripts/test` runs that package apart
/// from the others.
#[test]
fn the_tests_build_the_generator_with_one_set_of_features() {
    let tree = |selection: &str| {
        let arguments =
            format!("tree --locked --prefix none --no-dedupe --format {{p}}:{{f}}{selection}");
        output(&mut cargo(root(), &arguments))
    };
    let together = tree("");
    let together = BTreeSet::from_iter(together.lines());
    for part in
        [" --package ctk-codegen", " --workspace --exclude ctk-codegen --exclude ctk-bindings"]
    {
        let alone = tree(part);
        let differing = BTreeSet::from_iter(alone.lines().filter(|line| !together.contains(line)));
        assert!(
            differing.is_empty(),
            "add features to the test kit's dependencies: {differing:#?}"
        );
    }
}
