//! The steps of a search, each of which looks in one kind of place.

use std::path::{Path, PathBuf};

use super::attempts::Record;
use super::os::Handle;
use super::search::{Search, Step};
use super::{Spec, places};

impl Search<'_> {
    pub(super) fn explicit(&mut self, path: &Path, origin: &str) -> Step {
        if path.is_absolute() && !path.is_dir() {
            if !self.file(path, origin)? {
                self.note(path, origin, "not found");
            }
        } else {
            self.folder(path, origin)?;
        }
        self.line(format_args!("nothing else, since {origin} gave a path"));
        Ok(())
    }

    pub(super) fn in_process(&mut self) -> Step {
        for name in self.spec.files {
            if let Some(handle) = Handle::already_loaded(name) {
                return self.accept(handle, "already loaded");
            }
        }
        self.line(format_args!("this process: not already loaded"));
        Ok(())
    }

    /// Libraries of one toolkit are made for each other, so one that supplied any comes first.
    ///
    /// With `behind_links`, it looks where the others' files really are.
    pub(super) fn beside_others(&mut self, behind_links: bool) -> Step {
        if let Some((dependant, file)) = self.dependant {
            self.beside(dependant, file, behind_links)?;
        }
        let mut index = 0;
        while let Some(&Record { library, .. }) = self.turn.records().get(index) {
            if let Some(loaded) = library.loaded.get()
                && loaded.spec.major == self.spec.major
            {
                self.beside(loaded.spec, &loaded.path, behind_links)?;
            }
            index += 1;
        }
        Ok(())
    }

    fn beside(&mut self, supplier: &Spec, file: &Path, behind_links: bool) -> Step {
        let real = if behind_links { places::behind_link(file) } else { Some(file.to_path_buf()) };
        let Some(folder) = real.as_deref().and_then(Path::parent) else { return Ok(()) };
        let origin = format!("toolkit of {}", supplier.title);
        if folder.is_absolute() && self.files_in(folder, &origin)? {
            return Ok(());
        }
        match places::same_toolkit(self.spec, supplier, folder) {
            Some(root) => self.toolkit(&root, &origin),
            None => Ok(()),
        }
    }

    pub(super) fn wheels(&mut self) -> Step {
        for name in ["VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"] {
            let Some(value) = places::variable(name) else {
                self.unset(name);
                continue;
            };
            let sites = match name {
                "PYTHONPATH" => places::entries(name),
                _ => places::site_packages(Path::new(&value)),
            };
            if sites.is_empty() {
                self.note(Path::new(&value), name, "has no site-packages");
            }
            for site in &sites {
                if let Some(root) = places::wheel(self.spec, site) {
                    // Some wheels have no `lib`.
                    if root.is_absolute() && self.files_in(&root, name)? {
                        continue;
                    }
                    self.toolkit(&root, name)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn toolkit_in(&mut self, name: &str, folder: Option<&str>) -> Step {
        let Some(value) = places::variable(name) else {
            self.unset(name);
            return Ok(());
        };
        let mut root = PathBuf::from(value);
        if let Some(folder) = folder {
            root.push(Path::new(folder));
        }
        self.toolkit(&root, name)
    }

    pub(super) fn homes(&mut self) -> Step {
        for name in self.spec.homes {
            self.toolkit_in(name, None)?;
            if let Some(home) = places::variable(name) {
                self.folder(Path::new(&home), name)?;
            }
        }
        Ok(())
    }

    /// The compiler is not run: it lies in the `bin` of its toolkit.
    pub(super) fn compilers(&mut self) -> Step {
        let name = if cfg!(windows) { "nvcc.exe" } else { "nvcc" };
        let mut seen = false;
        for entry in &places::entries("PATH") {
            let file = entry.join(Path::new(name));
            if entry.is_absolute() && file.is_file() {
                seen = true;
                for file in &[places::behind_link(&file), Some(file)] {
                    if let Some(file) = file
                        && let Some(root) = file.parent().and_then(Path::parent)
                    {
                        self.toolkit(root, "nvcc on PATH")?;
                    }
                }
            }
        }
        if !seen {
            self.line(format_args!("nvcc on PATH: not found"));
        }
        Ok(())
    }

    pub(super) fn other_folders(&mut self) -> Step {
        for (root, origin) in &std::mem::take(&mut self.roots) {
            for pattern in self.spec.folders {
                for folder in &places::expand(root, Path::new(pattern)) {
                    self.files_in(folder, origin)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn toolkit(&mut self, root: &Path, origin: &str) -> Step {
        if root.is_absolute() {
            self.roots.push((root.to_path_buf(), String::from(origin)));
        }
        self.place(root, &places::folders(self.spec, root), origin)
    }

    pub(super) fn folder(&mut self, folder: &Path, origin: &str) -> Step {
        self.place(folder, &[folder.to_path_buf()], origin)
    }

    fn place(&mut self, root: &Path, folders: &[PathBuf], origin: &str) -> Step {
        if !root.is_absolute() {
            self.note(root, origin, "not an absolute path; nothing loads from the current folder");
            return Ok(());
        }
        let mut seen = false;
        for folder in folders {
            seen |= self.files_in(folder, origin)?;
        }
        if !seen {
            self.note(root, origin, if root.is_dir() { "not found" } else { "no such folder" });
        }
        Ok(())
    }
}
