//! The snapshots of extra libraries are trusted until `parse::VERSION` changes, so nobody may change
//! the parser without deciding whether to raise it.

use std::fs;

use ctk_codegen::common::digest::sha256;
use ctk_testkit::{files, root};

/// Of the source that was last found to give the committed snapshots.
const REVIEWED: &str = "ba677d84912ffc4f";

#[test]
fn a_change_to_the_parser_was_weighed_against_its_version() {
    let folders = ["generator/parse", "sysroot"].map(|folder| files(&root().join(folder)));
    let models = ["layout", "merge", "registers", "scope"];
    let models = models.map(|name| root().join(format!("generator/model/{name}.rs")));
    let mut code = String::new();
    // What reads users' kernels makes no snapshot.
    let of_kernels = ["generator/parse/kernels", "sysroot/kernels"].map(|it| root().join(it));
    let sources = folders.concat().into_iter().chain(models);
    for file in sources.filter(|file| !of_kernels.iter().any(|it| file.starts_with(it))) {
        let text = fs::read_to_string(file).unwrap();
        code.extend(text.lines().map(str::trim).filter(|line| !line.starts_with("//")));
    }
    assert_eq!(
        &sha256(code.as_bytes())[..16],
        REVIEWED,
        "The parser changed. If some header can now give another model, raise `parse::VERSION` and \
         run `codegen --all`. In either case, put the left value in `REVIEWED`."
    );
}
