//! The steps of a search, each of which looks in one kind of place.
//!
//! An `origin` says where a path came from, such as `CUDA_HOME`, and appears in the error message.

use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use super::search::{Search, Step};
use super::{layout, paths};
use crate::support::library::Spec;
use crate::support::os::{self, Handle};

impl Search<'_> {
    pub(super) fn explicit_path(&mut self, path: &Path, origin: &str) -> Step {
        if !path.is_absolute() || path.is_dir() {
            self.folder(path, origin)?;
        } else if !self.try_file(path, origin)? {
            self.note_path(path, origin, "not found");
        }
        self.note(format_args!("nothing else, since {origin} gave a path"));
        Continue(())
    }

    pub(super) fn already_loaded(&mut self) -> Step {
        for name in self.spec.files {
            if let Some(handle) = Handle::already_loaded(name) {
                return self.accept(handle, "already loaded");
            }
        }
        self.note(format_args!("this process: not already loaded"));
        Continue(())
    }

    /// Searches the toolkits that other libraries came from, since the libraries of one toolkit are
    /// built to work together. With `follow_links`, it starts from the targets of symbolic links.
    pub(super) fn toolkits_in_use(&mut self, follow_links: bool) -> Step {
        if let Some((other, file)) = self.needed_by {
            self.toolkit_of(other, file, follow_links)?;
        }
        // The list of records can grow during the loop, when a candidate's dependencies are loaded.
        let mut index = 0;
        while let Some(record) = self.lock.records().get(index) {
            if let Some(other) = record.library.loaded.get()
                && other.spec.major == self.spec.major
            {
                self.toolkit_of(other.spec, &other.path, follow_links)?;
            }
            index += 1;
        }
        Continue(())
    }

    fn toolkit_of(&mut self, other: &Spec, file: &Path, follow_links: bool) -> Step {
        let file = if follow_links { paths::link_target(file) } else { Some(file.to_path_buf()) };
        let Some(folder) = file.as_deref().and_then(Path::parent) else { return Continue(()) };
        let origin = format!("toolkit of {}", other.title);
        if folder.is_absolute() && self.try_files_in(folder, &origin)? {
            return Continue(());
        }
        match layout::root_in_same_toolkit(self.spec, other, folder) {
            Some(root) => self.toolkit(&root, &origin),
            None => Continue(()),
        }
    }

    pub(super) fn wheels(&mut self) -> Step {
        for &name in &["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"] {
            let Some(value) = self.variable(name) else { continue };
            let sites = match name {
                "PYTHONPATH" => paths::path_list(name),
                _ => layout::site_packages(&value),
            };
            if sites.is_empty() {
                self.note_path(&value, name, "has no site-packages");
            }
            for site in &sites {
                self.wheel_in(site, name)?;
            }
        }
        Continue(())
    }

    /// Searches the wheels that `pip install --target` has put in the program's folder. Anyone can
    /// link a privileged program into a folder of their own, so such a program does not look there.
    pub(super) fn beside_program(&mut self) -> Step {
        const ORIGIN: &str = "beside the program";
        if os::is_privileged() {
            self.note(format_args!("{ORIGIN}: ignored in a privileged process"));
        } else if let Ok(program) = std::env::current_exe()
            && let Some(folder) = program.parent()
        {
            self.wheel_in(folder, ORIGIN)?;
        }
        Continue(())
    }

    fn wheel_in(&mut self, site: &Path, origin: &str) -> Step {
        let Some(wheel_folder) = self.spec.wheel_folder else { return Continue(()) };
        let root = layout::wheel_root(site, wheel_folder);
        // Some wheels have their libraries in the root, without a `lib` folder.
        if !(root.is_absolute() && self.try_files_in(&root, origin)?) {
            self.toolkit(&root, origin)?;
        }
        Continue(())
    }

    pub(super) fn toolkit_in_variable(&mut self, name: &str, subfolder: Option<&str>) -> Step {
        match self.variable(name) {
            Some(root) => self.toolkit(&paths::join(&root, subfolder.unwrap_or("")), name),
            None => Continue(()),
        }
    }

    /// Searches the separate installations of this library, named by variables such as
    /// `CUDNN_PATH`.
    pub(super) fn homes(&mut self) -> Step {
        for name in self.spec.homes {
            if let Some(home) = self.variable(name) {
                self.toolkit(&home, name)?;
                self.folder(&home, name)?;
            }
        }
        Continue(())
    }

    /// Searches the toolkit of each `nvcc` on `PATH`, which is the parent of its `bin` folder. nvcc
    /// is not run.
    pub(super) fn toolkits_of_nvcc(&mut self) -> Step {
        let name = if cfg!(windows) { "nvcc.exe" } else { "nvcc" };
        let mut found_nvcc = false;
        for folder in &paths::path_list("PATH") {
            let nvcc = paths::join(folder, name);
            if folder.is_absolute() && nvcc.is_file() {
                found_nvcc = true;
                for file in &[paths::link_target(&nvcc), Some(nvcc)] {
                    if let Some(root) = file.as_deref().and_then(|file| file.parent()?.parent()) {
                        self.toolkit(root, "nvcc on PATH")?;
                    }
                }
            }
        }
        if !found_nvcc {
            self.note(format_args!("nvcc on PATH: not found"));
        }
        Continue(())
    }

    /// Searches [`Spec::folders`] under each installation that the earlier steps visited.
    pub(super) fn extra_folders(&mut self) -> Step {
        for (root, origin) in &std::mem::take(&mut self.roots) {
            for folder in &paths::expand(root, self.spec.folders) {
                self.try_files_in(folder, origin)?;
            }
        }
        Continue(())
    }

    pub(super) fn toolkit(&mut self, root: &Path, origin: &str) -> Step {
        if root.is_absolute() {
            self.roots.push((root.to_path_buf(), String::from(origin)));
        }
        self.folders_under(root, &layout::library_folders(self.spec, root), origin)
    }

    pub(super) fn folder(&mut self, folder: &Path, origin: &str) -> Step {
        self.folders_under(folder, &[folder.to_path_buf()], origin)
    }

    /// If none of the folders has the library, the error message gets a single line, for `root`.
    fn folders_under(&mut self, root: &Path, folders: &[PathBuf], origin: &str) -> Step {
        if !root.is_absolute() {
            let reason = "not an absolute path; nothing loads from the current folder";
            self.note_path(root, origin, reason);
            return Continue(());
        }
        let mut found_file = false;
        for folder in folders {
            found_file |= self.try_files_in(folder, origin)?;
        }
        if !found_file {
            let reason = if root.is_dir() { "not found" } else { "no such folder" };
            self.note_path(root, origin, reason);
        }
        Continue(())
    }
}
