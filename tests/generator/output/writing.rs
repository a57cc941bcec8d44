//! Checks which files a run touches, and which it refuses to.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use ctk_codegen::output::{Ownership, Written, ensure_usable, write};
use tempfile::tempdir;

use super::{BOTH, RECORD, contents, files, put, refusal, sample};

#[test]
fn a_second_run_changes_no_time() {
    for ownership in BOTH {
        let dir = tempdir().unwrap();
        let root = dir.path().join("n\u{e9}w folder/out");
        assert_eq!(write(&root, &sample(), ownership).unwrap().changed, 3);
        let mut paths: Vec<_> = sample().keys().map(|path| root.join(path)).collect();
        paths.push(root.join(RECORD));
        paths.extend(cfg!(unix).then(|| root.clone()));
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
        for path in &paths {
            let file = File::options().read(true).write(path.is_file()).open(path).unwrap();
            file.set_modified(long_ago).unwrap();
        }
        let written = write(&root, &sample(), ownership).unwrap();
        assert_eq!(written, Written { unchanged: 3, ..Written::default() });
        assert_eq!(contents(&root), sample());
        for path in &paths {
            assert_eq!(path.metadata().unwrap().modified().unwrap(), long_ago, "{path:?}");
        }
    }
}

#[test]
fn old_files_go_and_may_trade_places_with_folders() {
    let next = files(&[("Cargo.toml", "[package]\n"), ("src/lib.rs/y.rs", "y"), ("src/v1", "z")]);
    for ownership in BOTH {
        let dir = tempdir().unwrap();
        write(dir.path(), &sample(), ownership).unwrap();
        let written = write(dir.path(), &next, ownership).unwrap();
        assert_eq!([written.changed, written.unchanged, written.removed], [2, 1, 2]);
        assert_eq!(contents(dir.path()), next);
        write(dir.path(), &files(&[("Cargo.toml", "")]), ownership).unwrap();
        assert!(!dir.path().join("src").exists());
    }
}

#[test]
fn out_refuses_a_folder_that_it_did_not_write() {
    let dir = tempdir().unwrap();
    ensure_usable(dir.path()).unwrap();
    ensure_usable(&dir.path().join("absent")).unwrap();
    put(dir.path(), "src/lib.rs", "mine");
    assert!(refusal(write(dir.path(), &sample(), Ownership::Out)).contains("new or empty folder"));
    assert!(refusal(ensure_usable(dir.path())).contains("did not write it"));
    assert!(refusal(ensure_usable(&dir.path().join("src/lib.rs"))).contains("as a folder"));
    assert_eq!(contents(dir.path()), files(&[("src/lib.rs", "mine")]));
    assert!(!dir.path().join(RECORD).exists());
}

#[test]
fn the_users_files_are_neither_deleted_nor_replaced() {
    for ownership in BOTH {
        let dir = tempdir().unwrap();
        write(dir.path(), &sample(), ownership).unwrap();
        put(dir.path(), "src/v1/mine.rs", "mine");
        write(dir.path(), &files(&[("Cargo.toml", "")]), ownership).unwrap();
        let before = files(&[("Cargo.toml", ""), ("src/v1/mine.rs", "mine")]);
        assert_eq!(contents(dir.path()), before);
        for path in ["src/v1/mine.rs", "src/v1/mine.rs/x", "src/v1"] {
            let outcome = write(dir.path(), &files(&[(path, "ours")]), ownership);
            assert!(refusal(outcome).contains("is in the way"), "{path}");
            assert_eq!(contents(dir.path()), before);
        }
    }
}

#[test]
fn a_bad_record_is_refused() {
    for (record, complaint) in [
        ("ctk-codegen files 2\n", "update ctk-codegen"),
        ("", "line 1"),
        ("ctk-codegen files 1\n../precious\n", "line 2 is not a path inside"),
        ("ctk-codegen files 1\na\n/precious\n", "line 3 is not a path inside"),
        ("ctk-codegen files 1\n<<<<<<< HEAD\n", "merge conflict"),
    ] {
        let dir = tempdir().unwrap();
        put(dir.path(), "precious", "");
        let root = dir.path().join("out");
        put(&root, RECORD, record);
        assert!(refusal(write(&root, &sample(), Ownership::Out)).contains(complaint), "{record}");
        assert_eq!(contents(dir.path()), files(&[("precious", "")]));
    }
}

#[test]
fn the_record_keeps_its_format() {
    let dir = tempdir().unwrap();
    write(dir.path(), &sample(), Ownership::Out).unwrap();
    let record = fs::read_to_string(dir.path().join(RECORD)).unwrap();
    let lines: Vec<_> = record.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(lines, ["ctk-codegen files 1", "Cargo.toml", "src/lib.rs", "src/v1/x.rs"]);
}

#[test]
fn a_path_that_leaves_the_folder_is_refused() {
    let dir = tempdir().unwrap();
    let outcome = write(&dir.path().join("out"), &files(&[("../x", "")]), Ownership::Project);
    assert!(refusal(outcome).contains("not a path inside"));
    assert_eq!(contents(dir.path()), files(&[]));
}
