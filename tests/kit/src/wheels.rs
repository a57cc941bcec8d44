//! Downloads NVIDIA's own libraries, once, for the tests that load or inspect them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use ctk_codegen::model::{Os, Release, Target};

use crate::stages::{PROJECT, fetcher};
use crate::{output, scratch};

/// The file that the loader would look for, or `None` if the wheel does not have it.
pub fn library(release: Release, library: &str, target: Target) -> Option<PathBuf> {
    let entry = &PROJECT.manifest.libraries[library];
    let names = match target.os() {
        Os::Linux => &entry.load.linux,
        Os::Windows => &entry.load.windows,
    };
    let folder = binaries(release, &entry.components[0], target);
    names.get(&release.major)?.iter().map(|name| folder.join(name)).find(|file| file.exists())
}

/// A folder with every shared library of a component's locked wheel, side by side.
pub fn binaries(release: Release, component: &str, target: Target) -> PathBuf {
    let name = format!("{component}-{release}-{}", target.short_name());
    filled_once("binaries", &name, |folder| {
        let work = folder.parent().unwrap();
        unpack(&fetcher().whole_wheel(release, component, target, work).unwrap(), folder);
    })
}

/// A site-packages folder with parts of a release, as in `toolkit("nvrtc,nvvm", "13.3.0", &[])`.
pub fn toolkit(parts: &str, release: &str, options: &[&str]) -> PathBuf {
    pip_install(&format!("cuda-toolkit[{parts}]=={release}"), options)
}

/// A site-packages folder that `pip install --target` has filled.
pub fn pip_install(requirement: &str, options: &[&str]) -> PathBuf {
    filled_once("sites", &(requirement.to_owned() + &options.concat()), |folder| {
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--only-binary", ":all:", requirement]);
        output(pip.args(options).arg("--target").arg(folder));
    })
}

/// A scratch folder that appears whole or not at all. Tests that want it at once take turns.
fn filled_once(parent: &str, name: &str, fill: impl FnOnce(&Path)) -> PathBuf {
    let parent = scratch(parent);
    let lock = File::create(parent.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    let folder = parent.join(name);
    if !folder.exists() {
        let work = tempfile::tempdir_in(&parent).unwrap();
        fill(&work.path().join("filled"));
        fs::rename(work.path().join("filled"), &folder).unwrap();
    }
    folder
}

fn unpack(wheel: &Path, folder: &Path) {
    fs::create_dir(folder).unwrap();
    let mut archive = zip::ZipArchive::new(File::open(wheel).unwrap()).unwrap();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        let path = entry.enclosed_name().unwrap();
        let name = path.file_name().unwrap().to_str().unwrap();
        let is_library =
            [".dll", ".so"].iter().any(|it| name.ends_with(it)) || name.contains(".so.");
        // NVML comes with the display driver, so its wheel has only a list of the DLL's exports.
        let is_library = is_library || name == "nvml.lib";
        // The `alt` builds double a wheel's size, and nothing loads them.
        if is_library && !name.contains(".alt.") {
            std::io::copy(&mut entry, &mut File::create(folder.join(name)).unwrap()).unwrap();
        }
    }
}
