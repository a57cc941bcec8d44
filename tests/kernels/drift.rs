//! What `load` makes of a source that was edited after its launchers were generated.

use std::process::Command;

use ctk_testkit::{assert_has, output};

use crate::{Folder, judge};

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
    ] {
        let log = compile(old, new, 90).expect_err(new);
        let sign = judge::between(&rust, "const SIGNS: [&str; 2] = [\"", "\"");
        assert!(log.contains(sign), "{new}: {log}");
    }
}

/// Runs the part of the launchers that needs no GPU: `item`, and then `main`.
fn run(folder: &Folder, item: &str, main: &str) -> String {
    folder.write("main.rs", format!("#![allow(dead_code)]\n{item}\nfn main() {{ {main} }}"));
    output(Command::new("rustc").args(["--edition=2021", "main.rs"]).current_dir(folder.0.path()));
    output(&mut Command::new(folder.0.path().join("main")))
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn embedded_images_are_refused_after_any_edit_but_to_line_ends() {
    let (source, header) =
        ("#include \"a.h\"\n__global__ void k(int *x) { *x = A; }\n", "#define A (1)\n");
    let folder = Folder::new(source);
    let rust = folder.write("a.h", header).rust(&["--arch", "sm_80,sm_90", "--for", "cudarc"]);
    let advice = judge::between(&rust, "    pub fn advice", "\n    }\n");
    let item = format!(
        "mod support {{ pub fn advice{advice} }} }}\nmod source {{{}",
        rust.split_once("\nmod source {").unwrap().1
    );
    let check = || run(&folder, &item, r#"print!("{:?}", source::check())"#);
    folder.write("k.cu", format!("\u{feff}{}", source.replace('\n', "\r\n")));
    assert_eq!(check(), "Ok(())");
    folder.run(&["--out", "k.rs", "--check"]).exited(0);
    folder.write("a.h", format!("{header}// a comment\n"));
    assert_has(&check(), &["Err(", "run `codegen kernels --out main.rs`"]);
    folder.run(&["--out", "k.rs", "--check"]).exited(1);

    let starts = r#"source::IMAGES.iter().for_each(|it| print!("{} ", it[..4].escape_ascii()))"#;
    assert_eq!(run(&folder, &item, starts), r"\x7fELF \x7fELF //\n/ ");
    assert_has(&rust, &["const SM_90", "const SM_80", ".target sm_90", ".entry _Z1kPi("]);
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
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
    folder.generate(&["--arch", "sm_70"]).refuses("NVRTC does not know sm_70");
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn host_code_is_still_found_after_edits() {
    let source = "#include <vector>\nusing std::vector;\n\
        struct Timer { cudaEvent_t start; Timer() { cudaEventCreate(&start); } void stop(); };\n\
        void Timer::stop() {\n    cudaEventDestroy(start);\n}\n\
        struct Both {\n    int n;\n    int root() const { return sqrtf(n); }\n\
            void print() const { std::cout << n; }\n    void save();\n};\n\
        void Both::save() {\n    std::ofstream(\"n\") << n;\n}\n\
        inline int shared_with_the_host(int x) { return x; }\n\
        extern \"C\" void launch(int *x);\n\
        __global__ void k(int *x) {\n    *x = shared_with_the_host(Both{4}.root());\n}\n\
        static std::vector<int> results;\n\
        extern \"C\" void launch(int *x) {\n    if (x) {\n        k<<<1, 1>>>(x);\n    }\n}\n\
        __host__ int twice(int x) { return 2 * x; } int main() { launch(0); }\n";
    let folder = Folder::new(source);
    let rust = folder.rust(&[]);
    let item = format!(
        "fn without{}",
        judge::between(&rust, "    fn without", "    /// What the compiler says")
    );
    let edited =
        source.replace("*x = ", "x[1] = 0;\n    *x = ").replace("if (x)", "Timer t;\n    if (x)");
    let edited = edited.replace("launch(int *x) {", "launch(int *x, int) {");
    folder.write("k.cu", edited.replace('\n', "\r\n"));
    let kept = run(&folder, &item, r#"print!("{}", without(HOST_CODE_1, include_str!("k.cu")))"#);
    assert_eq!(kept.lines().count(), edited.lines().count());
    let ptx = judge::ptx(&judge::checked(&kept, &rust), folder.write("vector", "").0.path(), 90);
    assert_eq!(Vec::from_iter(judge::entries(&ptx.unwrap()).into_keys()), ["_Z1kPi"]);
    assert_has(&folder.rust(&["--arch", "sm_90"]), &[".entry _Z1kPi("]);
}
