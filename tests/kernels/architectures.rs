//! Sources that declare different things for different architectures.

use ctk_testkit::assert_has;

use crate::Folder;
use crate::judge::names;

#[test]
fn each_architecture_is_read() {
    let folder = Folder::new(
        "#define AMPERE 800\n\
         #if __CUDA_ARCH__ >= AMPERE\n typedef double wide;\n #define TILE 2\n\
         #else\n typedef float wide;\n #define TILE 1\n __global__ void old() {}\n#endif\n\
         #if __CUDA_ARCH__ == 860\n __global__ void one() {}\n#endif\n\
         struct Sum { wide total; };\n\
         __global__ void by_value(wide x) {}\n__global__ void by_struct(Sum *x) {}\n\
         __global__ void always() {}",
    );
    assert_has(
        &folder.generate(&[]).exited(0).stderr,
        &[
            "`by_value`: it differs between architectures; choose among them with --arch",
            "`by_struct`: `Sum`: it differs",
            "`TILE`: it differs",
        ],
    );
    let rust = folder.read("k.rs");
    assert_eq!(names(&rust), ["always", "one", "old"]);
    assert_has(
        &rust,
        &[
            "It exists only on sm_86.",
            "It exists only on architectures before sm_80.",
            "#if __CUDA_ARCH__ >= 860 && __CUDA_ARCH__ < 870\nCTK_KERNEL((one), ())\n#endif",
        ],
    );

    let computed = "#if __CUDA_ARCH__ / 100 == 8\n__global__ void k() {}\n#elif __CUDA_ARCH__ < 600\n#error too old\n#endif";
    let folder = Folder::new(computed);
    folder
        .generate(&[])
        .exited(0)
        .says("does not seem to compile for architectures before sm_60: k.cu:4: too old");
    assert_has(&folder.read("k.rs"), &["It exists only on sm_80 and later before sm_90."]);
}

#[test]
fn it_is_enough_that_one_architecture_compiles() {
    let source = "#if __CUDA_ARCH__ >= 900\n__global__ void a(itn x) {}\n#else\n__global__ void b(char x) {}\n#endif";
    let folder = Folder::new(source);
    let said = folder.generate(&[]).exited(0).says("Compiled k.cu for sm_80");
    said.says("does not seem to compile for sm_90 and later: k.cu:2: unknown type name 'itn'");
    assert_eq!(names(&folder.read("k.rs")), ["b"]);
    folder.generate(&["--arch", "sm_80,sm_90"]).refuses("cannot compile k.cu for sm_90");
}

#[test]
fn a_kernel_may_depend_on_an_architectures_features() {
    let rust =
        Folder::new("#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n__global__ void k() {}\n#endif").rust(&[]);
    assert_has(&rust, &["It exists only on sm_90 and later before sm_100."]);
}
