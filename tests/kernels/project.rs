//! Several sources, generic methods and variables.

use std::fs;

use ctk_testkit::assert_has;

use crate::judge::names;
use crate::{Folder, RELEASE, here};

#[test]
fn several_sources_give_one_file() {
    let folder = Folder::new("");
    for name in ["scale.cu", "shift.cu", "shared.cuh"] {
        folder.write(name, fs::read(here("project").join(name)).unwrap());
    }
    let arguments = ["scale.cu", "shift.cu", "./scale.cu", "--out", "k.rs", "--ctk", RELEASE];
    folder.run(&[&arguments[..], &["--generic", "shift=shift_f*"]].concat()).exited(0);
    let rust = folder.read("k.rs");
    #[rustfmt::skip]
    assert_eq!(names(&rust), [
        "fill_float", "fill___half", "scale_float", "scale___half", "scale___nv_bfloat16", "apply",
        "scale_mark", "fill_double", "shift_f32", "shift_f16", "shift_f64", "slope", "shift_mark",
    ]);
    for once in [
        "pub struct Line ",
        "pub const BLOCK:",
        "pub struct scale_Local ",
        "pub struct shift_Local ",
    ] {
        assert_eq!(rust.matches(once).count(), 1, "{once}");
    }
    assert_has(
        &rust,
        &[
            "`codegen kernels scale.cu shift.cu --out k.rs --ctk 13.3.0 --generic 'shift=shift_f*'`",
            "pub fn from_modules(modules: [&Module; 2])",
            "/// What `scale` multiplies by, beside its argument.\n    ///\n    /// It is in the module of scale.cu.\n    pub fn cfg_gain(&self) -> Result<ctk_core::Global<f32>>",
            "ctk_core::launchers::global(&self.module[0], &[\"calls\"], 2)",
            "pub unsafe fn scale<T: ScaleElement>(",
            "x: impl Output<T>, a: T",
            "impl Element for f32 {}\nimpl Element for half::f16 {}\n\n",
            "impl FillElement for f64",
        ],
    );
    folder.run(&["--out", "k.rs", "--check"]).exited(0);
}

#[test]
fn instances_are_grouped_by_their_other_arguments() {
    let rust = Folder::new(
        "template <int N, class T> __global__ void sum(const T *x, T (*total)[2], int n) {}\n\
         #define BOTH(N) template __global__ void sum<N>(const int *, int (*)[2], int); \\\n\
             template __global__ void sum<N>(const float *, float (*)[2], int);\n\
         BOTH(1) BOTH(2)\n\
         template <class T> struct Box { T value; };\n\
         template <class T> __global__ void mixed(T *x, Box<T> box) {}\n\
         template __global__ void mixed(int *, Box<int>); template __global__ void mixed(float *, Box<float>);\n\
         template <class T> __global__ void untyped(void *x) {}\n\
         template __global__ void untyped<int>(void *); template __global__ void untyped<float>(void *);",
    )
    .rust(&[]);
    let generic = Vec::from_iter(
        rust.lines().filter_map(|it| it.trim().strip_prefix("pub unsafe fn ")?.split_once("<T: ")),
    );
    assert_eq!(generic, [("sum_1", "Sum1Element>("), ("sum_2", "Sum2Element>(")]);
    assert_has(&rust, &["x: impl Input<T>, total: impl Output<[T; 2]>, n: i32"]);
}

#[test]
fn a_pattern_that_gives_no_generic_method_is_explained() {
    let folder = Folder::new(
        "__global__ void k_a(float *x, float y) {}\n__global__ void k_b(int *x, int y) {}\n\
         __global__ void k_c(int *x, int y) {}\n__global__ void l_a(char *x, short y) {}",
    );
    for (family, cause) in [
        ("k=m_*", "must match at least two launchers, and matches 0"),
        ("k=k_*", "`k_b` and `k_c` are both for `i32`"),
        ("k=*_a", "`k_a` and `l_a` differ in more than one element type"),
        ("k_*", "write a name, `=` and a pattern"),
    ] {
        folder.generate(&["--generic", family]).refuses(cause);
    }
    folder.write("k.cu", folder.read("k.cu").replace("k_c", "other"));
    folder.generate(&["--generic", "other=k_*"]).refuses("there is a method `other` already");
}

#[test]
fn only_a_variable_that_the_host_can_set_gets_an_accessor() {
    let rust = Folder::new(
        "__device__ const int table[2] = {1, 2};\n__shared__ int tile[4];\nint unmarked;\n\
         namespace ns { static __device__ bool flags[3][2]; }\n__managed__ double load;\n\
         __global__ void k(int *x) { *x = table[*x] + tile[0] + ns::flags[0][0]; }",
    )
    .rust(&[]);
    let accessors = Vec::from_iter(rust.lines().filter(|it| it.contains("Global<")).map(str::trim));
    assert_eq!(
        accessors,
        [
            "pub fn ns_flags(&self) -> Result<ctk_core::Global<[u8; 2]>> {",
            "pub fn load_(&self) -> Result<ctk_core::Global<f64>> {"
        ]
    );
    assert_has(&rust, &[".name_expression(\"&ns::flags\")"]);
}

/// The names of the generic methods.
fn generic_methods(rust: &str) -> Vec<&str> {
    let heads = rust.lines().filter_map(|it| it.trim().strip_prefix("pub unsafe fn "));
    heads.filter_map(|it| Some(it.split_once("<T: ")?.0)).collect()
}

#[test]
fn a_headers_instances_are_one_launcher_only_if_they_must_be_alike() {
    let generate = |header: &str| {
        let instances = "#include \"h.h\"\ntemplate __global__ void k(int *); template __global__ void k(float *);";
        let folder = Folder::new("");
        folder.write("a.cu", instances).write("b.cu", instances).write("h.h", header);
        folder.run(&["a.cu", "b.cu", "--out", "k.rs", "--ctk", RELEASE]).exited(0);
        folder.read("k.rs")
    };
    assert_eq!(generic_methods(&generate("template <class T> __global__ void k(T *x) {}")), ["k"]);
    for header in [
        "template <class T> static __global__ void k(T *x) {}",
        "static __constant__ float gain;\ntemplate <class T> __global__ void k(T *x) { *x = gain; }",
    ] {
        let rust = generate(header);
        assert_eq!(names(&rust), ["a_k_int", "a_k_float", "b_k_int", "b_k_float"]);
        assert_eq!(generic_methods(&rust), ["a_k", "b_k"]);
    }
}

#[test]
fn a_generic_methods_name_and_types_hide_nothing() {
    let instantiate = |kernel: &str, types: &[&str]| {
        String::from_iter(
            types.iter().map(|it| format!("template __global__ void {kernel}({it} *);\n")),
        )
    };
    let source = [
        "template <class T> __global__ void gather(T *x) {}\n",
        "template <int MODE, class T> __global__ void act(T *x) {}\n",
        &instantiate("gather", &["bool", "long", "long long", "int", "short"]),
        &instantiate("act<1>", &["float", "double"]),
        &instantiate("act<2>", &["float"]),
    ];
    let rust = Folder::new(&source.concat()).rust(&[]);
    assert_eq!(generic_methods(&rust), ["gather", "act_1"]);
    assert_has(&rust, &["impl Element for f32", "impl GatherElement for i64"]);
    assert!(!rust.contains("GatherElement for u8"));
}
