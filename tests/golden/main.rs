//! One small header for each C construct, with its snapshot and its Rust beside it.
//!
//! `INSTA_UPDATE=always cargo test --test golden` refreshes the expected files.

mod demo;
mod headers;

use std::fs;
use std::process::Command;

use ctk_codegen::manifest::Text;
use demo::Demo;

macro_rules! cases {
    ($($name:ident)*) => {
        $(#[test] fn $name() { case(stringify!($name)) })*
    };
}

cases! {
    alignment bit_fields callbacks constants enums flexible_array functions handles packed releases
    skipped status structs unions versioned wide_enum
}

fn case(name: &str) {
    let read =
        |extension: &str| fs::read_to_string(format!("tests/golden/cases/{name}.{extension}"));
    let header = read("h").unwrap();
    let minors = if header.contains("MINOR") { 2 } else { 1 };
    let demo =
        Demo::new(header.as_bytes(), &read("toml").unwrap_or_default(), minors, Text::Own).unwrap();

    let mut text = String::new();
    for toolkit in &demo.toolkits {
        text += &format!("==== snapshot\n{}\n", ctk_codegen::snapshot::write(&toolkit.apis[0]));
    }
    for (path, file) in demo.files.iter().filter(|(path, _)| path.contains("/demo/")) {
        text += &format!("==== {path}\n{}\n", file.split_once("\n\n").unwrap().1);
    }
    insta::with_settings!({ snapshot_path => "cases", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

/// The expected files say what we write. This says that it compiles cleanly, and agrees with C.
#[test]
fn the_cases_behave_as_in_c() {
    let names = "alignment bit_fields callbacks constants enums flexible_array functions handles packed status structs unions versioned wide_enum";
    let all = |extension: &str| -> Vec<String> {
        names
            .split(' ')
            .filter_map(|name| {
                fs::read_to_string(format!("tests/golden/cases/{name}.{extension}")).ok()
            })
            .collect()
    };
    let header = all("h").concat();
    let demo = Demo::new(header.as_bytes(), &all("toml").concat(), 1, Text::Header).unwrap();

    let root = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("golden");
    let _ = fs::remove_dir_all(root.join("src"));
    for (path, text) in &demo.files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    fs::write(root.join("Cargo.toml"), format!("{}\n[workspace]\n", demo.files["Cargo.toml"]))
        .unwrap();
    fs::write(root.join("demo.h"), header).unwrap();
    fs::write(root.join("src/main.rs"), include_str!("cases/caller.rs")).unwrap();
    let library = root.join("libdemo.so");
    run(Command::new("gcc")
        .args(["-std=c11", "-w", "-shared", "-fPIC", "tests/golden/cases/library.c", "-I"])
        .arg(&root)
        .arg("-o")
        .arg(&library));

    let cargo = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .current_dir(&root)
            .env("CARGO_TARGET_DIR", root.join("target"))
            .env("CTK_DEMO_PATH", &library);
        cargo
    };
    run(cargo().args(["clippy", "--quiet", "--lib", "--", "-D", "warnings"]));
    assert_eq!(run(cargo().args(["run", "--quiet"])), "agreed\n");
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
