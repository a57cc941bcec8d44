//! Checks that writing survives links, full disks, killed runs and runs that race.

use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs, thread};

use ctk_codegen::common::Files;
use ctk_codegen::output::{Ownership, check, write};
use tempfile::tempdir;

use super::{BOTH, RECORD, contents, files, put, refusal, sample};

#[test]
fn a_linked_file_is_replaced_not_written_through() {
    for ownership in BOTH {
        let dir = tempdir().unwrap();
        let root = dir.path().join("out");
        put(dir.path(), "other/precious", "mine");
        write(&root, &sample(), ownership).unwrap();
        for path in ["src/lib.rs", "src/v1/x.rs"] {
            fs::remove_file(root.join(path)).unwrap();
            symlink(dir.path().join("other/precious"), root.join(path)).unwrap();
        }
        symlink(dir.path().join("other"), root.join(".codegen-staging")).unwrap();
        let next = files(&[("src/lib.rs", "new")]);
        write(&root, &next, ownership).unwrap();
        assert_eq!(contents(&root), next);
        assert_eq!(contents(&dir.path().join("other")), files(&[("precious", "mine")]));
    }
}

#[test]
fn a_linked_folder_is_never_entered() {
    for ownership in BOTH {
        let dir = tempdir().unwrap();
        let (root, other) = (dir.path().join("out"), dir.path().join("other"));
        put(&other, "x.rs", "mine");
        write(&root, &sample(), ownership).unwrap();
        for wanted in [sample(), files(&[("Cargo.toml", "")])] {
            fs::remove_dir_all(root.join("src/v1")).unwrap();
            symlink(&other, root.join("src/v1")).unwrap();
            let outcome = write(&root, &wanted, ownership);
            if wanted == sample() {
                assert!(refusal(outcome).contains("is a symbolic link"));
            } else {
                outcome.unwrap();
            }
            assert_eq!(contents(&other), files(&[("x.rs", "mine")]));
        }
    }
}

fn large() -> Files {
    files(&[("Cargo.toml", "new"), ("src/large.rs", &"x".repeat(1 << 20))])
}

/// Runs a test again in a process that cannot write a large file. The system kills it for trying,
/// unless `prelude` turns that into a failed write.
fn with_little_room(test: &str, prelude: &str, root: &Path) -> Output {
    let script =
        format!("{prelude} ulimit -c 0; ulimit -f 64; exec \"$0\" --exact output::mishaps::$1");
    let mut command = Command::new("sh");
    command.args(["-c", &script]).arg(env::current_exe().unwrap()).arg(test);
    command.env("CRAMPED_ROOT", root).output().unwrap()
}

#[test]
fn a_full_disk_leaves_the_old_output_whole() {
    if let Some(root) = env::var_os("CRAMPED_ROOT") {
        panic!("{}", refusal(write(Path::new(&root), &large(), Ownership::Out)));
    }
    let dir = tempdir().unwrap();
    write(dir.path(), &sample(), Ownership::Out).unwrap();
    let run =
        with_little_room("a_full_disk_leaves_the_old_output_whole", "trap '' XFSZ;", dir.path());
    let said = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
    assert!(said.contains("nothing in it was changed"), "{said}");
    assert_eq!(contents(dir.path()), sample());
}

#[test]
fn the_next_run_mends_a_killed_one() {
    if let Some(root) = env::var_os("CRAMPED_ROOT") {
        panic!("survived: {:?}", write(Path::new(&root), &large(), Ownership::Out));
    }
    for first_run in [true, false] {
        let dir = tempdir().unwrap();
        if !first_run {
            write(dir.path(), &sample(), Ownership::Out).unwrap();
        }
        let run = with_little_room("the_next_run_mends_a_killed_one", "", dir.path());
        assert!(run.status.signal().is_some(), "{run:?}");
        assert!(first_run || check(dir.path(), &sample(), Ownership::Out).unwrap().is_fresh());
        write(dir.path(), &large(), Ownership::Out).unwrap();
        assert!(contents(dir.path()) == large());
    }
}

#[test]
fn a_run_that_stops_among_the_renames_still_owns_old_and_new() {
    let dir = tempdir().unwrap();
    write(dir.path(), &sample(), Ownership::Out).unwrap();
    // No file system takes this name, and it is the last to be moved into place.
    let doomed = files(&[("added.rs", ""), (&"z".repeat(300), "")]);
    assert!(refusal(write(dir.path(), &doomed, Ownership::Out)).contains("run again"));
    assert!(dir.path().join("added.rs").exists());
    write(dir.path(), &sample(), Ownership::Out).unwrap();
    assert_eq!(contents(dir.path()), sample());
    assert!(!fs::read_to_string(dir.path().join(RECORD)).unwrap().contains("added.rs"));
}

#[test]
fn runs_at_once_take_turns() {
    let tree = |run: usize| -> Files {
        (0..30).map(|n| (format!("src/{}.rs", n + run), format!("run {run}"))).collect()
    };
    for ownership in BOTH {
        let dir = tempdir().unwrap();
        let root = dir.path().join("out");
        thread::scope(|scope| {
            for run in 0..8 {
                let root = &root;
                scope.spawn(move || write(root, &tree(run), ownership).unwrap());
            }
        });
        let found = contents(&root);
        assert!((0..8).any(|run| found == tree(run)), "{found:?}");
    }
}
