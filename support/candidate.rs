//! Tries one file as a library, and loads what belongs with it.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

use super::library::{Loaded, pack};
use super::os::Handle;
use super::search::{Search, Step};
use super::{crossing, major, places, release};

impl Search<'_> {
    /// `Ok` tells whether there was a file, which is then in the report.
    pub(super) fn files_in(
        &mut self,
        folder: &Path,
        origin: &str,
    ) -> Result<bool, &'static Loaded> {
        let mut seen = false;
        for name in self.files {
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
                self.load_needs(Some(path));
                match Handle::open(path) {
                    Ok(handle) => return self.accept(handle, origin).and(Ok(true)),
                    Err(reason) => {
                        self.blame(&reason);
                        format!("exists, but does not load: {reason}")
                    }
                }
            }
        };
        self.note(path, origin, &reason);
        Ok(true)
    }

    /// Keeps the library if it is of the right major release, and of the right major version.
    pub(super) fn accept(&mut self, handle: Handle, origin: &str) -> Step {
        let (path, mut told) = (handle.path(), None);
        if let Some(wanted) = self.spec.major {
            told = release::ask(&self.spec.probe, &handle, &path);
            if let Some(reason) = major::objection(self.spec, wanted, told, &handle, &path) {
                self.note(&path, origin, &reason);
                return Ok(());
            }
        }
        if_own_version! {
            if let Some(reason) = super::telling::objection(self.spec, &handle, &path) {
                self.note(&path, origin, &reason);
                return Ok(());
            }
        }
        if let Some(reason) = self.objection_across(told, &handle) {
            self.note(&path, origin, &reason);
            return Ok(());
        }
        // The system opened it without our help, or it opens some of them only later.
        self.load_needs(Some(&path));
        self.load_companions(&path);
        let (spec, release) = (self.spec, AtomicU32::new(pack(told)));
        let (version, build) = (OnceLock::new(), OnceLock::new());
        let loaded = Loaded { spec, handle, path, release, version, build, pieces: &[] };
        if_pieces! {
            let loaded = super::pieces::open(loaded);
        }
        super::turn::precede_destructors();
        crossing::note_loaded(self.library, &loaded);
        // This comes last, since other threads call the library as soon as it is set.
        let _ = self.library.loaded.set(loaded);
        match self.library.loaded.get() {
            Some(loaded) => Err(loaded),
            None => Ok(()),
        }
    }

    /// Notes the library that a file did not load for lack of, if the system's reason shows one.
    pub(super) fn blame(&mut self, reason: &str) {
        let mut first_absent = None;
        for &need in self.spec.needs {
            if let (None, Some(_), [file, ..]) = (need.path(), need.spec.major, need.spec.files) {
                // The later ones may be absent only because they need the earlier ones too.
                let first = *first_absent.get_or_insert(need);
                // Windows does not name the module that it could not find.
                if reason.starts_with(file) || cfg!(windows) && reason.ends_with("error 126)") {
                    self.lacking = Some(first);
                }
            }
        }
    }

    /// Those beside the file come first. If it is a link, the rest come from its real folder.
    fn load_companions(&self, file: &Path) {
        let (true, Some(folder)) = (file.is_absolute(), file.parent()) else { return };
        open_all(folder, self.spec.companions, None);
        if let Some(real) = places::behind_link(file)
            && let Some(real) = real.parent()
        {
            open_all(real, self.spec.companions, Some(folder));
            open_all(real, self.spec.parts, Some(folder));
        }
    }
}

fn open_all(folder: &Path, patterns: &[&str], unless_in: Option<&Path>) {
    for pattern in patterns {
        for file in &places::matching(folder, pattern) {
            if let (Some(other), Some(name)) = (unless_in, file.file_name())
                && other.join(Path::new(name)).exists()
            {
                continue;
            }
            // The library reports a missing companion itself, when it needs one.
            std::mem::forget(Handle::open(file));
        }
    }
}
