//! Times the commands that answer from snapshots.

use std::path::Path;

use ctk_codegen::model::Item;
use ctk_testkit::stages::committed_api;
use ctk_testkit::{codegen_in, host, release, root, write};

use crate::measure::{in_turn, run};

/// 100,000 lines in 100 files, which name every function of five libraries.
fn write_program(folder: &Path) {
    let mut paths = Vec::new();
    for library in ["driver", "runtime", "nvrtc", "nvml", "cublas"] {
        let api = committed_api(release("13.3.0"), library);
        let functions = api.on(host()).filter(|(_, item)| matches!(item, Item::Function(_)));
        paths.extend(functions.map(|(name, _)| format!("v13_3::{library}::{name}")));
    }
    let five_lines = |(n, path)| {
        format!(
            "/// Takes step {n}, and says so if that fails.\n\
             pub fn step_{n}<'a>(state: &'a mut State, count: usize) -> Result<&'a [u8]> {{\n    \
             check!(unsafe {{ {path}(state.handle, count as u32) }}, \"step {n} failed\");\n    \
             Ok(&state.buffer[..count])\n}}\n"
        )
    };
    let mut steps = paths.iter().cycle().enumerate().map(five_lines);
    for file in 0..100 {
        write(&folder.join(format!("part{file}.rs")), String::from_iter(steps.by_ref().take(200)));
    }
}

pub fn all() {
    let outside = tempfile::tempdir().unwrap();
    let program = outside.path().join("program");
    write_program(&program);
    for arguments in [
        "diff 13.3.0 13.4.1",
        "diff 12.9.1 13.5.1",
        "diff 13.3.0 13.4.1 --used-by",
        "explain 700",
        "explain cuCtxCreate",
        "min-version",
    ] {
        let time = |folder| {
            let mut command = codegen_in(folder, arguments);
            let reads_code = ["--used-by", "min-version"].iter().any(|it| arguments.ends_with(it));
            command.args(reads_code.then_some(&program));
            run([command])
        };
        let [outside, inside] = in_turn(21, [&|| time(outside.path()), &|| time(root())]);
        let [outside, inside] = [outside, inside].map(|cost| cost.seconds * 1e3);
        println!("  {arguments}: {outside:.0} ms; in this project {inside:.0} ms");
    }
}
