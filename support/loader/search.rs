//! The state of one search for a library, including the report of the places that it has tried.

use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::support::library::{Library, Loaded, Spec};
use crate::support::lock::LoaderLock;
use crate::support::os;

/// A search step returns `Break` once the library is loaded, so `?` ends the search there.
pub(super) type Step<T = ()> = ControlFlow<&'static Loaded, T>;

pub(super) struct Search<'a> {
    /// The library to load.
    pub library: &'static Library,
    /// `library`, or its counterpart in the other major release that is being searched.
    pub wanted: &'static Library,
    /// The spec of `wanted`.
    pub spec: &'static Spec,
    /// The file names to try in each folder.
    pub files: &'static [&'static str],
    pub lock: &'a mut LoaderLock,
    /// If this search is for a dependency: the library that needs it, and that library's file.
    pub needed_by: Option<(&'static Spec, &'a Path)>,
    /// How many searches for dependencies this search is nested in.
    pub depth: u8,
    /// The installations visited so far, each with its origin, such as the variable that named it.
    pub roots: Vec<(PathBuf, String)>,
    /// A dependency whose absence kept a file from loading.
    pub missing_dependency: Option<&'static Library>,
    /// The text that follows "cannot load NAME" in the error.
    pub report: String,
    /// The offset in `report` at which the current major release's section starts.
    section_start: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(library: &'static Library, lock: &'a mut LoaderLock) -> Self {
        Self {
            library,
            wanted: library,
            spec: &library.spec,
            files: library.spec.files,
            lock,
            needed_by: None,
            depth: 0,
            roots: Vec::new(),
            missing_dependency: None,
            report: String::from(". Tried:"),
            section_start: 0,
        }
    }

    /// Makes the next call of `run` look for `wanted`, which is the library of the given major
    /// release.
    pub(super) fn switch_to(&mut self, wanted: &'static Library, major: u16) {
        (self.wanted, self.spec, self.files) = (wanted, &wanted.spec, wanted.spec.files);
        self.report.push_str(&format!("\n for CUDA {major}:"));
        self.section_start = self.report.len();
    }

    /// Reads an environment variable, and notes in the error message if it has no usable value.
    pub(super) fn variable(&mut self, name: &str) -> Option<PathBuf> {
        let value = super::paths::variable(name);
        if value.is_none() {
            let why =
                if os::is_privileged() { "ignored in a privileged process" } else { "not set" };
            self.note(format_args!("{name}: {why}"));
        }
        value
    }

    /// Notes in the error message why a file or folder was not used.
    pub(super) fn note_path(&mut self, path: &Path, origin: &str, reason: &str) {
        self.note(format_args!("{} ({origin}): {reason}", path.display()));
    }

    /// Adds a line to the error message, unless the current major release's section already has it.
    pub(super) fn note(&mut self, text: fmt::Arguments<'_>) {
        let line = format!("\n  {text}");
        if !self.report[self.section_start..].contains(&line) {
            self.report.push_str(&line);
        }
    }
}
