//! A library in, the loaded file or a report of each place tried out.

use std::fmt;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use super::library::{Loaded, Record};
use super::os::{self, Handle};
use super::{Library, Spec, places, release};

/// Each step gives `Err` with the library to end the search, so that `?` chains them.
pub(super) type Step = Result<(), &'static Loaded>;

pub(super) struct Search<'a> {
    library: &'static Library,
    pub spec: &'static Spec,
    records: &'a mut Vec<Record>,
    /// The library that needs this one, and its folder.
    dependant: Option<(&'static Spec, &'a Path)>,
    depth: u8,
    report: String,
}

/// Keeps libraries that need each other from being searched for without end.
const MAX_DEPTH: u8 = 4;

pub(super) fn load(
    library: &'static Library,
    records: &mut Vec<Record>,
) -> Result<&'static Loaded, String> {
    if !os::HAS_CUDA || library.spec.files.is_empty() {
        return Err(String::from(": it does not exist for this operating system"));
    }
    let report = String::from(". Tried:");
    let spec = &library.spec;
    let mut search = Search { library, spec, records, dependant: None, depth: 0, report };
    match search.run() {
        Err(loaded) => Ok(loaded),
        Ok(()) => Err(search.report),
    }
}

pub(super) fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

impl Search<'_> {
    fn run(&mut self) -> Step {
        if let Some(loaded) = self.library.loaded.get() {
            return Err(loaded);
        }
        if let Some(path) = self.library.record(self.records).chosen.clone() {
            return self.explicit(&path, "set_path");
        }
        for name in self.spec.variables {
            if let Some(path) = places::variable(name) {
                return self.explicit(Path::new(&path), name);
            }
            self.unset(name);
        }
        self.in_process()?;
        let Some(major) = self.spec.major else { return os::search_system(self) };

        self.beside_others()?;
        self.wheels()?;
        self.toolkit_in("CONDA_PREFIX", os::CONDA_FOLDER)?;
        os::search_system(self)?;
        self.toolkit_in("CUDA_PATH", None)?;
        self.toolkit_in("CUDA_HOME", None)?;
        for root in &os::usual_toolkits(major) {
            self.toolkit(root, "usual folder")?;
        }
        Ok(())
    }

    fn explicit(&mut self, path: &Path, origin: &str) -> Step {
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

    fn in_process(&mut self) -> Step {
        for name in self.spec.files {
            if let Some(handle) = Handle::already_loaded(name) {
                return self.accept(handle, "already loaded");
            }
        }
        self.line(format_args!("this process: not already loaded"));
        Ok(())
    }

    /// Libraries of one toolkit are made for each other, so one that supplied any comes first.
    fn beside_others(&mut self) -> Step {
        if let Some((dependant, folder)) = self.dependant {
            self.beside(dependant, folder)?;
        }
        let mut index = 0;
        while let Some(&Record { library, .. }) = self.records.get(index) {
            if library.spec.major == self.spec.major
                && let Some(path) = library.path()
                && let Some(folder) = path.parent()
            {
                self.beside(&library.spec, folder)?;
            }
            index += 1;
        }
        Ok(())
    }

    fn beside(&mut self, supplier: &Spec, folder: &Path) -> Step {
        let origin = format!("toolkit of {}", supplier.title);
        if folder.is_absolute() && self.files_in(folder, &origin)? {
            return Ok(());
        }
        match places::same_toolkit(self.spec, supplier, folder) {
            Some(root) => self.toolkit(&root, &origin),
            None => Ok(()),
        }
    }

    fn wheels(&mut self) -> Step {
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
                    self.toolkit(&root, name)?;
                }
            }
        }
        Ok(())
    }

    fn toolkit_in(&mut self, name: &str, folder: Option<&str>) -> Step {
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

    fn toolkit(&mut self, root: &Path, origin: &str) -> Step {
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

    /// `Ok` tells whether there was a file, which is then in the report.
    pub(super) fn files_in(
        &mut self,
        folder: &Path,
        origin: &str,
    ) -> Result<bool, &'static Loaded> {
        let mut seen = false;
        for name in self.spec.files {
            seen |= self.file(&folder.join(Path::new(name)), origin)?;
        }
        Ok(seen)
    }

    pub(super) fn file(&mut self, path: &Path, origin: &str) -> Result<bool, &'static Loaded> {
        let reason = match path.metadata() {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {
                if !path.is_symlink() {
                    return Ok(false);
                }
                String::from("a link to a file that does not exist")
            }
            Err(error) => format!("{error}"),
            Ok(metadata) if !metadata.is_file() => String::from("not a file"),
            Ok(_) => {
                self.load_needs(path);
                match Handle::open(path) {
                    Ok(handle) => return self.accept(handle, origin).and(Ok(true)),
                    Err(reason) => format!("exists, but does not load: {reason}"),
                }
            }
        };
        self.note(path, origin, &reason);
        Ok(true)
    }

    /// The system cannot find a library's imports in a bare wheel, but uses those already loaded.
    /// One that is missing is no error yet: if the library does import it, the system will say so.
    fn load_needs(&mut self, path: &Path) {
        let (Some(folder), 0..MAX_DEPTH) = (path.parent(), self.depth) else { return };
        for &library in self.spec.needs {
            let mut search = Search {
                library,
                spec: &library.spec,
                records: self.records,
                dependant: Some((self.spec, folder)),
                depth: self.depth + 1,
                report: String::new(),
            };
            let _ = search.run();
        }
    }

    /// Keeps the library if it is of the right major release.
    pub(super) fn accept(&mut self, handle: Handle, origin: &str) -> Step {
        let path = handle.path();
        if let Some(reason) = self.wrong_major(&handle, &path) {
            self.note(&path, origin, &reason);
            return Ok(());
        }
        for pattern in self.spec.companions {
            for companion in &places::matching(path.parent().unwrap_or(&path), pattern) {
                // The library reports a missing companion itself, when it needs one.
                std::mem::forget(Handle::open(companion));
            }
        }
        Err(self.library.loaded.get_or_init(|| Loaded { handle, path }))
    }

    fn wrong_major(&self, handle: &Handle, path: &Path) -> Option<String> {
        let wanted = self.spec.major?;
        let found = match release::ask(&self.spec.probe, handle, path) {
            Some((major, _)) => major,
            None => {
                let name = path.file_name()?.as_encoded_bytes();
                let own = has_prefix(name, self.spec.files);
                match (own, has_prefix(name, self.spec.other_files)) {
                    (true, false) => wanted,
                    (false, true) => return Some(format!("named for another major than {wanted}")),
                    _ => release::major_of_folder(path)?,
                }
            }
        };
        if found == wanted { None } else { Some(format!("belongs to CUDA {found}, not {wanted}")) }
    }

    fn unset(&mut self, name: &str) {
        let state = if os::is_privileged() { "ignored in a privileged process" } else { "not set" };
        self.line(format_args!("{name}: {state}"));
    }

    pub(super) fn note(&mut self, path: &Path, origin: &str, reason: &str) {
        self.line(format_args!("{} ({origin}): {reason}", path.display()));
    }

    /// Adds a line to the report, unless it is there already.
    pub(super) fn line(&mut self, text: fmt::Arguments<'_>) {
        let line = format!("\n  {text}");
        let mut rest = self.report.as_bytes();
        while let [first, later @ ..] = rest {
            if *first == b'\n' && rest.starts_with(line.as_bytes()) {
                return;
            }
            rest = later;
        }
        self.report.push_str(&line);
    }
}

fn has_prefix(name: &[u8], prefixes: &[&str]) -> bool {
    let [prefix, others @ ..] = prefixes else { return false };
    name.starts_with(prefix.as_bytes()) || has_prefix(name, others)
}
