//! Collects clang's errors, and locates them in the user's files.

use std::path::Path;

use clang::TranslationUnit;
use clang::diagnostic::Severity;

use super::cursors::At;
use super::files::Files;
use super::unit::MAIN_FILE;

pub struct Fault {
    pub site: Site,
    pub text: String,
}

pub enum Site {
    Source(At),
    Probe { line: usize },
}

/// The errors in the user's files and in our probes. Those in other headers come from differences
/// between clang and the CUDA compiler. A type that such an error affects is skipped later.
pub fn all(unit: &TranslationUnit, files: &Files) -> Vec<Fault> {
    let errors =
        unit.get_diagnostics().into_iter().filter(|it| it.get_severity() >= Severity::Error);
    let faults = errors.filter_map(|error| {
        let (location, text) = (error.get_location(), error.get_text());
        let expansion = location.get_expansion_location();
        let site = match expansion.file?.get_path() == Path::new(MAIN_FILE) {
            true => Site::Probe { line: expansion.line as usize },
            false => Site::Source(files.locate(location)?),
        };
        Some(Fault { site, text })
    });
    faults.collect()
}

impl Fault {
    pub fn at(&self) -> Option<At> {
        if let Site::Source(at) = self.site { Some(at) } else { None }
    }
}
