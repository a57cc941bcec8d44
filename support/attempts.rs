//! Starts the search for a library, and remembers how it ended.

use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::atomic::Ordering;

use super::library::Loaded;
use super::turn::{Refusal, Turn};
use super::{Error, LIBRARY_NOT_LOADED, Library, Spec, os, places, search};

/// A library that has been searched for.
pub(super) struct Record {
    pub library: &'static Library,
    /// The path that the program set.
    pub chosen: Option<PathBuf>,
    /// Why its headers were last not found.
    pub without_headers: &'static str,
}

impl Library {
    pub(super) fn choose(&'static self, path: &Path) -> Result<(), Error> {
        if self.loaded.get().is_none() {
            let mut turn = self.turn()?;
            if self.loaded.get().is_none() {
                self.record(turn.records()).chosen = Some(path.to_path_buf());
                return self.search(&mut turn).and(Ok(()));
            }
        }
        match self.path() {
            Some(file) if places::same_file(path, file) || file.parent() == Some(path) => Ok(()),
            _ => Err(Error::misuse(
                "another file is already loaded; call `set_path` before any function",
            )),
        }
    }

    pub(super) fn turn(&'static self) -> Result<Turn, Error> {
        if !os::HAS_CUDA || self.spec.files.is_empty() {
            return Err(self.fail(&": it does not exist for this operating system"));
        }
        match Turn::take() {
            Ok(turn) => Ok(turn),
            Err(refusal) => Err(self.fail(refusal)),
        }
    }

    pub(super) fn search(&'static self, turn: &mut Turn) -> Result<&'static Path, Error> {
        let (report, lacking) = match search::load(self, turn) {
            Ok(loaded) => return Ok(&loaded.path),
            Err(failure) => failure,
        };
        let lacking = lacking.map_or(null_mut(), |it| std::ptr::from_ref(it).cast_mut());
        self.lacking.store(lacking, Ordering::Release);
        // Errors borrow the report for ever, so a repeated failure must not leak it anew.
        Err(self.fail(match self.tried() {
            Some(earlier) if *earlier == report => earlier,
            _ => Box::leak(Box::new(&*report.leak())),
        }))
    }

    fn fail(&'static self, tried: Refusal) -> Error {
        self.tried.store(std::ptr::from_ref(tried).cast_mut(), Ordering::Release);
        Error::loader(self, LIBRARY_NOT_LOADED, tried)
    }

    fn tried(&self) -> Option<Refusal> {
        // SAFETY: only `fail` stores anything.
        unsafe { self.tried.load(Ordering::Acquire).as_ref() }
    }

    pub(super) fn forget_failure(&self) {
        self.tried.store(null_mut(), Ordering::Release);
    }

    /// How to mend a failed search.
    pub(super) fn hint(&self) -> &'static str {
        // SAFETY: only `search` stores anything.
        unsafe { self.lacking.load(Ordering::Acquire).as_ref() }.unwrap_or(self).spec.hint
    }

    /// That of the major release which the loaded file is of, or else the library's own.
    pub(super) fn spec_in_use(&self) -> &Spec {
        match self.loaded.get() {
            Some(loaded) => loaded.spec,
            None => &self.spec,
        }
    }

    pub(super) fn get(&'static self) -> Option<&'static Loaded> {
        if self.loaded.get().is_none()
            && self.tried().is_none()
            && let Ok(mut turn) = self.turn()
            // Another thread may have searched while this one waited.
            && self.tried().is_none()
        {
            let _ = self.search(&mut turn);
        }
        self.loaded.get()
    }

    pub(super) fn failure(&'static self, code: u32) -> Error {
        match (code, self.tried()) {
            (LIBRARY_NOT_LOADED, Some(tried)) => Error::loader(self, code, tried),
            _ => Error::loader(self, code, ""),
        }
    }

    pub(super) fn record<'a>(&'static self, records: &'a mut Vec<Record>) -> &'a mut Record {
        let mut index = 0;
        while index < records.len() && !std::ptr::eq(records[index].library, self) {
            index += 1;
        }
        if index == records.len() {
            records.push(Record { library: self, chosen: None, without_headers: "" });
        }
        &mut records[index]
    }
}
