//! Finds the syntax errors in the bodies of device functions.
//!
//! clang knows few of CUDA's built-in names, so most of its errors in a function body are false,
//! and an unknown type or template even causes false syntax errors. An error is reported only if an
//! unknown name cannot have caused it.

use super::cursors::Span;
use super::faults::{Fault, Site};
use super::files::Files;

pub fn first_certain<'a>(
    faults: &'a [Fault],
    functions: &[Span],
    files: &Files,
) -> Option<&'a Fault> {
    let is_parsers = |it: &Fault| it.text.starts_with("expected") || it.is_syntax();
    let certain = |function: &Span| {
        let inside = |it: &&Fault| it.at().is_some_and(|at| function.holds(at));
        // After its first error in a body, the parser's further errors are unreliable.
        let first = faults.iter().filter(inside).find(|it| is_parsers(it))?;
        let Site::Source { at, is_written: true } = first.site else { return None };
        let before = Span { range: function.range.start..at.offset, ..*function };
        let statement = files.code(&before).rsplit([';', '{']).next()?;
        let statement = Span { range: at.offset - statement.len()..at.offset + 1, ..before };
        let is_doubt = |other: &Fault| {
            let is_here = other.at().is_some_and(|at| statement.holds(at));
            is_here && !is_parsers(other) && !is_unknown_function(other, function, files)
        };
        // clang parses the `<` after an unknown template as a comparison, and reports false errors.
        let has_template = ['<', '>'].iter().all(|&it| files.code(&statement).contains(it));
        (first.is_syntax() && !has_template && !faults.iter().any(is_doubt)).then_some(first)
    };
    let unclosed = || faults.iter().find(|fault| fault.text == "expected '}'");
    functions.iter().find_map(certain).or_else(unclosed)
}

/// Whether the error is only a call to an undeclared function, which cannot cause a false syntax
/// error. A name in capitals does not count, as it may be a macro that expands to anything.
fn is_unknown_function(fault: &Fault, function: &Span, files: &Files) -> bool {
    let name = fault.text.strip_prefix("use of undeclared identifier '");
    name.zip(fault.at()).is_some_and(|(name, at)| {
        let rest = files.code(&Span { range: at.offset..function.range.end, ..*function });
        let after = rest.strip_prefix(name.trim_end_matches('\''));
        after.is_some_and(|it| it.starts_with('(')) && name.contains(char::is_lowercase)
    })
}
