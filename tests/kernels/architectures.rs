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
        .says("it does not compile for architectures before sm_60: k.cu:4: too old");
    assert_has(&folder.read("k.rs"), &["It exists only on sm_80 and later before sm_90."]);
}

#[test]
fn a_mistake_for_some_architectures_is_an_error() {
    let source = "#if __CUDA_ARCH__ >= 800\n__global__ void a(int x) {}\n#else\n__global__ void b(char x) {}\n#endif";
    Folder::new(&source.replace("int x", "itn x"))
        .generate(&[])
        .refuses("that is for sm_80 and later");
    Folder::new(&source.replace("char x)", "char x")).generate(&[]).refuses("k.cu:4: expected ')'");
    // The toolkit has some names only for later ones.
    let said = Folder::new(&source.replace("char x", "later x")).generate(&[]).exited(0);
    said.says("it does not compile for architectures before sm_80: k.cu:4: unknown type");
}
