//! The compiler's PTX tells what each kernel takes, and rustc is made to assert the same of its launcher.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ctk_bindings::v13_3::nvrtc::{self, checked::*};
use ctk_testkit::{files, root, wheels};
use wildmatch::WildMatch;

static TOOLKIT: LazyLock<PathBuf> = LazyLock::new(|| {
    let toolkit = wheels::toolkit("nvrtc,cudart,crt,cccl", crate::RELEASE, &[]).join("nvidia/cu13");
    // SAFETY: it is NVIDIA's library.
    unsafe { nvrtc::LIBRARY.set_path(toolkit.join("lib")) }.unwrap();
    toolkit
});

/// The PTX of `source`, or else the log. Its local headers are in `folder`.
pub fn ptx(source: &str, folder: &Path, architecture: u32) -> Result<String, String> {
    let c = |text: &str| CString::new(text).unwrap();
    let include = root().join("core/include");
    let stand_ins = files(&include);
    let names = Vec::from_iter(
        stand_ins.iter().map(|it| c(it.strip_prefix(&include).unwrap().to_str().unwrap())),
    );
    let texts = Vec::from_iter(stand_ins.iter().map(|it| c(&fs::read_to_string(it).unwrap())));
    let folders = [folder.to_owned(), TOOLKIT.join("include"), TOOLKIT.join("include/cccl")];
    let mut options = Vec::from_iter(folders.map(|it| c(&format!("-I{}", it.display()))));
    options.extend(["-default-device", "-w", &format!("-arch=compute_{architecture}")].map(c));
    fn borrowed(all: &[CString]) -> Vec<&CStr> {
        all.iter().map(CString::as_c_str).collect()
    }
    // SAFETY: the program is used only until it is destroyed.
    unsafe {
        let mut program =
            nvrtcCreateProgram(&c(source), Some(c"k.cu"), &borrowed(&texts), &borrowed(&names))
                .unwrap();
        let outcome = match nvrtcCompileProgram(program, &borrowed(&options)) {
            Ok(()) => Ok(nvrtcGetPTX(program).unwrap()),
            Err(_) => Err(nvrtcGetProgramLog(program).unwrap()),
        };
        nvrtcDestroyProgram(&mut program).unwrap();
        outcome
    }
}

/// The source as `load` compiles it: with the checks that `rust` holds.
pub fn checked(source: &str, rust: &str) -> String {
    let checks = between(rust, "let assertions = r#\"", "\"#;");
    format!("{source}\n#include \"ctk_checks.h\"\n#line 1 \"the Rust launchers\"{checks}")
}

/// The PTX that `--arch` has embedded.
pub fn embedded_ptx(rust: &str) -> String {
    let literal = rust.split_once("const PTX: &[u8] = ").unwrap().1.rsplit_once(';').unwrap().0;
    String::from_utf8(syn::parse_str::<syn::LitByteStr>(literal).unwrap().value()).unwrap()
}

/// The PTX without the heads of the kernels that the toolkit's libraries add.
pub fn without_cub(ptx: &str) -> String {
    ptx.replace(".entry _ZN3cub", "").replace(".entry _ZN6thrust", "")
}

#[track_caller]
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

/// By symbol, the size and the alignment of each parameter.
pub fn entries(ptx: &str) -> BTreeMap<&str, Vec<(usize, usize)>> {
    let parameter = |declaration: &str| {
        let words = Vec::from_iter(declaration.split_whitespace());
        match words[..] {
            [".param", ".align", align, ".b8", array] => {
                (between(array, "[", "]").parse().unwrap(), align.parse().unwrap())
            }
            [".param", scalar, ..] => {
                let bytes = scalar[2..].parse::<usize>().unwrap() / 8;
                (bytes, bytes)
            }
            _ => panic!("{declaration}"),
        }
    };
    let entries = ptx.split(".entry ").skip(1).map(|entry| {
        let params = between(entry, "(", ")").split(',').filter(|it| !it.trim().is_empty());
        (entry.split('(').next().unwrap(), params.map(parameter).collect())
    });
    entries.collect()
}

pub struct Launcher<'a> {
    pub name: &'a str,
    pub symbols: Vec<&'a str>,
    sizes: Vec<usize>,
    types: Vec<&'a str>,
    pub is_conditional: bool,
}

pub fn launchers(rust: &str) -> Vec<Launcher<'_>> {
    let (fields, methods) = rust.split_once("pub fn module").unwrap();
    let pieces = Vec::from_iter(methods.split("pub unsafe fn "));
    // A generic method has no field of its own, and nor has a function of the cudarc support.
    let is_plain = |pair: &&[&str]| {
        pair[1].contains("config: LaunchConfig")
            && !pair[1].lines().next().unwrap().contains("Element")
    };
    let launchers = pieces.windows(2).filter(is_plain).map(|pair| {
        let name = pair[1].split(['(', '<']).next().unwrap();
        let (symbols, sizes) =
            between(fields, &format!(" {name}: Entry::find("), ")?,").rsplit_once("&[").unwrap();
        let params = between(pair[1], "config: LaunchConfig", ") ->").split(',');
        Launcher {
            name,
            symbols: symbols.split('"').skip(1).step_by(2).collect(),
            sizes: sizes.split([',', ']']).filter_map(|it| it.trim().parse().ok()).collect(),
            types: params.filter_map(|it| Some(it.split_once(": ")?.1.trim())).collect(),
            is_conditional: pair[0].rsplit("\n\n").next().unwrap().contains("It exists only on"),
        }
    });
    launchers.collect()
}

pub fn names(rust: &str) -> Vec<&str> {
    launchers(rust).iter().map(|it| it.name).collect()
}

/// Requires a launcher for each of the PTX's kernels. Gives Rust that compiles only if the types
/// that each takes have the sizes and alignments of that kernel's parameters.
pub fn assertions(rust: &str, ptx: &str) -> String {
    let (code, unbound) = compare(rust, ptx);
    assert!(unbound.is_empty(), "no launcher for {unbound:?}");
    code
}

/// Like [`assertions`], but returns the kernels that have no launcher.
pub fn compare<'a>(rust: &str, ptx: &'a str) -> (String, Vec<&'a str>) {
    let (mut entries, mut code) = (entries(ptx), String::new());
    for launcher in launchers(rust) {
        let name = launcher.name;
        let symbol = launcher.symbols.iter().find_map(|own| {
            // `*` stands for a namespace with a hash.
            let pattern = WildMatch::new(own);
            entries.keys().copied().find(|symbol| pattern.matches(symbol))
        });
        let Some(params) = symbol.and_then(|it| entries.remove(it)) else {
            assert!(launcher.is_conditional, "the PTX has no kernel {:?}", launcher.symbols);
            continue;
        };
        assert_eq!(launcher.sizes, Vec::from_iter(params.iter().map(|it| it.0)), "{name}");
        assert_eq!(launcher.types.len(), params.len(), "{name}");
        for (ty, (size, align)) in launcher.types.iter().zip(params) {
            let ty = if ty.starts_with("impl ") { "DevicePtr<u8>" } else { ty };
            let line = format!(
                "const _: () = assert!(size_of::<{ty}>() == {size} && align_of::<{ty}>() == {align});"
            );
            if !code.contains(&line) {
                writeln!(code, "{line} // {name}").unwrap();
            }
        }
    }
    (code, entries.into_keys().collect())
}
