//! Tests what `check` reports.

use std::fs;

use ctk_codegen::output::{Ownership, check, write};
use tempfile::tempdir;

use super::{BOTH, contents, files, put, sample};

#[test]
fn stale_missing_and_obsolete_files_are_named() {
    let next = files(&[("Cargo.toml", "[package]\n"), ("src/lib.rs", "a\nB\nc\n"), ("new", "")]);
    for ownership in BOTH {
        let dir = tempdir().unwrap();
        write(dir.path(), &sample(), ownership).unwrap();
        assert_eq!(check(dir.path(), &sample(), ownership).unwrap().to_string(), "");
        let report = check(dir.path(), &next, ownership).unwrap();
        assert!(!report.is_fresh());
        assert_eq!(
            report.to_string().replace(dir.path().to_str().unwrap(), ".").replace('\\', "/"),
            "--- ./src/lib.rs\n+++ ./src/lib.rs (generated)\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n\n\
             stale: ./src/lib.rs\nmissing: ./new\nshould not be there: ./src/v1/x.rs\n"
        );
        assert_eq!(contents(dir.path()), sample());
    }
}

#[test]
fn an_absent_folder_is_stale_and_stays_absent() {
    let dir = tempdir().unwrap();
    let root = dir.path().join("out");
    for ownership in BOTH {
        assert_eq!(check(&root, &sample(), ownership).unwrap().missing.len(), 3);
        assert!(!root.exists());
    }
}

#[test]
fn a_checkout_with_crlf_is_fresh() {
    for ownership in BOTH {
        let dir = tempdir().unwrap();
        write(dir.path(), &sample(), ownership).unwrap();
        for path in sample().keys().map(String::as_str).chain([super::RECORD]) {
            if let Ok(text) = fs::read_to_string(dir.path().join(path)) {
                put(dir.path(), path, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
            }
        }
        assert!(check(dir.path(), &sample(), ownership).unwrap().is_fresh());
        assert_eq!(write(dir.path(), &sample(), ownership).unwrap().changed, 0);
    }
}

#[test]
fn a_users_file_is_reported_only_among_generated_sources() {
    let dir = tempdir().unwrap();
    write(dir.path(), &sample(), Ownership::Out).unwrap();
    for path in ["NOTES.md", "Cargo.lock", "target/x", "examples/x.rs", "src/.lib.rs.swp"] {
        put(dir.path(), path, "");
    }
    assert!(check(dir.path(), &sample(), Ownership::Out).unwrap().is_fresh());
    put(dir.path(), "src/stray.rs", "");
    let report = check(dir.path(), &sample(), Ownership::Out).unwrap();
    assert_eq!(report.foreign, [dir.path().join("src/stray.rs")]);
    assert!(report.to_string().contains("remove it yourself"));
}

#[test]
fn the_report_stays_short_and_printable() {
    let tree = |line: &str| (0..100).map(|n| (format!("{n}.rs"), line.repeat(100))).collect();
    let dir = tempdir().unwrap();
    write(dir.path(), &tree("\x1b[2Jold\n"), Ownership::Project).unwrap();
    let report = check(dir.path(), &tree("new\n"), Ownership::Project).unwrap();
    assert_eq!(report.count(), 100);
    let text = report.to_string();
    assert!(text.lines().count() < 200 && !text.contains('\x1b'));
    assert!(text.ends_with("stale: 60 more files\n"));
}
