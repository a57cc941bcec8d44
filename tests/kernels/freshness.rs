//! When `--check` needs no compiler, and that it still notices every change.

use std::fs;
use std::os::unix::fs::symlink;

use ctk_testkit::{Said, assert_has};

use crate::Folder;

const SOURCE: &str = "#include \"n.h\"\n__global__ void k(Row row) {}\n";

/// Without a cache or the network, it cannot have compiled.
fn check_without_compiler(folder: &Folder) -> Said {
    folder.run(&["--out", "k.rs", "--check", "--offline", "--cache", "empty"])
}

#[test]
fn unchanged_inputs_need_no_compiler() {
    let folder = Folder::new(SOURCE);
    let rust = folder.write("n.h", "struct Row { int a; };").rust(&["--arch", "sm_80"]);
    check_without_compiler(&folder).exited(0);
    folder.write("k.cu", format!("\u{feff}{}", SOURCE.replace('\n', "\r\n")));
    check_without_compiler(&folder).exited(0);

    folder.write("k.rs", rust.replace("pub a: i32", "pub a: u32"));
    check_without_compiler(&folder).refuses("--offline");
    folder.run(&["--out", "k.rs", "--check"]).exited(1);
    folder.write("k.rs", rust).write("n.h", "struct Row { int a; }; // An edit.");
    folder.run(&["--out", "k.rs", "--check"]).exited(1);
}

#[test]
fn a_link_that_is_pointed_elsewhere_is_followed() {
    let folder = Folder::new(SOURCE);
    folder.write("one/n.h", "struct Row { int a; };").write("two/n.h", "struct Row { char a; };");
    let link = folder.0.path().join("current");
    symlink("one", &link).unwrap();
    assert_has(
        &folder.rust(&["-I", "current"]),
        &["-I current", "include_bytes!(\"current/n.h\")"],
    );
    fs::remove_file(&link).unwrap();
    symlink("two", &link).unwrap();
    folder.run(&["--out", "k.rs", "--check"]).exited(1);
}

#[test]
fn a_new_header_that_hides_another_is_noticed() {
    let folder = Folder::new(SOURCE);
    folder.write("far/n.h", "struct Row { int a; };").rust(&["-I", "far"]);
    folder.write("n.h", "struct Row { char a; };").run(&["--out", "k.rs", "--check"]).exited(1);
}

#[test]
fn a_header_that_a_macro_names_is_always_compiled() {
    let folder =
        Folder::new(&SOURCE.replace("#include \"n.h\"", "#define NAME \"n.h\"\n#include NAME"));
    folder.write("n.h", "struct Row { int a; };").rust(&[]);
    folder.run(&["--out", "k.rs", "--check"]).exited(0);
    folder.write("n.h", "struct Row { char a; };").run(&["--out", "k.rs", "--check"]).exited(1);
}

#[test]
fn the_time_of_compiling_does_not_make_a_file_stale() {
    let folder = Folder::new("__global__ void k() { printf(__TIME__ __DATE__); }");
    folder.rust(&["--arch", "sm_80"]);
    check_without_compiler(&folder).exited(0);
}
