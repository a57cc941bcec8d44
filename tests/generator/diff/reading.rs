//! Tests that `--used-by` and `min-version` read all of the user's code, or fail.

use std::os::unix::fs::symlink;
use std::path::Path;

use ctk_testkit::Said;

use super::{folder_with, run_in};

/// A call whose struct grew from 13.3 to 13.4.
const CALL: &str = "fn stats() { cuFileGetStatsL1(&mut stats) }";
const HARMLESS: &str = "fn start() { cuFileDriverOpen() }";

fn gate(folder: &Path, paths: &str) -> Said {
    run_in(folder, &format!("diff 13.3 13.4 --lib cufile --fail-on abi --used-by {paths}"))
}

#[test]
fn a_name_counts_in_format_strings_lookups_and_pasting_macros() {
    for (code, status) in [
        (r#"println!("{NVML_GPM_METRIC_MAX}")"#, 1),
        (r##"write!(out, r#"{{{NVML_GPM_METRIC_MAX:?}}}"#)"##, 1),
        (r#"println!("{name:>0NVML_GPM_METRIC_MAX$}")"#, 1),
        (r#"library.get::<Get>(b"nvmlGpmMetricsGet\0")"#, 1),
        (r#"dlsym(handle, c"nvmlGpmMetricsGet".as_ptr())"#, 1),
        (r#"CString::new("nvmlGpmMetricsGet")"#, 1),
        (r#"extern "C" { #[link_name = "nvmlGpmMetricsGet"] fn metrics(); }"#, 1),
        (
            "macro_rules! call { ($x:ident) => { paste! { [<nvmlGpm $x:camel Get>]() } } } call!(metrics);",
            1,
        ),
        (
            "macro_rules! call { ($x:ident) => { paste! { [<nvmlGpm $x Get>]() } } } call!(Other);",
            0,
        ),
        (r#"println!("{{NVML_GPM_METRIC_MAX}} nvmlGpmMetricsGet")"#, 0),
        ("/// {NVML_GPM_METRIC_MAX}\n/* nvmlGpmMetricsGet */ fn documented() {}", 0),
    ] {
        let folder = folder_with(&[("a.rs", &format!("nvmlInit(); {code}"))]);
        let said = run_in(folder.path(), "diff 13.1 13.2 --lib nvml --used-by a.rs --fail-on abi");
        assert_eq!(said.status.code(), Some(status), "{code}\n{}", said.stderr);
    }
}

#[test]
fn modules_and_included_files_are_followed() {
    for (code, file) in [
        ("mod gpu;", "src/gpu.rs"),
        ("pub(crate) mod r#gpu;", "src/gpu/mod.rs"),
        ("mod outer { mod gpu; }", "src/outer/gpu.rs"),
        ("cfg_if! { if #[cfg(unix)] { mod gpu; } }", "src/gpu.rs"),
        ("#[path = \"../common/io.rs\"] #[allow(unused)] pub mod gpu;", "common/io.rs"),
        ("#[cfg_attr(unix, path = \".hidden/io.rs\")] mod gpu;", "src/.hidden/io.rs"),
        ("#[path = \"../common\"] mod outer { mod gpu; }", "common/gpu.rs"),
        ("include!(\"gpu.in\");", "src/gpu.in"),
        ("macro_rules! m { ($n:literal) => { include!(concat!(\"../in/\", $n)); } }", "in/gpu.in"),
        ("include!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/gpu.in\"));", "gpu.in"),
    ] {
        let folder = folder_with(&[("Cargo.toml", ""), ("src/main.rs", code), (file, CALL)]);
        gate(folder.path(), "src/main.rs").prints(&format!("{file}:1")).exited(1);
    }
    let below = folder_with(&[("tests/app/main.rs", "mod gpu;"), ("tests/app/gpu.rs", CALL)]);
    gate(below.path(), "./tests/app/main.rs --exclude tests").exited(1);
    let circle =
        [("src/a.rs", "mod b;"), ("src/a/b.rs", "include!(\"../a.rs\"); cuFileGetStatsL1")];
    gate(folder_with(&circle).path(), "src/a.rs").exited(1);
}

#[test]
fn a_folder_is_skipped_only_if_it_is_not_the_users() {
    for (file, marker, status) in [
        ("target/src/lib.rs", "target/Cargo.toml", 1),
        ("src/target/mod.rs", "src/Cargo.toml", 1),
        (".tools/src/LIB.RS", ".tools/Cargo.toml", 1),
        ("sys/examples/stats.rs", "sys/.codegen-files", 1),
        ("sys/src/lib.rs", "sys/.codegen-files", 0),
        ("build/debug/out.rs", "build/CACHEDIR.TAG", 0),
        ("vendor/a/lib.rs", "vendor/a/.cargo-checksum.json", 0),
        (".git/lib.rs", "notes.md", 0),
    ] {
        let record = "ctk-codegen files 1\nsrc/lib.rs\n";
        let files = [("Cargo.toml", ""), ("own.rs", HARMLESS), (file, CALL), (marker, record)];
        let said = gate(folder_with(&files).path(), ".");
        assert_eq!(said.status.code(), Some(status), "{file}\n{}", said.stderr);
    }
}

#[test]
fn code_that_cannot_be_read_is_an_error_until_it_is_excluded() {
    for (code, message, excluded) in [
        ("\nmod gpu;", "src/more.rs:2 includes src/gpu.rs, which does not exist", "gpu.rs"),
        ("include!(\"gpu.in\");", "src/gpu.in, which does not exist", "gpu.in"),
        (
            "include!(concat!(env!(\"OUT_DIR\"), \"/sys.rs\"));",
            "only during a build",
            "$OUT_DIR/sys.rs",
        ),
        ("\n/* never closed\ncuFileGetStatsL1", "src/more.rs:2: this is not valid Rust", "more.rs"),
    ] {
        let folder = folder_with(&[("src/main.rs", HARMLESS), ("src/more.rs", code)]);
        gate(folder.path(), "src").refuses(message);
        run_in(folder.path(), "min-version src").refuses(message);
        gate(folder.path(), &format!("src --exclude {excluded}")).exited(0);
        run_in(folder.path(), &format!("min-version src --exclude {excluded}")).exited(0);
    }
    let built = "include!(concat!(env!(\"OUT_DIR\"), \"/sys.rs\"));";
    let folder = folder_with(&[("src/main.rs", built), ("out/sys.rs", CALL), ("notes.md", "")]);
    gate(folder.path(), "src --used-by out/sys.rs").exited(1);
    gate(folder.path(), "nowhere").refuses("nowhere does not exist");
    gate(folder.path(), "notes.md").refuses("notes.md has no Rust code");
}

#[test]
fn a_dangling_link_is_an_error_if_it_could_be_code() {
    for (link, target, status) in [
        ("gpu.rs", "gone", 2),
        ("gpu", "gone", 2),
        ("gpu", "gpu", 2),
        ("libgpu.so.1", "gone", 0),
        (".#main.rs", "gone", 0),
        ("again", ".", 0),
    ] {
        let folder = folder_with(&[("src/main.rs", HARMLESS)]);
        symlink(target, folder.path().join("src").join(link)).unwrap();
        let said = gate(folder.path(), "src").exited(status);
        assert_eq!(said.stderr.contains("broken symbolic link"), status == 2, "{link}");
        gate(folder.path(), &format!("src --exclude src/{link}")).exited(0);
    }
}

#[test]
fn a_file_is_read_however_it_was_saved_or_nested() {
    let nested = format!("\n{}{CALL}{}", "(".repeat(50_000), ")".repeat(50_000));
    for code in
        [format!("\u{feff}/// Counts.\r\n{CALL}\r\n"), format!("#!/bin/run\n{CALL}"), nested]
    {
        gate(folder_with(&[("a.rs", &code)]).path(), "a.rs").prints("at a.rs:2\n").exited(1);
    }
}
