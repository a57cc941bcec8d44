//! The loader at work on small libraries that gcc builds.
//!
//! The tests share a process, in which nothing is unloaded, so each has file names of its own.

mod cache;
mod majors;
mod neighbours;
mod places;
mod process;
mod releases;
mod symbols;
mod system;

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

/// Runs `body` in a process of its own, for a test that forks, exits or needs an environment.
///
/// The process sees only the variables that `prepare` sets, and starts in the folder's `current`.
fn alone(prepare: impl FnOnce(&Folder, &mut Command), body: impl FnOnce(&Path)) {
    if let Some(root) = std::env::var_os("TEST_ROOT") {
        return body(Path::new(&root));
    }
    let folder = Folder::new();
    fs::create_dir(folder.path("current")).unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    child.env_clear().env("TEST_ROOT", folder.path("")).current_dir(folder.path("current"));
    prepare(&folder, &mut child);
    let done = child.output().unwrap();
    let [out, err] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(done.status.success() && out.contains(" 1 passed"), "{}\n{out}\n{err}", done.status);
}

fn link(target: &Path, link: &Path) {
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, link).unwrap();
}

/// Opens a library as other code in the process would, and keeps it open.
fn preload(path: impl AsRef<Path>) {
    std::mem::forget(unsafe { libloading::Library::new(path.as_ref()) }.unwrap());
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
