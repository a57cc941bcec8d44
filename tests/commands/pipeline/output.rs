//! The output depends on the headers alone: not on libclang, line ends, their source or the order
//! of runs. And the committed tree holds none of their prose.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ctk_codegen::model::Target;
use ctk_testkit::stages::{PROJECT, headers, select};
use ctk_testkit::{codegen_in, exits, files, output, release, root, scratch, times, tree, write};

const LINUX: &str = "--target x86_64-unknown-linux-gnu";

#[track_caller]
fn assert_same(a: &Path, b: &Path) {
    let (a, b) = (tree(a), tree(b));
    let differing: Vec<_> =
        a.keys().chain(b.keys()).filter(|path| a.get(*path) != b.get(*path)).take(5).collect();
    assert!(a.len() > 20 && differing.is_empty(), "{differing:?}");
}

static FROM_WHEELS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = scratch("from-wheels");
    _ = fs::remove_dir_all(folder.join("crate"));
    output(&mut codegen_in(&folder, &format!("--ctk 13.3.0 {LINUX} --out crate")));
    folder.join("crate")
});

fn include_dirs(number: &str) -> HashSet<PathBuf> {
    let headers = headers(release(number), &select(&[], &[Target::LinuxX64]));
    headers.located.into_iter().flat_map(|located| located.include_dirs).collect()
}

#[test]
fn a_second_run_touches_nothing() {
    let folder = tempfile::tempdir().unwrap();
    output(&mut codegen_in(folder.path(), &format!("--ctk 13.3.0 --ctk 12.9.1 {LINUX}")));
    let before = (tree(folder.path()), times(folder.path()));
    output(&mut codegen_in(folder.path(), &format!("--ctk 12.9.1 --ctk 13.3.0 {LINUX} --offline")));
    assert!(before == (tree(folder.path()), times(folder.path())));
}

#[test]
fn installed_headers_with_crlf_give_the_crate_that_wheels_give() {
    let folder = tempfile::tempdir().unwrap();
    let include = folder.path().join("tool kit é/include");
    for folder in include_dirs("13.3.0") {
        for file in files(&folder) {
            let bytes = fs::read(&file).unwrap();
            let lines: Vec<_> = bytes.split(|byte| *byte == b'\n').collect();
            write(&include.join(file.strip_prefix(&folder).unwrap()), lines.join(&b"\r\n"[..]));
        }
    }
    output(
        codegen_in(folder.path(), &format!("{LINUX} --out installed --cuda-home"))
            .arg("tool kit é"),
    );
    assert_same(&FROM_WHEELS.join("src"), &folder.path().join("installed/src"));
}

#[test]
fn debians_layout_gives_the_crate_that_wheels_give() {
    let folder = tempfile::tempdir().unwrap();
    let include = folder.path().join("usr/include");
    // The C library's headers, and those of EGL, GL and VDPAU where this machine has them.
    let system = Path::new("/usr/include");
    let is_near = |file: &PathBuf| file.components().count() <= 5 && file.is_file();
    let system = (system.to_owned(), Vec::from_iter(files(system).into_iter().filter(is_near)));
    let toolkit = include_dirs("13.3.0").into_iter().map(|it| (it.clone(), files(&it)));
    for (from, headers) in [system].into_iter().chain(toolkit) {
        for file in headers {
            write(&include.join(file.strip_prefix(&from).unwrap()), fs::read(&file).unwrap());
        }
    }
    assert!(include.join("stdint.h").is_file());
    output(&mut codegen_in(folder.path(), &format!("{LINUX} --out debian --cuda-home usr")));
    assert_same(&FROM_WHEELS.join("src"), &folder.path().join("debian/src"));
}

#[test]
fn a_missing_libclang_names_the_command_that_installs_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = codegen_in(folder.path(), "--ctk 13.3.0");
    exits(2, command.env("LIBCLANG_PATH", folder.path())).says("apt-get install libclang");
    assert!(files(folder.path()).is_empty());
}

#[test]
fn no_committed_file_repeats_a_sentence_of_the_headers() {
    const RUN: usize = 9;
    // Lists of names and prototypes are facts. Prose is what has two of English's small words.
    let prose = |path: &Path| -> Vec<String> {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap()).to_lowercase();
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let (mut runs, mut small) = (Vec::new(), [None; 2]);
        for (end, word) in words.iter().enumerate() {
            if matches!(*word, "the" | "is" | "of" | "to" | "that" | "be" | "this") {
                small = [small[1], Some(end)];
            }
            if let (Some(start), Some(earlier)) = ((end + 1).checked_sub(RUN), small[0])
                && earlier >= start
            {
                runs.push(words[start..=end].join(" "));
            }
        }
        runs
    };
    let mut theirs = HashSet::new();
    for header in include_dirs("13.3.0").iter().flat_map(|folder| files(folder)) {
        theirs.extend(prose(&header));
    }
    assert!(theirs.len() > 10_000);
    for file in ["annotations", "core", "docs", "generated", "generator", "templates", "tests"]
        .iter()
        .flat_map(|folder| files(&root().join(folder)))
    {
        let copied = prose(&file).into_iter().find(|run| theirs.contains(run));
        assert_eq!(copied, None, "{}", file.display());
    }
}

#[test]
#[ignore = "slow: needs libclang 14, 19 and 22, and every release's headers"]
fn every_libclang_gives_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    for version in [14, 19, 22] {
        let libclang = format!("/usr/lib/llvm-{version}/lib");
        // CI's own `--check` takes the newest.
        if version != 22 {
            output(codegen_in(root(), "--check").env("LIBCLANG_PATH", &libclang));
        }
        output(
            codegen_in(folder.path(), &format!("--ctk 12.9.1 --ctk 13.3.0 --out {version}"))
                .env("LIBCLANG_PATH", &libclang),
        );
        assert_same(&folder.path().join("14"), &folder.path().join(version.to_string()));
    }
}

#[test]
#[ignore = "slow: needs every release's headers"]
fn releases_added_in_any_order_give_one_tree() {
    let [one_by_one, at_once] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut releases = Vec::from_iter(PROJECT.manifest.releases.iter().map(|it| it.to_string()));
    let manifest = format!("format = 1\nreleases = {releases:?}\n");
    fs::write(at_once.path().join("headers-manifest.toml"), manifest).unwrap();
    output(&mut codegen_in(at_once.path(), "--all"));
    fs::write(one_by_one.path().join("headers-manifest.toml"), "format = 1\n").unwrap();
    releases.reverse();
    releases.swap(0, 3);
    for release in releases {
        output(&mut codegen_in(one_by_one.path(), &format!("--ctk {release}")));
    }
    assert_same(&one_by_one.path().join("generated"), &at_once.path().join("generated"));
    // This repository has more libraries, so only the snapshots can be compared with it.
    for file in files(&at_once.path().join("generated/api")) {
        let committed = root().join(file.strip_prefix(&at_once).unwrap());
        assert!(fs::read(&file).unwrap() == fs::read(committed).unwrap(), "{}", file.display());
    }
}
