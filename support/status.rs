//! Looks up the name and the explanation of a status code. Nothing here calls a library.

use std::fmt;

use super::codes::{Code, LIBRARY_NOT_LOADED, LOADER_CODES};
use super::{Error, Library};

pub(crate) struct StatusTable {
    pub library: &'static Library,
    pub type_name: &'static str,
    /// Sorted by value, each value once, without the loader's codes.
    pub codes: &'static [Code],
}

/// A library's status enum. It is private, since a public name could clash with a glob import.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a library's status enum")]
pub(crate) trait StatusCode: PartialEq {
    fn codes() -> &'static StatusTable;
    /// The value whose number in the tables is `code`.
    fn from_code(code: i64) -> Self;
}

/// A loader's code as the status type `S` holds it. A narrow one has them just below its largest
/// signed value, since headers use that to force a size.
#[inline]
pub(crate) const fn narrowed<S>(code: u32) -> u32 {
    match size_of::<S>() {
        1 => code - LIBRARY_NOT_LOADED + 0x7C,
        2 => code - LIBRARY_NOT_LOADED + 0x7FFC,
        _ => code,
    }
}

/// A number of the tables as the status type `S` holds it.
#[inline]
pub(crate) fn held_by<S>(value: i64) -> i64 {
    match loader_code(value) {
        Some(_) => narrowed::<S>(value as u32) as i64,
        None => value,
    }
}

/// A status's number as the tables know it, which undoes [`narrowed`].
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
    let mut rest = codes;
    while let [code, later @ ..] = rest {
        if code.value >= value {
            return if code.value == value { Some(code) } else { None };
        }
        rest = later;
    }
    None
}

impl StatusTable {
    /// In any major release, though each has its own `Library`.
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

    #[cold]
    pub(crate) fn error(&'static self, value: i64) -> Error {
        match loader_code(value) {
            Some(_) => self.library.failure(value as u32),
            None => Error::new(self, value),
        }
    }
}
