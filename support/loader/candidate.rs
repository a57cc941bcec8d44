//! Tries to load one file as the library, together with the files that belong to it.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;
use std::sync::OnceLock;

use super::search::{Search, Step};
use super::{cross_major, identify, paths};
use crate::support::library::{Loaded, Spec};
use crate::support::lock;
use crate::support::os::Handle;
use crate::support::version::Version;

impl Search<'_> {
    /// Like `try_file`, for each of the library's file names in a folder.
    pub(super) fn try_files_in(&mut self, folder: &Path, origin: &str) -> Step<bool> {
        let mut found_file = false;
        for name in self.files {
            found_file |= self.try_file(&paths::join(folder, name), origin)?;
        }
        Continue(found_file)
    }

    /// Continues with `true` if the file exists but cannot be used. The error message then says
    /// why.
    pub(super) fn try_file(&mut self, path: &Path, origin: &str) -> Step<bool> {
        let reason = match path.metadata() {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {
                if !path.is_symlink() {
                    return Continue(false);
                }
                String::from("a link to a file that does not exist")
            }
            Err(error) => format!("{error}"),
            Ok(metadata) if !metadata.is_file() => String::from("not a file"),
            Ok(_) => {
                self.load_dependencies(Some(path));
                match Handle::open(path) {
                    Ok(handle) => {
                        self.accept(handle, origin)?;
                        return Continue(true);
                    }
                    Err(reason) => {
                        self.detect_missing_dependency(&reason);
                        format!("exists, but does not load: {reason}")
                    }
                }
            }
        };
        self.note_path(path, origin, &reason);
        Continue(true)
    }

    /// Makes an open file the library, unless it is the wrong release or version.
    pub(super) fn accept(&mut self, handle: Handle, origin: &str) -> Step {
        let (spec, path) = (self.spec, handle.path());
        let release = match self.check(&handle, &path) {
            Ok(release) => release,
            Err(reason) => {
                self.note_path(&path, origin, &reason);
                return Continue(());
            }
        };
        // `try_file` has already loaded the dependencies, but not for a file that the system's
        // loader found. Some dependencies are also opened by the library only later.
        self.load_dependencies(Some(&path));
        load_companions(spec, &path);
        let pieces = load_pieces(spec, &path);
        lock::register_hooks();
        cross_major::record_major(self.library, spec);
        // `loaded` is set last, because other threads may call the library as soon as it is set.
        let release = release.map_or(OnceLock::new(), OnceLock::from);
        let (version, build) = (OnceLock::new(), OnceLock::new());
        let _ =
            self.library.loaded.set(Loaded { spec, handle, path, release, version, build, pieces });
        self.library.loaded.get().map_or(Continue(()), Break)
    }

    /// Returns the release that the file reports, or the reason to reject the file.
    fn check(&self, handle: &Handle, path: &Path) -> Result<Option<Version>, String> {
        // Any driver is accepted, and NVML cannot report its release before it is initialised.
        let Some(major) = self.spec.major else { return Ok(None) };
        let release = identify::release(self.spec, handle, path);
        identify::check_cuda_major(self.spec, major, release, handle, path)?;
        identify::check_own_major(self.spec, handle, path)?;
        cross_major::check_dependencies(self.spec)?;
        if self.wanted != self.library {
            cross_major::check_is_known(self.spec, release, handle, path)?;
        }
        Ok(release)
    }

    /// Checks whether the system's error message blames a dependency, so that the hint can say how
    /// to install that dependency.
    pub(super) fn detect_missing_dependency(&mut self, message: &str) {
        let mut first_missing = None;
        for &dependency in self.spec.needs {
            let Spec { major: Some(_), files: [file, ..], .. } = dependency.spec else { continue };
            if dependency.path().is_none() {
                // A later dependency may have failed only because it also needs an earlier one.
                let first = *first_missing.get_or_insert(dependency);
                // Windows reports error 126 without naming the DLL that it could not find.
                if message.starts_with(file) || cfg!(windows) && message.ends_with("error 126)") {
                    self.missing_dependency = Some(first);
                }
            }
        }
    }
}

/// Preloads the files that the library opens by name, such as `nvrtc-builtins`. Those next to
/// `file` are preferred. If `file` is a symbolic link, the rest come from its target's folder.
fn load_companions(spec: &Spec, file: &Path) {
    let (true, Some(folder)) = (file.is_absolute(), file.parent()) else { return };
    load_matching(folder, spec.companions, None);
    if let Some(target) = paths::link_target(file)
        && let Some(target_folder) = target.parent()
    {
        load_matching(target_folder, spec.companions, Some(folder));
        load_matching(target_folder, spec.parts, Some(folder));
    }
}

fn load_matching(folder: &Path, patterns: &[&str], unless_in: Option<&Path>) {
    for pattern in patterns {
        for file in &paths::matching(folder, pattern) {
            if let (Some(other), Some(name)) = (unless_in, file.file_name())
                && other.join(Path::new(name)).exists()
            {
                continue;
            }
            // An error is ignored, because the library reports a missing file when it needs that
            // file.
            std::mem::forget(Handle::open(file));
        }
    }
}

/// Opens the other files of a library that is split into several, as NPP is. Each is next to
/// `main_file` or, if that is a symbolic link, next to its target.
fn load_pieces(spec: &Spec, main_file: &Path) -> Vec<Result<Handle, String>> {
    let mut pieces = Vec::new();
    for name in spec.pieces {
        let mut file = main_file.with_file_name(Path::new(name));
        if !file.exists()
            && let Some(target) = paths::link_target(main_file)
        {
            file = target.with_file_name(Path::new(name));
        }
        // A relative path would load from the current folder.
        pieces.push(match file.is_absolute() && file.exists() {
            true => Handle::open(&file),
            false => Err(String::from("not found")),
        });
    }
    pieces
}
