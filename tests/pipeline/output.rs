//! The output depends on the headers alone: not on libclang, line ends, their source or the order
//! of runs. And the committed tree holds none of their prose.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use assert_cmd::Command;
use ctk_codegen::fetch::HeaderSet;
use ctk_codegen::model::Target;
use ctk_codegen::source::Options;

use crate::PROJECT;

const LINUX: &str = "--target x86_64-unknown-linux-gnu";

fn codegen(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_codegen"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

fn paths(root: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { paths(&path) } else { vec![path] }).collect()
}

fn tree(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    paths(root)
        .into_iter()
        .map(|path| (path.strip_prefix(root).unwrap().to_owned(), fs::read(&path).unwrap()))
        .collect()
}

#[track_caller]
fn assert_same(a: &Path, b: &Path) {
    let (a, b) = (tree(a), tree(b));
    let differing: Vec<_> =
        a.keys().chain(b.keys()).filter(|path| a.get(*path) != b.get(*path)).take(5).collect();
    assert!(a.len() > 20 && differing.is_empty(), "{differing:?}");
}

fn headers(release: &str) -> HeaderSet {
    let selection = PROJECT.manifest.select(&[], &[Target::LinuxX64]).unwrap();
    Options::default()
        .fetcher(&PROJECT)
        .unwrap()
        .headers(&[release.parse().unwrap()], &selection)
        .unwrap()
        .remove(0)
}

fn include_dirs(release: &str) -> HashSet<PathBuf> {
    headers(release).located.into_iter().flat_map(|located| located.include_dirs).collect()
}

#[test]
fn a_second_run_touches_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let times = || -> Vec<SystemTime> {
        paths(folder.path())
            .iter()
            .map(|path| path.metadata().unwrap().modified().unwrap())
            .collect()
    };
    codegen(folder.path(), &format!("--ctk 13.3.0 --ctk 12.9.1 {LINUX}")).assert().success();
    let before = (tree(folder.path()), times());
    codegen(folder.path(), &format!("--ctk 12.9.1 --ctk 13.3.0 {LINUX} --offline"))
        .assert()
        .success();
    assert!(before == (tree(folder.path()), times()));
}

#[test]
fn installed_headers_with_crlf_give_the_crate_that_wheels_give() {
    let folder = tempfile::tempdir().unwrap();
    let include = folder.path().join("tool kit é/include");
    for (path, bytes) in include_dirs("13.3.0").iter().flat_map(|folder| tree(folder)) {
        fs::create_dir_all(include.join(&path).parent().unwrap()).unwrap();
        fs::write(
            include.join(path),
            bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]),
        )
        .unwrap();
    }
    codegen(folder.path(), &format!("--ctk 13.3.0 {LINUX} --out wheels")).assert().success();
    codegen(folder.path(), &format!("{LINUX} --out installed --cuda-home"))
        .arg("tool kit é")
        .assert()
        .success();
    assert_same(&folder.path().join("wheels/src"), &folder.path().join("installed/src"));
}

#[test]
fn a_missing_libclang_names_the_command_that_installs_it() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        codegen(folder.path(), "--ctk 13.3.0").env("LIBCLANG_PATH", folder.path()).assert().code(2);
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("apt-get install libclang"));
    assert!(paths(folder.path()).is_empty());
}

#[test]
fn no_committed_file_repeats_a_sentence_of_the_headers() {
    const RUN: usize = 9;
    let words = |path: &Path| -> Vec<String> {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap()).to_lowercase();
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect()
    };
    // Lists of names and prototypes are facts. Prose is what has English's small words.
    let is_prose = |run: &&[String]| {
        run.iter()
            .filter(|word| ["the", "is", "of", "to", "that", "be", "this"].contains(&word.as_str()))
            .count()
            > 1
    };
    let mut theirs = HashSet::new();
    for header in include_dirs("13.3.0").iter().flat_map(|folder| paths(folder)) {
        theirs.extend(words(&header).windows(RUN).filter(is_prose).map(|run| run.join(" ")));
    }
    assert!(theirs.len() > 10_000);
    for file in ["annotations", "docs", "generated", "generator", "templates", "tests"]
        .iter()
        .flat_map(|folder| paths(Path::new(folder)))
    {
        let copied = words(&file)
            .windows(RUN)
            .filter(is_prose)
            .map(|run| run.join(" "))
            .find(|run| theirs.contains(run));
        assert_eq!(copied, None, "{}", file.display());
    }
}

#[test]
#[ignore = "slow: needs libclang 14, 19 and 22, and every release's headers"]
fn every_libclang_gives_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    for version in [14, 19, 22] {
        let libclang = format!("/usr/lib/llvm-{version}/lib");
        codegen(Path::new("."), "--check").env("LIBCLANG_PATH", &libclang).assert().success();
        codegen(folder.path(), &format!("--ctk 12.9.1 --ctk 13.3.0 --out {version}"))
            .env("LIBCLANG_PATH", &libclang)
            .assert()
            .success();
        assert_same(&folder.path().join("14"), &folder.path().join(version.to_string()));
    }
}

#[test]
#[ignore = "slow: needs every release's headers"]
fn releases_added_in_any_order_give_the_committed_tree() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("headers-manifest.toml"), "format = 1\n").unwrap();
    let mut releases = PROJECT.manifest.releases.clone();
    releases.reverse();
    releases.swap(0, 3);
    for release in releases {
        codegen(folder.path(), &format!("--ctk {release}")).assert().success();
    }
    assert_same(&folder.path().join("generated/api"), Path::new("generated/api"));
    assert_same(
        &folder.path().join("generated/ctk-bindings/src"),
        Path::new("generated/ctk-bindings/src"),
    );
}
