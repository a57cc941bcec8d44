//! Looks up the name and the explanation of a status code. Nothing here calls a library.

use std::fmt;

use super::codes::{Code, LIBRARY_NOT_LOADED, LOADER_CODES};
use super::library::Library;

pub(crate) struct StatusTable {
    pub library: &'static Library,
    pub type_name: &'static str,
    /// Sorted by value, with one entry for each value. The codes that the loader adds are not
    /// included.
    pub codes: &'static [Code],
}

/// A library's status enum. The trait is private, because a public name could clash with a glob
/// import.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a library's status enum")]
pub(crate) trait StatusCode: PartialEq {
    fn codes() -> &'static StatusTable;
    /// The status that has the value `code` in a [`StatusTable`].
    fn from_code(code: i64) -> Self;
}

/// Converts a code that the loader adds, such as `SYMBOL_NOT_FOUND`, to its value in the status
/// type `S`. A type of one or two bytes has the codes just below its largest signed value, which
/// headers use to force the enum's size.
#[inline]
pub(crate) const fn narrowed<S>(code: u32) -> u32 {
    match size_of::<S>() {
        1 => code - LIBRARY_NOT_LOADED + 0x7C,
        2 => code - LIBRARY_NOT_LOADED + 0x7FFC,
        _ => code,
    }
}

/// Converts a value in a [`StatusTable`] to its value in the status type `S`.
#[inline]
pub(crate) fn from_table_value<S>(value: i64) -> i64 {
    match loader_code(value) {
        Some(_) => narrowed::<S>(value as u32) as i64,
        None => value,
    }
}

/// Converts a status to its value in a [`StatusTable`]. This undoes [`narrowed`].
#[inline]
pub(crate) fn widened<I: Into<i128>>(number: I) -> i64 {
    let (number, first) = (number.into() as i64, narrowed::<I>(LIBRARY_NOT_LOADED) as i64);
    if first <= number && number < first + 3 {
        number - first + LIBRARY_NOT_LOADED as i64
    } else {
        number
    }
}

pub(super) fn loader_code(value: i64) -> Option<&'static Code> {
    find_in(&LOADER_CODES, value)
}

fn find_in(codes: &'static [Code], value: i64) -> Option<&'static Code> {
    codes.iter().find(|code| code.value == value)
}

impl StatusTable {
    /// Whether the table is that of `library`. Titles are compared, because each major release has
    /// its own `Library`.
    pub(super) fn belongs_to(&self, library: &Library) -> bool {
        self.library.spec.title == library.spec.title
    }

    pub(crate) fn find(&self, value: i64) -> Option<&'static Code> {
        find_in(self.codes, value).or(loader_code(value))
    }

    pub(crate) fn display(&self, value: i64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(code) = self.find(value) else {
            return write!(f, "unknown {} ({value})", self.type_name);
        };
        match loader_code(value) {
            Some(_) => write!(f, "{} ({value:#X})", code.name)?,
            None => write!(f, "{} ({value})", code.name)?,
        }
        match code.explanation() {
            Some(explanation) => write!(f, ": {explanation}"),
            None => Ok(()),
        }
    }
}
