//! Times clean debug builds of programs on our crates, and of the same on cudarc.

use std::path::Path;

use ctk_testkit::{output, write};

use crate::measure::{Cost, in_turn, run};
use crate::{ROOT, command};

pub const NOTHING: &str = "fn main() {}";
const MORE: &str = "'cublas', 'cublaslt', 'curand', 'cudnn', 'nccl'";

/// The README's example.
const ON_CUDARC: &str = r#"
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = CudaContext::new(0)?;
    let stream = gpu.new_stream()?;
    let ptx = cudarc::nvrtc::compile_ptx(include_str!("saxpy.cu"))?;
    let saxpy = gpu.load_module(ptx)?.load_function("saxpy")?;

    let x = stream.clone_htod(&[1.0f32, 2.0, 3.0, 4.0])?;
    let mut y = stream.clone_htod(&[10.0f32, 20.0, 30.0, 40.0])?;
    let mut launch = stream.launch_builder(&saxpy);
    unsafe { launch.arg(&2.0f32).arg(&x).arg(&mut y).arg(&4).launch(LaunchConfig::for_num_elems(4)) }?;

    assert_eq!(stream.clone_dtoh(&y)?, [12.0, 24.0, 36.0, 48.0]);
    Ok(())
}"#;

/// As a git dependency. Cargo builds that as it does a crate from a registry, and a path dependency
/// incrementally and with its lints on.
pub fn from_git(commit: &str) -> String {
    let commit = output(&mut command("git", Path::new(ROOT), &format!("rev-parse {commit}")));
    format!("git = 'file://{ROOT}', rev = '{}'", commit.trim())
}

pub fn bindings(source: &str, features: &str) -> String {
    format!("ctk-bindings = {{ {source}, features = ['v13_3', {features}] }}")
}

pub fn all() {
    let cudarc = |features: &str| {
        format!(
            "cudarc = {{ version = '=0.19.10', default-features = false, features = [\
             'std', 'driver', 'nvrtc', 'dynamic-loading', 'cuda-13030', {features}] }}"
        )
    };
    let sources = |folder: &str| [from_git("HEAD"), format!("path = '{ROOT}/{folder}'")];
    for (what, features) in [("driver, runtime and NVRTC", ""), ("with five more libraries", MORE)]
    {
        let ours = sources("generated/ctk-bindings").map(|source| bindings(&source, features));
        let peer = cudarc(&format!("'runtime', {features}"));
        compare(what, 3, (ours, NOTHING), (&peer, NOTHING));
    }
    let core = sources("core").map(|source| format!("ctk-core = {{ {source} }}"));
    let example = include_str!("../../examples/kernels/main.rs");
    compare("the README's example", 9, (core, example), (&cudarc(""), ON_CUDARC));
}

/// Each side has a dependency and a program. Ours has the dependency from git, and by path.
fn compare(what: &str, rounds: usize, (ours, program): ([String; 2], &str), peer: (&str, &str)) {
    let ([ours, by_path], peer) =
        (ours.map(|ours| builder(&ours, program)), builder(peer.0, peer.1));
    let [ours, by_path, peer] = in_turn(rounds, [&ours, &by_path, &peer]);
    println!(
        "  {what}: ours {ours}; cudarc {peer}; {:.2} times faster, and {:.2} as a path dependency",
        peer.seconds / ours.seconds,
        peer.seconds / by_path.seconds
    );
}

pub fn builder(dependency: &str, program: &str) -> impl Fn() -> Cost + use<> {
    let folder = tempfile::tempdir().unwrap();
    let manifest =
        format!("[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{dependency}");
    write(&folder.path().join("Cargo.toml"), manifest);
    write(&folder.path().join("src/main.rs"), program);
    for file in ["saxpy.cu", "saxpy.rs"] {
        let text = std::fs::read(Path::new(ROOT).join("examples/kernels").join(file)).unwrap();
        write(&folder.path().join("src").join(file), text);
    }
    run([command(env!("CARGO"), folder.path(), "fetch")]);
    move || {
        let target = tempfile::tempdir().unwrap();
        let mut cargo = command(env!("CARGO"), folder.path(), "build --offline");
        cargo.env("CARGO_TARGET_DIR", target.path()).env_remove("CARGO_INCREMENTAL");
        run([cargo])
    }
}
