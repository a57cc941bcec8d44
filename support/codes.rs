//! An entry of a status table, and the status codes that a raw function returns if it cannot call
//! the library.

pub(crate) const LIBRARY_NOT_LOADED: u32 = 0x7FFF_FF01;
pub(crate) const SYMBOL_NOT_FOUND: u32 = 0x7FFF_FF02;
pub(crate) const LAYOUT_MISMATCH: u32 = 0x7FFF_FF03;

/// An empty explanation or hint means that there is none.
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

pub(crate) static LOADER_CODES: [Code; 3] = [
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
        hint: "The library is probably older than the function. Update it, or check \
               `symbols::<function>.is_available()` before the call.",
    },
    Code {
        value: LAYOUT_MISMATCH as i64,
        name: "LAYOUT_MISMATCH",
        explanation: "The loaded library expects other arguments, or a struct of another size, so the call was not made.",
        hint: "Call the function through the module of the library's own release, or load the \
               library that this module was made from. `LIBRARY.release()` and \
               `LIBRARY.version()` show which is loaded.",
    },
];
