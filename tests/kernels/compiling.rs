//! What rustc, clippy and rustfmt say of the launchers, and of their misuse.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::process::Command;

use ctk_testkit::package::Package;
use ctk_testkit::{exits, files, output, root, write};

use crate::{FLAVORS, Folder, RELEASE, here, judge, kernels};

#[test]
fn rustfmt_would_change_nothing() {
    for path in
        [root().join("examples/kernels/saxpy.rs"), here("golden/core.rs"), here("golden/cudarc.rs")]
    {
        let (folder, rust) = (Folder::new(""), fs::read_to_string(path).unwrap());
        folder.write("k.rs", rust).write("rustfmt.toml", "max_width = 60\nhard_tabs = true");
        let mut rustfmt = Command::new("rustfmt");
        output(rustfmt.args(["--check", "--edition=2024", "k.rs"]).current_dir(folder.0.path()));
    }
}

/// Each call, and the error that it must get.
const CALLS: [(&str, &str); 9] = [
    ("2.0, x, y, 4", ""),
    ("2.0, DevicePtr::null(), DevicePtr::null(), 4", ""),
    ("2.0f64, x, y, 4", "E0308"),
    ("2.0, x, y, 4usize", "E0308"),
    ("2.0, x, y", "E0061"),
    ("2.0, x, &*y, 4", "E0277"),
    ("2.0, doubles, y, 4", "E0277"),
    ("2.0, &[1.0f32][..], y, 4", "E0277"),
    ("2.0, &*y, &mut *y, 4", "E0502"),
];

#[test]
#[ignore = "slow: builds ctk-core and cudarc"]
fn misuse_does_not_compile() {
    let package = Package::for_launchers("misuse");
    let imports = [
        "use ctk_core::{Buffer, DevicePtr, LaunchConfig, Stream};",
        "use {cudarc::driver::{CudaSlice as Buffer, CudaStream as Stream, LaunchConfig}, k::DevicePtr};",
    ];
    let mut expected = BTreeSet::new();
    for (flavor, imports) in FLAVORS.into_iter().zip(imports) {
        let out = package.folder().join(format!("saxpy_{flavor}.rs"));
        exits(0, kernels(&root().join("examples/kernels/saxpy.cu"), &out).args(["--for", flavor]));
        let mut program =
            format!("#![allow(unused)] #[path = {out:?}] mod k; {imports} fn main() {{}}\n");
        for (index, (arguments, error)) in CALLS.into_iter().enumerate() {
            writeln!(
                program,
                "fn f{index}(k: k::Kernels, s: &Stream, c: LaunchConfig, x: &Buffer<f32>, y: &mut Buffer<f32>, \
                 doubles: &Buffer<f64>) {{ unsafe {{ k.saxpy(s, c, {arguments}) }}; }}"
            )
            .unwrap();
            expected.extend(
                (!error.is_empty()).then(|| (flavor.to_owned(), index + 2, error.to_owned())),
            );
        }
        package.program(flavor, &program);
    }
    let found = package.clippy().into_iter().map(|it| (it.program, it.line, it.code));
    assert_eq!(BTreeSet::from_iter(found), expected);
}

/// The templates' words that C++ lets a user have.
fn vocabulary() -> BTreeSet<String> {
    let reserved = "alignof and auto bool break char class const constexpr continue decltype default double \
        else enum extern false float for if inline int long namespace new not or private return short \
        signed sizeof static static_assert struct template this true typename union unsigned using void \
        volatile while size_t std assert main";
    let texts = files(&root().join("templates/kernels"))
        .into_iter()
        .map(|it| fs::read_to_string(it).unwrap());
    let text =
        String::from_iter(texts) + " type match loop gen Self i128 Debug Hash T1 _pad1 bits set_a";
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let words = code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let is_free = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic() || *word == "_pad1")
            && !word.to_lowercase().starts_with("ctk")
            && !reserved.split_whitespace().any(|it| it == *word)
    };
    let words = BTreeSet::from_iter(words.filter(is_free));
    // NVRTC declares some of them itself, such as `all`.
    let source = String::from_iter(words.iter().map(|it| format!("namespace {it} {{}}\n")));
    let log = judge::ptx(&source, root(), 90).unwrap_err();
    let free = words
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !log.contains(&format!("k.cu({})", index + 1)));
    free.map(|(_, word)| word.to_owned()).collect()
}

#[test]
#[ignore = "slow: builds ctk-core and cudarc"]
fn no_name_in_a_source_collides_with_ours() {
    let words = vocabulary();
    let each = |form: &dyn Fn(&str) -> String| String::from_iter(words.iter().map(|it| form(it)));
    let members = each(&|it| format!("char {it}; "));
    let common = format!(
        "struct Fields {{ {members} double last; }}; union Members {{ {members} }};\n\
         enum class Values {{ {} }};\n\
         template <class _E> __global__ void any_kind(_E *x, _E y) {{}}\n\
         template __global__ void any_kind(int *, int); template __global__ void any_kind(float *, float);\n\
         __device__ int any_variable;\n\
         __global__ void all(Fields, Members, Values, void *{}) {{}}\n",
        each(&|it| format!("{it}, ")),
        each(&|it| format!(", int *{it}")),
    );
    let is_method = |it: &str| ["load", "from_module", "module"].contains(&it);
    let sources = [
        each(&|it| {
            format!("struct {it} {{ char a; int b; }}; __global__ void k_{it}({it}, {it} *) {{}}\n")
        }),
        each(&|it| format!("enum class {it} {{ A }}; __global__ void k_{it}({it} x) {{}}\n")),
        each(&|it| format!("constexpr int {it} = 1;\n")),
        each(&|it| format!("__device__ int {it};\n")),
        each(&|it| {
            if is_method(it) { String::new() } else { format!("__global__ void {it}(int) {{}}\n") }
        }),
    ];
    let (package, mut program) = (Package::for_launchers("names"), "fn main() {}\n".to_owned());
    for (index, source) in sources.iter().enumerate() {
        let path = package.folder().join(format!("k{index}.cu"));
        write(&path, common.replace("void all", "void every_kind") + source);
        for flavor in FLAVORS {
            let out = package.folder().join(format!("k{index}_{flavor}.rs"));
            let said = exits(0, kernels(&path, &out).args(["--for", flavor, "--ctk", RELEASE]));
            assert!(!said.stderr.contains("skipped"), "{}", said.stderr);
            writeln!(program, "mod k{index}_{flavor};").unwrap();
        }
    }
    let diagnostics = package.program("main", &program).clippy();
    assert!(diagnostics.is_empty(), "{:#?}", &diagnostics[..diagnostics.len().min(10)]);
}
