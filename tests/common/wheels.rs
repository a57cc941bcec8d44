//! A release and a library in, NVIDIA's own `.so` or `.dll` out, from the locked wheel.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use ctk_codegen::model::{Os, Release, Target};

use super::{PROJECT, fetcher, scratch};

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

/// A folder with every shared library of a component's wheel, side by side.
pub fn binaries(release: Release, component: &str, target: Target) -> PathBuf {
    let parent = scratch("binaries");
    let name = format!("{component}-{release}-{}", target.short_name());
    let lock = File::create(parent.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    let folder = parent.join(name);
    if !folder.exists() {
        let work = tempfile::tempdir_in(&parent).unwrap();
        let wheel = fetcher().whole_wheel(release, component, target, work.path()).unwrap();
        unpack(&wheel, &work.path().join("unpacked"));
        fs::rename(work.path().join("unpacked"), &folder).unwrap();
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
