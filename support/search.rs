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
    pub spec: &'static Spec,
    pub turn: &'a mut Turn,
    /// The library that needs this one, and its file.
    pub dependant: Option<(&'static Spec, &'a Path)>,
    depth: u8,
    /// The toolkits and homes looked at so far, each with its origin.
    pub roots: Vec<(PathBuf, String)>,
    report: String,
}

/// Keeps libraries that need each other from being searched for without end.
const MAX_DEPTH: u8 = 4;

pub(super) fn load(library: &'static Library, turn: &mut Turn) -> Result<&'static Loaded, String> {
    let mut search = Search::new(library, turn);
    match search.run() {
        Err(loaded) => Ok(loaded),
        Ok(()) => Err(search.report),
    }
}

impl<'a> Search<'a> {
    fn new(library: &'static Library, turn: &'a mut Turn) -> Self {
        let (spec, report) = (&library.spec, String::from(". Tried:"));
        Self { library, spec, turn, dependant: None, depth: 0, roots: Vec::new(), report }
    }

    fn run(&mut self) -> Step {
        if let Some(loaded) = self.library.loaded.get() {
            return Err(loaded);
        }
        if let Some(path) = self.library.record(self.turn.records()).chosen.clone() {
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

        self.beside_others(false)?;
        self.wheels()?;
        self.toolkit_in("CONDA_PREFIX", os::CONDA_FOLDER)?;
        self.load_needs(None);
        os::search_system(self)?;
        self.toolkit_in("CUDA_PATH", None)?;
        self.toolkit_in("CUDA_HOME", None)?;
        for root in &os::usual_toolkits(major) {
            self.toolkit(root, "usual folder")?;
        }
        self.homes()?;
        self.compilers()?;
        self.beside_others(true)?;
        self.other_folders()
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
                let mut search = Search::new(library, self.turn);
                if let Some(file) = file {
                    search.dependant = Some((self.spec, file));
                }
                search.depth = self.depth + 1;
                let _ = search.run();
            }
        }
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
