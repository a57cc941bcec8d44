//! What `load` makes of a source that was edited after its launchers were generated.

use std::fs;

use ctk_testkit::package::Package;
use ctk_testkit::{assert_has, exits, host, write};

use crate::{FLAVORS, Folder, judge, kernels};

const SOURCE: &str = r#"
#define BLOCK 128
constexpr float GAIN = 0.1f;
enum { LANES = 32 };
typedef float real;
enum class Mode : short { Add, Multiply };
struct Inner { int a, b; };
struct Body { double mass; Inner inner; float *trail; union { int u; float v; }; char flag; };
struct Roomy { double wide; int narrow; };
extern "C" __global__ void step(real dt, const Body *bodies, Roomy roomy, Mode mode, int n) { }
template <class T> __global__ void sum(const T *x, size_t n) { }
__constant__ float weights[4];
#if __CUDA_ARCH__ >= 900
__global__ void newer(short x) { }
#endif
"#;

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn nvrtc_refuses_each_change_to_a_signature_a_layout_or_a_constant() {
    let folder = Folder::new(SOURCE);
    let rust = folder.rust(&["--instantiate", "sum_f32=sum<float>"]);
    let compile = |old: &str, new: &str, architecture| {
        assert!(SOURCE.contains(old), "{old}");
        judge::ptx(&judge::checked(&SOURCE.replace(old, new), &rust), folder.0.path(), architecture)
    };
    for (old, new) in [
        ("int n) { }", "int count) { if (count) bodies->trail[0] = dt; }"),
        ("const Body *bodies", "const Body *__restrict__ const bodies"),
        ("size_t n", "unsigned long long n"),
        ("Add, Multiply", "Add, Multiply, Divide"),
        ("\n", "\r\n"),
    ] {
        compile(old, new, 90).unwrap();
    }
    compile("short x", "char x", 80).unwrap();
    for (old, new) in [
        ("BLOCK 128", "BLOCK 256"),
        ("#define BLOCK 128", ""),
        ("0.1f", "0.10000001f"),
        ("LANES = 32", "LANES = 64"),
        ("typedef float", "typedef int"),
        (": short", ": int"),
        ("Add, Multiply", "Multiply, Add"),
        ("int a, b", "int b, a"),
        ("int a, b", "unsigned a, b"),
        ("float *trail", "int *trail"),
        ("float v", "unsigned v"),
        ("struct Body", "struct alignas(16) Body"),
        ("int narrow;", "int narrow, added;"),
        ("const Body *bodies", "Body *bodies"),
        ("int n)", "unsigned n)"),
        ("int n)", "int n, int more)"),
        ("void step", "void renamed"),
        ("const T *x", "T *x"),
        ("short x", "char x"),
        ("float weights[4]", "int weights[4]"),
    ] {
        let log = compile(old, new, 90).expect_err(new);
        assert!(log.starts_with("the Rust launchers("), "{new}: {log}");
    }
}

#[test]
#[ignore = "slow: builds ctk-core and cudarc"]
fn an_edited_source_fails_the_build_and_is_never_in_the_program() {
    let source = "#include \"a.h\"\n// A secret remark, long enough for several words.\n__global__ void k(int *x) { *x = A; }\n";
    let (package, header) = (Package::for_launchers("embedded"), b"#define A (1) // caf\xe9\n");
    let save = |name: &str, bytes: &[u8]| write(&package.folder().join(name), bytes);
    save("k.cu", source.as_bytes());
    save("a.h", header);
    for (flavor, device) in
        FLAVORS.into_iter().zip(["ctk_core::Device", "cudarc::driver::CudaContext"])
    {
        let out = package.folder().join(format!("k_{flavor}.rs"));
        exits(
            0,
            kernels(&package.folder().join("k.cu"), &out).args([
                "--arch",
                "sm_80,sm_90",
                "--for",
                flavor,
            ]),
        );
        // Every driver of CUDA 13 takes this version of PTX.
        assert_has(
            &fs::read_to_string(out).unwrap(),
            &["--ctk 13.0.2", "const SM_90", "const SM_80", ".version 9.0"],
        );
        let main = format!(
            "mod k_{flavor}; fn main() {{ let _ = k_{flavor}::Kernels::load(&{device}::new(0).unwrap()); }}"
        );
        package.program(flavor, &main);
    }
    for flavor in FLAVORS {
        let program =
            String::from_utf8_lossy(&fs::read(package.build(flavor)).unwrap()).into_owned();
        assert!(program.contains(".entry _Z1kPi(") && !program.contains("secret remark"));
    }
    for saved in [
        format!("\u{feff}{}", source.replace('\n', "\r\n")),
        source.replace('\n', "\r"),
        source.replacen('\n', "\r\n", 1),
    ] {
        save("k.cu", saved.as_bytes());
        assert_eq!(package.check(host().triple()).len(), 0, "{saved:?}");
    }
    save("a.h", b"#define A (2) // caf\xe9\n");
    let errors = package.check(host().triple());
    assert_eq!(errors.len(), 2, "{errors:#?}");
    for (error, flavor) in errors.iter().map(|it| (it, &it.program)) {
        assert_has(
            &error.message,
            &[&format!("a.h has changed; run `codegen kernels --out k_{flavor}.rs`")],
        );
    }
}

#[test]
fn images_hold_no_path_of_this_machine() {
    let source = "#include <cuda_fp8.h>\n\
        __global__ void k(__nv_fp8_e4m3 *x, float y) { assert(y > 0); \
        x->__x = __nv_cvt_float_to_e8m0(y, __NV_SATFINITE, (cudaRoundMode)x->__x); }";
    let [first, second] = [(); 2].map(|()| Folder::new(source).rust(&["--arch", "sm_80"]));
    assert!(first == second);
    // Each `assert` keeps the name of its file.
    let unwrapped = first.replace("\\\n", "");
    assert_has(&unwrapped, &["k.cu\\0", "../headers/"]);
    assert!(!unwrapped.contains("/v1/"), "it names the cache");

    let folder = Folder::new(source);
    folder.generate(&["--arch", "sm_80", "--", "-lineinfo"]).refuses("this machine's paths");
    folder.generate(&["--arch", "sm_70"]).refuses("for sm_70; this release does not know it");
}
