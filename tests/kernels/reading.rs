//! What it makes of CUDA C++, beyond what the golden kernels show.

use ctk_testkit::assert_has;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::Folder;
use crate::judge::{self, names};

#[test]
fn a_name_that_clashes_is_an_error_that_shows_the_way_out() {
    let folder = Folder::new("__global__ void k(float *) {}\n__global__ void k(int *, size_t) {}");
    folder.generate(&[]).refuses(
        "2 kernels would be called `k`; choose another name with these options:\n    \
         --instantiate 'k_1=k(float *)'    (k.cu:1)\n    \
         --instantiate 'k_2=k(int *, unsigned long)'    (k.cu:2)",
    );
    folder.generate(&["--instantiate", "a=k"]).refuses("an overload's parameters");
    assert_eq!(names(&folder.rust(&["--instantiate", "k_f32=k(float *)"])), ["k_f32", "k"]);

    let folder = Folder::new("namespace a { __global__ void b() {} }\n__global__ void a_b() {}");
    folder.generate(&[]).refuses("--instantiate 'a_b_1=a::b'");
    Folder::new("__global__ void load() {}")
        .generate(&[])
        .refuses("`Kernels` struct already has a method `load`");
}

#[test]
fn templates_get_a_launcher_for_each_instance() {
    let folder = Folder::new(
        "enum class Op { Min, Max };\n\
         namespace ns { template <class T, Op O, int N = -1> __global__ void fold(T *data) {} }\n\
         #define BOTH(T) template __global__ void ns::fold<T, Op::Min>(T *); \\\n\
             template \\\n __global__ void ns::fold<T, Op::Max, 2>(T *);\n\
         BOTH(float)\n\
         template <class T> __global__ void deduced(T x) {}\n\
         template __global__ void deduced(unsigned);\n\
         template <> __global__ void deduced<char>(char special) {}\n\
         template <class T> __global__ void idle(T) {}",
    );
    folder
        .generate(&[])
        .exited(0)
        .says("skipped the template `idle`: it has no instance; name one with --instantiate");
    let rust = folder.rust(&["--instantiate", "busy=idle<float4>"]);
    let expected = [
        "ns_fold_float_Op_Min_minus_1",
        "ns_fold_float_Op_Max_2",
        "deduced_unsigned_int",
        "deduced_char",
        "busy",
    ];
    assert_eq!(names(&rust), expected);
    assert_has(&rust, &["data: impl Output<f32>", "x: u32", "arg0: float4"]);
}

#[test]
fn what_cannot_be_bound_is_skipped_with_a_reason_and_the_rest_works() {
    let folder = Folder::new(
        "struct Bits { int a : 3; };\n\
         struct Holder { Bits *bits; };\n\
         struct Virtual { virtual __device__ void f(); };\n\
         struct __attribute__((packed)) Odd { char c; float4 v; };\n\
         const float ROUGH = 1.5f;\n\
         __global__ void a(Holder h) {}\n\
         __global__ void b(Virtual *v) {}\n\
         __global__ void c(int &r) {}\n\
         __global__ void d(void (*f)(int)) {}\n\
         __global__ void e(long double x) {}\n\
         __global__ void f(Odd x) {}\n\
         struct Base { int a; }; struct Derived : Base { char b; };\n\
         __global__ void fine(struct Unknown *opaque, Derived d) {}",
    );
    assert_has(
        &folder.generate(&[]).exited(0).stderr,
        &[
            "warning: k.cu:6: skipped the kernel `a`: `Bits`: it has bit-fields",
            "k.cu:7: skipped the kernel `b`: `Virtual`: it has virtual members",
            "k.cu:8: skipped the kernel `c`: `r`: a reference",
            "k.cu:9: skipped the kernel `d`: `f`: a pointer to a function is not supported",
            "k.cu:10: skipped the kernel `e`: `x`: Rust has no `long double`",
            "k.cu:11: skipped the kernel `f`: `Odd`: Rust cannot express its layout",
            "skipped the constant `ROUGH`: ",
        ],
    );
    let rust = folder.read("k.rs");
    assert_eq!(names(&rust), ["fine"]);
    assert_has(
        &rust,
        &["pub struct Derived {\n    pub a: i32,\n    pub b: i8,", "opaque: impl Output<T1>"],
    );
    assert!(!rust.contains("Holder"));
}

#[test]
fn a_parameter_pack_is_spelled_out() {
    let source = "template <class> struct Box {};\ntemplate <int N, class... T> __global__ void k(T...) {}\n\
                  template __global__ void k<1, Box<int>, float>(Box<int>, float);\n\
                  template __global__ void k<2>();";
    let rust = Folder::new(source).rust(&[]);
    assert_has(&rust, &["CTK_KERNEL((k<1, Box<int>, float>), ", "CTK_KERNEL((k<2>), ())"]);
}

#[test]
fn a_kernel_is_found_under_each_compilers_symbol() {
    let rust = Folder::new("#include <cstdint>\n__global__ void k(size_t, std::int64_t, long) {}")
        .rust(&[]);
    assert_eq!(judge::launchers(&rust)[0].symbols, ["_Z1kmxl", "_Z1kmll", "_Z1kyxl"]);
    assert_has(&rust, &["arg0: usize", "arg1: i64", "arg2: i64"]);
}

