//! The reader of `ld.so.cache`, judged by `ldconfig`.

use std::path::PathBuf;
use std::process::Command;

use super::Folder;

// The module is private to the loader, which reads only the machine's own cache.
#[allow(clippy::duplicate_mod)]
#[path = "../../../../support/os/ld_cache.rs"]
mod reader;

const NAME: &str = "libcached.so.1";

/// A cache of a made-up root, and the files that `ldconfig` lists in it for any processor.
fn cache(format: &str) -> (Vec<u8>, Vec<PathBuf>) {
    let root = Folder::new();
    let file = std::fs::read(root.library(NAME, "", &[])).unwrap();
    for folder in ["m", "z", "a", "z/glibc-hwcaps/x86-64-v4"] {
        root.write(&format!("{folder}/{NAME}"), &file);
    }
    root.library("m/libother.so.1", "", &[]);
    root.write("etc/ld.so.conf", "/m\n/z\n/a\n");
    let ldconfig = |options: &[&str]| {
        let done =
            Command::new("/sbin/ldconfig").arg("-r").arg(root.path("")).args(options).output();
        String::from_utf8_lossy(&done.unwrap().stdout).into_owned()
    };
    ldconfig(&["-c", format]);
    let listing = ldconfig(&["-p"]);
    let lines = listing.lines().filter(|line| line.contains(NAME) && !line.contains("hwcap"));
    let listed = lines.map(|line| line.split_once(" => ").unwrap().1.into()).collect();
    (std::fs::read(root.path("etc/ld.so.cache")).unwrap(), listed)
}

#[test]
fn the_files_are_those_that_ldconfig_lists_in_any_format() {
    for format in ["new", "compat"] {
        let (bytes, mut listed) = cache(format);
        let mut found = reader::files(&bytes, NAME);
        listed.sort();
        found.sort();
        assert_eq!(listed.len(), 3);
        assert_eq!(found, listed, "{format}");
        assert!(reader::files(&bytes, "libcached.so").is_empty());
    }
}
