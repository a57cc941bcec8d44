//! What is particular to `--compiler nvcc`.

use std::path::PathBuf;

use ctk_testkit::{assert_has, codegen, finish, wheels};

use crate::judge::names;
use crate::{FIRST, Folder};

/// nvcc as a user installs it, which codegen did not put together.
pub fn installed() -> PathBuf {
    wheels::toolkit("nvcc,nvvm,crt,cudart,cccl", FIRST, &[]).join("nvidia/cu13/bin/nvcc")
}

#[test]
fn every_release_with_nvcc_has_its_digests() {
    let pins = std::fs::read_to_string(ctk_testkit::root().join("sysroot/kernels/compilers.lock"))
        .unwrap();
    let lock = std::fs::read_to_string(ctk_testkit::root().join("headers-manifest.lock")).unwrap();
    let versions = Vec::from_iter(
        lock.lines().filter_map(|it| it.strip_prefix("nvidia-cuda-nvcc = { version = \"")),
    );
    assert!(!versions.is_empty());
    for version in versions.iter().map(|it| it.split('"').next().unwrap()) {
        assert!(
            pins.contains(&format!("nvidia-cuda-nvcc=={version}\"")),
            "run scripts/pin-compilers"
        );
    }
}

#[test]
fn wrong_options_are_explained() {
    let folder = Folder::new("__global__ void k() {}");
    for (options, message) in [
        (&["--compiler", "gcc"][..], "write nvrtc, nvcc, or the path of an nvcc"),
        (&["--compiler", "./absent"], "there is no program ./absent"),
        (&["--compiler", "/bin/true"], "is not nvcc"),
        (&["--compiler", "nvcc", "--ctk", "12.9.1"], "only from CUDA 13.0"),
        (&["--compiler", "nvcc", "-DA=$(id)"], "would let a shell expand"),
        (&["--compiler", "nvcc", "--", "-c"], "leave out `-c`"),
        (&["--compiler", "nvcc", "--", "-gencode", "arch=compute_80,code=sm_80"], "use --arch"),
        (&["--host-functions", "--compiler", "nvrtc"], "NVRTC compiles no host code"),
        (&["--host-functions", "--arch", "sm_80"], "takes no --arch"),
    ] {
        folder.run(&[&["k.cu", "--out", "k.rs"], options].concat()).refuses(message);
    }
}

#[test]
#[ignore = "needs the network: downloads nvcc"]
fn it_reads_what_host_code_launches() {
    let folder = Folder::new(
        "#include <assert.h>\n#include <thrust/device_vector.h>\n#include <thrust/sort.h>\n#include <my types.h>\n\
         namespace ns { enum class Op { A, B }; \n\
         /// Folds.\n\
         template <class T, Op O, bool B> static __global__ void fold(T *__restrict__ x, const Pair p) { assert(x); }\n}\n\
         template <class T> __global__ void both(T *x) {}\ntemplate <class T> __global__ void both(T *x, int n) {}\n\
         template <class F> __global__ void each(F f) { f(); }\n\
         template <class T> __global__ void idle(T *x) {}\n\
         void run(int *x) {\n\
             ns::fold<int, ns::Op::B, true><<<1, 1>>>(x, {});\n both<<<1, 1>>>(x, 1);\n\
             each<<<1, 1>>>([] __device__ {});\n thrust::device_vector<int> v(MY_SIZE);\n}",
    );
    folder.write(
        "my headers/my types.h",
        "#define WIDTH (2 * 8) // Lanes.\nstruct Pair {\n\tint    a;   // The first.\n\t/// The second.\n\tfloat b, c;\n};",
    );
    let options =
        ["-Imy headers", "-DMY_SIZE=(1,2)", "--instantiate", "idle_u8=idle<unsigned char>"];
    let with = |more: &[&str]| {
        folder.with_nvcc(
            &[&options[..], more, &["--", "--extended-lambda", "-std", "c++17", "-w"]].concat(),
        )
    };
    let said = with(&[]).exited(0);
    assert_has(
        &said.stderr,
        &["does not instantiate `idle<unsigned char>`", "skipped a kernel `each`"],
    );
    assert_eq!(said.stderr.matches("warning").count(), 2, "{}", said.stderr);
    let rust = folder.read("k.rs");
    assert_eq!(names(&rust), ["ns_fold_int_ns_Op_B_true", "both_int", "idle_u8"]);
    assert_has(
        &rust,
        &[
            "/// Lanes.\npub const WIDTH: i32 = 16;",
            "    /// The first.\n    pub a: i32,\n    /// The second.\n    pub b: f32,\n",
            "pub fn from_module",
            "/// Folds.",
        ],
    );
    assert!(!rust.contains("fn load") && !rust.contains("include_bytes"));

    with(&["--arch", "sm_80"]).exited(0);
    let unwrapped = folder.read("k.rs").replace("\\\n", "");
    assert_has(
        &unwrapped,
        &["include_bytes!(\"my headers/my types.h\")", ".entry _Z4idleIhEvPT_("],
    );
    for path in [folder.0.path().to_str().unwrap(), "/v1/headers", "/tmp/"] {
        assert!(!unwrapped.contains(path), "the images hold {path}");
    }
}

