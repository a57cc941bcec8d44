//! The kernels of candle, a machine-learning framework: real CUDA C++ that we did not write.

use std::fs;

use ctk_testkit::package::Package;
use ctk_testkit::{candle, exits, write};

use crate::{FLAVORS, RELEASE, judge, kernels};

#[test]
#[ignore = "needs the network: downloads NVRTC and candle's kernels"]
fn a_sample_of_candle_matches_nvrtc() {
    assert_eq!(matches_nvrtc("candle-sample", &["affine", "sort", "ternary"]), 50);
}

#[test]
#[ignore = "slow: NVRTC takes minutes over a thousand kernels"]
fn all_of_candle_on_request() {
    let sources = candle::sources();
    let names = Vec::from_iter(sources.iter().map(|it| it.file_stem().unwrap().to_str().unwrap()));
    assert_eq!((names.len(), matches_nvrtc("candle", &names)), (12, 998));
}

/// The number of kernels.
fn matches_nvrtc(name: &str, files: &[&str]) -> usize {
    let (package, folder) = (Package::for_launchers(name), candle::folder());
    let (mut program, mut count) = ("fn main() {}\n".to_owned(), 0);
    for file in files {
        let (source, mut ptx) = (folder.join(file).with_extension("cu"), None);
        for flavor in FLAVORS {
            let out = package.folder().join(format!("{file}_{flavor}.rs"));
            let said = exits(0, kernels(&source, &out).args(["--for", flavor, "--ctk", RELEASE]));
            assert!(!said.stderr.contains("skipped the kernel"), "{}", said.stderr);
            let rust = fs::read_to_string(&out).unwrap();
            let ptx = ptx.get_or_insert_with(|| {
                let checked = judge::checked(&device_code(&source, &rust), &rust);
                judge::ptx(&checked, &folder, 90).unwrap_or_else(|log| panic!("{file}: {log}"))
            });
            write(&out, rust.clone() + &judge::assertions(&rust, ptx));
            program += &format!("mod {file}_{flavor};\n");
        }
        count += judge::entries(&ptx.unwrap()).len();
    }
    let diagnostics = package.program("main", &program).clippy();
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");
    count
}

/// The source without the host code that the launchers list. One of the files has some.
fn device_code(source: &std::path::Path, rust: &str) -> String {
    let mut text = fs::read_to_string(source).unwrap();
    let listed =
        rust.split_once("const HOST_CODE_1:").map_or("", |it| judge::between(it.1, "&[\n", "];\n"));
    let literals = listed.lines().skip(1).map(|it| it.trim().trim_matches(['(', ')', ',']));
    let literals = Vec::from_iter(literals.filter(|it| !it.is_empty())).join(",");
    let literals: Vec<String> = serde_json::from_str(&format!("[{literals}]")).unwrap();
    let mut from = 0;
    for (start, end) in literals.chunks(2).map(|pair| (&pair[0], &pair[1])) {
        from += text[from..].find(start).unwrap();
        let length = start.len() + text[from + start.len()..].find(end).unwrap() + end.len();
        text.replace_range(from..from + length, "");
    }
    text
}
