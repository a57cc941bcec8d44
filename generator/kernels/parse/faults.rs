//! Collects clang's errors, and locates them in the user's files.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use clang::TranslationUnit;
use clang::diagnostic::Severity;

use super::Job;
use super::cursors::At;
use super::files::Files;
use super::refusals::{Cause, Refusal};
use super::unit::MAIN_FILE;

const SYNTAX: [&str; 7] = [
    "expected ';'",
    "expected ')'",
    "expected ']'",
    "expected '('",
    "expected expression",
    "extraneous ",
    "function definition is not allowed here",
];

pub struct Fault {
    pub site: Site,
    pub text: String,
}

pub enum Site {
    /// `is_written` is false if the error lies inside the expansion of a macro.
    Source {
        at: At,
        is_written: bool,
    },
    Probe {
        line: usize,
    },
    Options,
}

/// The errors outside the toolkit's headers. Errors inside those headers come from differences
/// between clang and NVRTC. A type that such an error affects has no size, and is skipped later.
pub fn all(unit: &TranslationUnit, job: &Job, files: &Files) -> Result<Vec<Fault>> {
    let mut faults = Vec::new();
    for diagnostic in unit.get_diagnostics() {
        if diagnostic.get_severity() < Severity::Error {
            continue;
        }
        let (location, text) = (diagnostic.get_location(), diagnostic.get_text());
        let (at, expansion) = (files.locate(location), location.get_expansion_location());
        if let Some(header) =
            text.strip_prefix('\'').and_then(|it| it.split_once("' file not found")).map(|it| it.0)
        {
            let may_lack = (job.may_lack)(header);
            match at.filter(|_| !may_lack) {
                Some(at) => bail!(
                    "{}: '{header}' file not found\nname its folder with -I; or, if only host code \
                     needs it, put the `#include` and that code under `#ifndef __CUDACC_RTC__`",
                    files.place(at)
                ),
                None => continue,
            }
        }
        let site = match (at, expansion.file) {
            (Some(at), _) => {
                // Inside a macro's expansion, the location is the macro's name or one of its arguments.
                let is_macro = location.get_entity().is_some_and(|it| it.is_preprocessing());
                Site::Source { at, is_written: !is_macro }
            }
            (_, Some(file)) if file.get_path() == Path::new(MAIN_FILE) => {
                Site::Probe { line: expansion.line as usize }
            }
            (_, Some(_)) => continue,
            (_, None) => Site::Options,
        };
        faults.push(Fault { site, text });
    }
    Ok(faults)
}

impl Fault {
    pub fn at(&self) -> Option<At> {
        if let Site::Source { at, .. } = self.site { Some(at) } else { None }
    }

    pub fn is_syntax(&self) -> bool {
        SYNTAX.iter().any(|start| self.text.starts_with(start))
    }

    /// The error as a compiler would print it, with the source line.
    pub fn report(&self, files: &Files) -> anyhow::Error {
        let Some(at) = self.at() else {
            return anyhow!("{}; check -D and the options after `--`", self.text);
        };
        let quote = files.quote(at);
        let directive = quote.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        let cause = if directive.starts_with("error") || self.text.starts_with("static") {
            Cause::Intended
        } else if self.is_syntax() {
            Cause::Syntax
        } else {
            Cause::Other
        };
        Refusal { message: format!("{}: {}\n{quote}", files.place(at), self.text), cause }.into()
    }
}