#[test]
#[ignore = "needs the network: downloads nvcc"]
fn each_architecture_is_read() {
    let folder = Folder::new(
        "#if __CUDA_ARCH__ >= 900\n#define TILE 2\n__global__ void late() {}\n#else\n#define TILE 1\n#endif\n\
         #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\n#error too old\n#endif\n__global__ void always() {}",
    );
    let said = folder.with_nvcc(&[]).exited(0).says("for sm_90a, with nvcc 13.0");
    assert_has(
        &said.stderr,
        &["does not compile for architectures before sm_80", "`TILE`: it differs"],
    );
    assert_has(&folder.read("k.rs"), &["It exists only on sm_90 and later."]);

    let folder = Folder::new(
        "template <class T> __global__ void k(T *x) {}\n#if __CUDA_ARCH__ >= 800\n#include <cuda_bf16.h>\n\
         void run(__nv_bfloat16 *x) { k<<<1, 1>>>(x); }\n#endif",
    );
    folder.with_nvcc(&[]).exited(0).prints("with 1 launcher");

    let blackwell = "__global__ void k() { asm volatile(\"tcgen05.fence::before_thread_sync;\"); }";
    Folder::new(blackwell)
        .with_nvcc(&[])
        .exited(0)
        .says("for sm_100a")
        .says("not compile for sm_90a");
    Folder::new(blackwell)
        .generate(&[])
        .exited(0)
        .says("for sm_100a")
        .says("not compile for sm_90a");
}

#[test]
#[ignore = "needs the network: downloads nvcc"]
fn an_installed_nvcc_is_recorded_without_its_path() {
    let (folder, nvcc) = (Folder::new("__global__ void k(int *x) {}"), installed());
    let arguments = ["k.cu", "--out", "k.rs", "--arch", "sm_80", "--offline", "--cache", "empty"];
    folder.run(&[&arguments[..], &["--compiler", nvcc.to_str().unwrap()]].concat()).exited(0);
    let rust = folder.read("k.rs");
    assert_has(&rust, &["k.rs --compiler installed --arch sm_80 --ctk 13.0`"]);
    assert!(!rust.contains("cu13"));

    let again = |home: Option<&std::path::Path>, more: &[&str]| {
        let mut command = codegen();
        command.current_dir(folder.0.path()).args(["kernels", "--out", "k.rs"]).args(more);
        finish(
            command
                .env("PATH", "/usr/bin:/bin")
                .env_remove("CUDA_PATH")
                .env("CUDA_HOME", home.unwrap_or("/absent".as_ref())),
        )
    };
    again(None, &["--check"]).exited(0);
    again(nvcc.ancestors().nth(2), &[]).exited(0).prints("up to date");
    again(nvcc.ancestors().nth(2), &["--ctk", "12.8"]).refuses("is of CUDA 13.0");
}

#[test]
#[ignore = "needs the network: downloads nvcc"]
fn a_missing_host_compiler_has_its_own_error() {
    let folder = Folder::new("__global__ void k() {}");
    folder.with_nvcc(&[]).exited(0);
    let mut command = codegen();
    command.current_dir(folder.0.path()).args(["kernels", "--out", "k.rs"]).env("PATH", "/absent");
    finish(&mut command).refuses("nvcc needs the host's C++ compiler");
}

#[test]
#[ignore = "needs the network: downloads nvcc"]
fn a_symbols_hashes_are_left_open() {
    let source = std::fs::read_to_string(crate::here("cases/static_function_argument.cu")).unwrap();
    let [first, second] = [(); 2].map(|()| {
        let folder = Folder::new(&source);
        folder.with_nvcc(&[]).exited(0);
        folder.read("k.rs")
    });
    assert_eq!(first, second);
    assert_has(&first, &["\"_ZN2v1*3mapIXadL_ZN*5twiceEfEEEEvPf\""]);
    Folder::new(&source)
        .with_nvcc(&["--for", "cudarc"])
        .refuses("its symbol differs in each build");
}
