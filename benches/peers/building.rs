//! Times clean debug builds of programs on our crates, and of the same on cudarc.

use std::path::Path;

use ctk_testkit::write;

use crate::measure::{Cost, in_turn, run};
use crate::{ROOT, command};

const NOTHING: &str = "fn main() {}";
const MATH: &str = "'cublas', 'cublaslt', 'curand', 'cudnn'";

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

pub fn all() {
    let bindings = |features: &str| {
        format!(
            "ctk-bindings = {{ path = '{ROOT}/generated/ctk-bindings', features = ['v13_3', {features}] }}"
        )
    };
    let cudarc = |features: &str| {
        format!(
            "cudarc = {{ version = '=0.19.10', default-features = false, features = [\
             'std', 'driver', 'nvrtc', 'dynamic-loading', 'cuda-13030', {features}] }}"
        )
    };
    compare(
        "driver, runtime and NVRTC",
        [(&bindings(""), NOTHING), (&cudarc("'runtime'"), NOTHING)],
    );
    let ours = bindings(&format!("{MATH}, 'nccl'"));
    let peer = cudarc(&format!("'runtime', {MATH}, 'nccl'"));
    compare("with five more libraries", [(&ours, NOTHING), (&peer, NOTHING)]);
    let core = format!("ctk-core = {{ path = '{ROOT}/core' }}");
    let example = include_str!("../../examples/kernels/main.rs");
    compare("the README's example", [(&core, example), (&cudarc(""), ON_CUDARC)]);
}

/// Each side is a dependency and a program.
fn compare(what: &str, [ours, peer]: [(&str, &str); 2]) {
    let (ours, peer) = (builder(ours), builder(peer));
    let contenders: [&dyn Fn() -> Cost; 3] = [&|| ours("0"), &|| ours("1"), &|| peer("0")];
    let [ours, by_path, peer] = in_turn(3, contenders);
    println!(
        "  {what}: ours {ours}; cudarc {peer}; {:.2} times faster, and {:.2} as a path dependency",
        peer.seconds / ours.seconds,
        peer.seconds / by_path.seconds
    );
}

/// It takes the value of `CARGO_INCREMENTAL`, which is 0 for a crate from a registry or from git.
fn builder((dependency, program): (&str, &str)) -> impl Fn(&str) -> Cost + use<> {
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
    move |incremental| {
        let target = tempfile::tempdir().unwrap();
        let mut cargo = command(env!("CARGO"), folder.path(), "build --offline");
        cargo.env("CARGO_TARGET_DIR", target.path()).env("CARGO_INCREMENTAL", incremental);
        run([cargo])
    }
}
