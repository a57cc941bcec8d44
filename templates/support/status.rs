//! A status code's number in, its name and words out. Nothing here calls a library.

use std::fmt;

use super::{Error, Library};

pub(crate) const LIBRARY_NOT_LOADED: u32 = 0x7FFF_FF01;
pub(crate) const SYMBOL_NOT_FOUND: u32 = 0x7FFF_FF02;
pub(crate) const LAYOUT_MISMATCH: u32 = 0x7FFF_FF03;

/// A text is empty where there is none.
pub(crate) struct Code {
    pub value: i64,
    pub name: &'static str,
    pub explanation: &'static str,
    pub hint: &'static str,
}

impl Code {
    pub(crate) fn explanation(&self) -> Option<&'static str> {
        if self.explanation.is_empty() { None } else { Some(self.explanation) }
    }

    pub(crate) fn hint(&self) -> Option<&'static str> {
        if self.hint.is_empty() { None } else { Some(self.hint) }
    }
}

pub(crate) struct StatusTable {
    pub library: &'static Library,
    pub type_name: &'static str,
    /// Sorted by value, each value once, without the loader's codes.
    pub codes: &'static [Code],
}

static LOADER_CODES: [Code; 3] = [
    Code {
        value: LIBRARY_NOT_LOADED as i64,
        name: "LIBRARY_NOT_LOADED",
        explanation: "The library could not be loaded, so the call was not made.",
        hint: "The error from `result()` or `LIBRARY.load()` lists each place tried.",
    },
    Code {
        value: SYMBOL_NOT_FOUND as i64,
        name: "SYMBOL_NOT_FOUND",
        explanation: "The loaded library lacks the function, so the call was not made.",
        hint: "The library is probably older than the function. Update it, or ask \
               `symbols::<function>.is_available()` first and do without.",
    },
    Code {
        value: LAYOUT_MISMATCH as i64,
        name: "LAYOUT_MISMATCH",
        explanation: "The loaded library expects a struct of another size, so the call was not made.",
        hint: "Call the function through the module of the library's own release, which \
               `LIBRARY.release()` tells, or load the library of this module's release.",
    },
];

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
            None => Error::status(self, value),
        }
    }
}