#[test]
fn constants_have_the_types_that_cuda_gives_them() {
    let rust = Folder::new(
        "#ifndef GUARD\n#define GUARD\n#define BLOCK (4 * 32) // Threads.\n#define MASK 0xffffffffu\n\
         #define EPSILON 1e-5f\n#define HERE __LINE__\n#define TID threadIdx.x\n#define INLINE __device__\n\
         #define GONE 1\n#undef GONE\n\
         namespace ns { constexpr size_t BYTES = sizeof(float4) * BLOCK; }\n\
         static const bool FAST = true;\nconstexpr long long LEAST = -9223372036854775807LL - 1;\n\
         enum { FIRST = -1 };\n__constant__ const int writable = 1;\n\
         __global__ void k(const int **x) { *x = &writable; }\n#endif",
    )
    .rust(&[]);
    let constants = Vec::from_iter(rust.lines().filter_map(|it| it.strip_prefix("pub const ")));
    assert_eq!(
        constants,
        [
            "BLOCK: i32 = 128;",
            "MASK: u32 = 4294967295;",
            "EPSILON: f32 = 1e-5;",
            "ns_BYTES: usize = 2048;",
            "FAST: bool = true;",
            "LEAST: i64 = -9223372036854775808;",
            "FIRST: i32 = -1;",
        ]
    );
    assert_has(&rust, &["/// Threads.\npub const BLOCK"]);
}

#[test]
fn bodies_may_use_all_that_clang_does_not_know() {
    let rust = Folder::new(
        "#include <cooperative_groups.h>\n#include <cuda/std/array>\n#include <mma.h>\n\
         namespace cg = cooperative_groups;\nusing namespace nvcuda;\n\
         __device__ cudaError_t helper(cudaStream_t);\n\
         __global__ void k(const half *a, cuda::std::array<float, 3> b, float *c) {\n\
             auto tile = cg::tiled_partition<32>(cg::this_thread_block());\n\
             wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum; wmma::fill_fragment(sum, 0);\n\
             extern __shared__ __align__(16) float shared[];\n\
             auto twice = [=](float x) { return 2 * x; };\n\
             c[tile.thread_rank()] = twice(__shfl_sync(~0u, (cudaError_t)b[0], 0));\n\
             asm volatile(\"mov.f32 %0, 0f00000000;\" : \"=f\"(shared[0]));\n}",
    )
    .rust(&[]);
    assert_has(&rust, &["pub struct cuda_std_array_float_3", "a: impl Input<half::f16>"]);
}

#[test]
fn a_header_has_one_text_under_every_name() {
    let folder =
        Folder::new("#include \"sub/a.h\"\n#include \"sub/b.h\"\n__global__ void k(A a) {}");
    folder
        .write("sub/a.h", "#pragma once\nstruct A { int x; };")
        .write("sub/b.h", "#include \"a.h\"");
    assert_has(&folder.rust(&[]), &[r##"header("a.h", "#include \"sub/a.h\"".as_bytes())"##]);
    folder.write("a.h", "").write("k.cu", format!("#include \"a.h\"\n{}", folder.read("k.cu")));
    folder.generate(&[]).refuses("are both included as \"a.h\"");
}

#[test]
fn comments_stay_text() {
    let rust = Folder::new(
        "// Ends with */ and \"#quotes\"# and [a link] and <b>.\n//\n// ```\n// panic!();\n// ```\n//\n\
         //     panic!();\n//\n// ~~~rust\n// panic!();\n// ~~~\n/* \u{202e}turned\r around */\n\
         __global__ void k() {}\n\n// Not about the next.\n\n__global__ void bare() {}",
    )
    .rust(&[]);
    let docs = rust.lines().filter_map(|it| it.trim_start().strip_prefix("///"));
    let docs = Vec::from_iter(docs.map(|it| it.strip_prefix(' ').unwrap_or(it))).join("\n");
    let mut text = String::new();
    for event in Parser::new(&docs) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                assert_eq!(kind, CodeBlockKind::Fenced("text".into()))
            }
            Event::Html(html) | Event::InlineHtml(html) => panic!("{html}"),
            Event::Text(part) | Event::Code(part) => text += &part,
            _ => {}
        }
    }
    assert_has(
        &text,
        &["Ends with */ and \"#quotes\"# and [a link]", "panic!();", "Launches bare."],
    );
    assert!(!rust.contains(['\u{202e}', '\r']) && !rust.contains("Not about"));
}

/// NVRTC lowers the alignment then, and clang does not.
#[test]
fn an_alignment_below_the_natural_one_is_skipped() {
    let folder = Folder::new(
        "struct __align__(8) Whole { float4 v; };\nstruct Part { float4 v __align__(8); };\n\
         struct __align__(16) Same { float4 v __align__(16); };\n\
         __global__ void a(Whole) {}\n__global__ void b(Part) {}\n__global__ void c(Same) {}",
    );
    let said = folder.generate(&[]).exited(0).prints("with 1 launcher\n");
    assert_eq!(said.stderr.matches("libclang disagree").count(), 2, "{}", said.stderr);
}
