//! The loader at work on small libraries that gcc builds.
//!
//! The tests share a process, in which nothing is unloaded, so each has file names of its own.

mod neighbours;
mod releases;
mod symbols;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Error, Library, Spec};

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(relative)
    }

    fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Builds a library whose soname is its file name, and which imports the files given.
    fn library(&self, relative: &str, source: &str, imports: &[&Path]) -> PathBuf {
        let path = self.write(relative, "");
        let mut gcc = Command::new("gcc");
        gcc.args(["-shared", "-fPIC", "-Wl,--no-as-needed", "-o"]).arg(&path);
        gcc.arg(format!("-Wl,-soname,{}", path.file_name().unwrap().display()));
        assert!(gcc.arg(self.write("source.c", source)).args(imports).status().unwrap().success());
        path
    }
}

fn library(spec: Spec) -> &'static Library {
    Box::leak(Box::new(Library::new(spec)))
}

fn load(spec: Spec, path: &Path) -> Result<&'static Library, Error> {
    let library = library(spec);
    unsafe { library.set_path(path) }.map(|()| library)
}

fn is_in_process(path: &Path) -> bool {
    fs::read_to_string("/proc/self/maps").unwrap().contains(path.to_str().unwrap())
}
