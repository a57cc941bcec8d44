//! The order in which places are searched for a library, and the report of those tried.

use std::fmt;
use std::path::{Path, PathBuf};

use super::library::Loaded;
use super::os;
use super::turn::Turn;
use super::{Library, Spec, places};

/// Each step gives `Err` with the library to end the search, so that `?` chains them.
pub(super) type Step = Result<(), &'static Loaded>;

pub(super) struct Search<'a> {
    pub library: &'static Library,
    /// The library itself, or the same one of another major release.
    wanted: &'static Library,
    /// That of `wanted`.
    pub spec: &'static Spec,
    /// The names to try in each folder.
    pub files: &'static [&'static str],
    pub turn: &'a mut Turn,
    /// The library that needs this one, and its file.
    pub dependant: Option<(&'static Spec, &'a Path)>,
    depth: u8,
    /// The toolkits and homes looked at so far, each with its origin.
    pub roots: Vec<(PathBuf, String)>,
    /// A library that is absent, and without which a file did not load.
    pub lacking: Option<&'static Library>,
    report: String,
    /// Where the report's part for the present major starts.
    part: usize,
}

/// Keeps libraries that need each other from being searched for without end.
const MAX_DEPTH: u8 = 4;

/// A failure has the report, and the library for lack of which it came about.
pub(super) fn load(
    library: &'static Library,
    turn: &mut Turn,
) -> Result<&'static Loaded, (String, Option<&'static Library>)> {
    library.record(turn.records());
    let mut search = Search::new(library, turn);
    match search.each_major() {
        Err(loaded) => Ok(loaded),
        Ok(()) => Err((search.report, search.lacking)),
    }
}

/// The toolkits and wheels that a search would look in, each with its origin. Nothing is loaded.
pub(super) fn roots(
    library: &'static Library,
    spec: &'static Spec,
    turn: &mut Turn,
) -> Vec<(PathBuf, String)> {
    let mut search = Search { spec, files: &[], ..Search::new(library, turn) };
    let _ = (search.environments(), search.toolkits());
    search.roots
}

impl<'a> Search<'a> {
    fn new(library: &'static Library, turn: &'a mut Turn) -> Self {
        Self {
            library,
            wanted: library,
            spec: &library.spec,
            files: library.spec.files,
            turn,
            dependant: None,
            depth: 0,
            roots: Vec::new(),
            lacking: None,
            report: String::from(". Tried:"),
            part: 0,
        }
    }

    /// Makes the next run look for `wanted`, which is the library of this major release.
    pub(super) fn start(&mut self, wanted: &'static Library, major: u16) {
        (self.wanted, self.spec, self.files) = (wanted, &wanted.spec, wanted.spec.files);
        self.report.push_str(&format!("\n for CUDA {major}:"));
        self.part = self.report.len();
    }

    pub(super) fn is_own_major(&self) -> bool {
        self.library == self.wanted
    }

    pub(super) fn run(&mut self) -> Step {
        if let Some(loaded) = self.library.loaded.get() {
            return Err(loaded);
        }
        for library in [self.library, self.wanted] {
            if let Some(path) = library.record(self.turn.records()).chosen.clone() {
                return self.explicit(&path, "set_path");
            }
        }
        // The variable for the wanted major comes first. Those of the module's own still hold.
        for names in [self.spec.variables.get(..1).unwrap_or(&[]), self.library.spec.variables] {
            for name in names {
                if let Some(path) = places::variable(name) {
                    return self.explicit(Path::new(&path), name);
                }
                self.unset(name);
            }
        }
        self.in_process()?;
        if self.spec.major.is_none() {
            return os::search_system(self);
        }

        self.beside_others(false)?;
        self.environments()?;
        self.load_needs(None);
        os::search_system(self)?;
        self.toolkits()?;
        self.beside_others(true)?;
        self.other_folders()
    }

    fn environments(&mut self) -> Step {
        self.wheels()?;
        self.toolkit_in("CONDA_PREFIX", os::CONDA_FOLDER)
    }

    fn toolkits(&mut self) -> Step {
        self.toolkit_in("CUDA_PATH", None)?;
        self.toolkit_in("CUDA_HOME", None)?;
        for root in &os::usual_toolkits(self.spec.major.unwrap_or(0)) {
            self.toolkit(root, "usual folder")?;
        }
        self.homes()?;
        self.compilers()
    }

    /// Loads the libraries that this one needs, since the system then uses those copies. One that
    /// is missing is no error yet: if the library does import it, the system will say so.
    ///
    /// `file` is a candidate for this library. Without one, and for a part of the driver, a library
    /// is loaded only if the system would not take the same file, which leaves `set_path` open.
    pub(super) fn load_needs(&mut self, file: Option<&Path>) {
        for &library in self.spec.needs {
            let spec = &library.spec;
            let mut is_due = match spec.major {
                Some(_) => file.is_some(),
                None => file.is_some() && !os::loader_finds(spec),
            };
            for name in spec.variables {
                is_due |= places::variable(name).is_some();
            }
            if is_due && self.depth < MAX_DEPTH {
                self.load_other(library, file);
            }
        }
    }

    /// Searches for another library, in its own major only. A failure is not remembered.
    pub(super) fn load_other(
        &mut self,
        library: &'static Library,
        file: Option<&Path>,
    ) -> Option<&'static Loaded> {
        let mut search = Search::new(library, self.turn);
        if let Some(file) = file {
            search.dependant = Some((self.spec, file));
        }
        search.depth = self.depth + 1;
        search.run().err()
    }

    pub(super) fn unset(&mut self, name: &str) {
        let state = if os::is_privileged() { "ignored in a privileged process" } else { "not set" };
        self.line(format_args!("{name}: {state}"));
    }

    pub(super) fn note(&mut self, path: &Path, origin: &str, reason: &str) {
        self.line(format_args!("{} ({origin}): {reason}", path.display()));
    }

    /// Adds a line to the report, unless it is there already.
    pub(super) fn line(&mut self, text: fmt::Arguments<'_>) {
        let line = format!("\n  {text}");
        let mut rest = &self.report.as_bytes()[self.part..];
        while let [first, later @ ..] = rest {
            if *first == b'\n' && rest.starts_with(line.as_bytes()) {
                return;
            }
            rest = later;
        }
        self.report.push_str(&line);
    }
}
