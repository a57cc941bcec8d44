//! The crate's only error type. It holds only numbers and static references, so it never allocates.

use std::fmt;

use super::status::{StatusCode, loader_code};
use super::{Code, LAYOUT_MISMATCH, LIBRARY_NOT_LOADED, Library, StatusTable, Symbol};

/// Why a call failed, or could not be made.
///
/// `Display` names the function, the status and its explanation. `Debug`, which `unwrap` and a
/// failing `main` print, adds the [hint](Self::hint).
///
/// An error can be compared with its library's status type from any release module, with the error
/// on the left: `error == CUresult::CUDA_ERROR_OUT_OF_MEMORY`. For `match`, use
/// [`status`](Self::status).
#[derive(Clone)]
pub struct Error {
    function: Option<&'static Symbol>,
    cause: Cause,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The library was not found, or could not be loaded.
    LibraryNotLoaded,
    /// The library lacks the function.
    SymbolNotFound,
    /// The library expects other arguments or struct sizes than the bindings have, or lacks a
    /// constant that was passed as an id.
    LayoutMismatch,
    /// The library returned a status other than success.
    Status,
    /// The arguments were refused before the call.
    InvalidArgument,
    /// The library reported an error of the operating system.
    Os,
    /// The headers that belong to a loaded compiler library, such as NVRTC, were not found.
    HeadersNotFound,
}

#[derive(Clone, Copy)]
enum Cause {
    Status {
        table: &'static StatusTable,
        value: i64,
        /// The table and value of another library's status that caused this status.
        detail_table: Option<&'static StatusTable>,
        detail_value: i32,
    },
    Loader {
        /// The library that defines the status type. The library that failed may be a different
        /// one that uses the same type.
        library: &'static Library,
        code: u32,
        /// The text that follows "cannot load NAME".
        reason: &'static str,
    },
    Headers {
        library: &'static Library,
        report: &'static str,
    },
    InvalidArgument(&'static str),
    Os(i32),
}

impl Error {
    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        match self.cause {
            Cause::Status { .. } => ErrorKind::Status,
            Cause::Loader { code: LIBRARY_NOT_LOADED, .. } => ErrorKind::LibraryNotLoaded,
            Cause::Loader { code: LAYOUT_MISMATCH, .. } => ErrorKind::LayoutMismatch,
            Cause::Loader { .. } => ErrorKind::SymbolNotFound,
            Cause::Headers { .. } => ErrorKind::HeadersNotFound,
            Cause::InvalidArgument(_) => ErrorKind::InvalidArgument,
            Cause::Os(_) => ErrorKind::Os,
        }
    }

    /// The status that the raw function returns, or `None` if the error is not a status.
    pub fn code(&self) -> Option<i64> {
        match self.cause {
            Cause::Status { value, .. } => Some(value),
            Cause::Loader { code, .. } => Some(code as i64),
            _ => None,
        }
    }

    /// The status as its library's type, such as `CUresult`, from any release module.
    ///
    /// `None` if the error is another library's, or is not a status.
    #[allow(private_bounds)]
    pub fn status<S: StatusCode>(&self) -> Option<S> {
        let wanted = S::codes();
        let is_match = match self.cause {
            Cause::Status { table, .. } => {
                table.type_name == wanted.type_name && wanted.belongs_to(table.library)
            }
            Cause::Loader { library, .. } => wanted.belongs_to(library),
            _ => false,
        };
        if is_match { Some(S::from_code(self.code()?)) } else { None }
    }

    /// The library that failed, or could not be reached. `None` only for the error from calling
    /// `set_path` after another file was loaded.
    pub fn library(&self) -> Option<&'static Library> {
        match (self.function, self.cause) {
            (Some(function), _) => Some(function.library),
            (None, Cause::Status { table, .. }) => Some(table.library),
            (None, Cause::Loader { library, .. } | Cause::Headers { library, .. }) => Some(library),
            _ => None,
        }
    }

    /// The name of the status, if the crate knows it.
    pub fn name(&self) -> Option<&'static str> {
        Some(self.entry()?.name)
    }

    /// What the status means.
    pub fn explanation(&self) -> Option<&'static str> {
        self.entry()?.explanation()
    }

    /// The usual cause, and what to try.
    pub fn hint(&self) -> Option<&'static str> {
        if let Cause::Loader { code: LIBRARY_NOT_LOADED, .. } = self.cause {
            let library = self.library()?;
            return Some(library.last_failure().map_or(library.spec.hint, |failure| failure.hint));
        }
        if let Cause::Headers { library, .. } = self.cause {
            return Some(library.spec_in_use().includes?.hint);
        }
        self.detail().and_then(|detail| detail.hint()).or(self.entry().and_then(Code::hint))
    }

    /// The name of the function that failed. Only errors from `checked` and `symbols` record it.
    pub fn function(&self) -> Option<&'static str> {
        Some(self.function?.name())
    }

    /// Another library's status that caused this error, such as a driver error inside cuFile.
    pub fn detail(&self) -> Option<Error> {
        match self.cause {
            Cause::Status { detail_table: Some(table), detail_value, .. } => {
                Some(Self::new(table, detail_value.into()))
            }
            _ => None,
        }
    }

    /// The `errno` of an [`ErrorKind::Os`].
    pub fn raw_os_error(&self) -> Option<i32> {
        match self.cause {
            Cause::Os(errno) => Some(errno),
            _ => None,
        }
    }

    fn entry(&self) -> Option<&'static Code> {
        match self.cause {
            Cause::Status { table, value, .. } => table.find(value),
            _ => loader_code(self.code()?),
        }
    }

    pub(super) fn new(table: &'static StatusTable, value: i64) -> Self {
        Self {
            function: None,
            cause: Cause::Status { table, value, detail_table: None, detail_value: 0 },
        }
    }

    /// The error for a status code that the loader adds, such as `SYMBOL_NOT_FOUND`.
    pub(super) fn loader(library: &'static Library, code: u32) -> Self {
        let reason = failure_reason(library, code);
        Self { function: None, cause: Cause::Loader { library, code, reason } }
    }

    pub(super) fn not_loaded(library: &'static Library, reason: &'static str) -> Self {
        Self { function: None, cause: Cause::Loader { library, code: LIBRARY_NOT_LOADED, reason } }
    }

    pub(super) fn refused(function: &'static Symbol, reason: &'static str) -> Self {
        Self { function: Some(function), ..Self::not_loaded(function.library, reason) }
    }

    pub(super) fn no_headers(library: &'static Library, report: &'static str) -> Self {
        Self { function: None, cause: Cause::Headers { library, report } }
    }

    pub(super) fn misuse(what: &'static str) -> Self {
        Self { function: None, cause: Cause::InvalidArgument(what) }
    }

    #[cold]
    pub(crate) fn invalid_argument(function: &'static Symbol, what: &'static str) -> Self {
        Self::misuse(what).in_function(function)
    }

    #[cold]
    pub(crate) fn os(function: &'static Symbol, errno: i32) -> Self {
        Self { function: Some(function), cause: Cause::Os(errno) }
    }

    #[cold]
    pub(crate) fn in_function(mut self, function: &'static Symbol) -> Self {
        // Several libraries may share a status type, so only the function shows which one failed.
        if let Cause::Loader { code, reason, .. } = &mut self.cause {
            *reason = failure_reason(function.library, *code);
        }
        Self { function: Some(function), ..self }
    }

    #[cold]
    pub(crate) fn with_detail(mut self, table: &'static StatusTable, value: i64) -> Self {
        if let Cause::Status { detail_table, detail_value, .. } = &mut self.cause {
            (*detail_table, *detail_value) = (Some(table), value as i32);
        }
        self
    }
}

fn failure_reason(library: &Library, code: u32) -> &'static str {
    match (code, library.last_failure()) {
        (LIBRARY_NOT_LOADED, Some(failure)) => failure.reason,
        _ => "",
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = self.function() {
            write!(f, "{function}: ")?;
        }
        match self.cause {
            Cause::Status { table, value, .. } => {
                table.display(value, f)?;
                match self.detail() {
                    Some(detail) => write!(f, " Caused by {detail}"),
                    None => Ok(()),
                }
            }
            Cause::Loader { library, code, reason } => {
                let library = self.library().unwrap_or(library);
                write!(f, "{}: ", self.name().unwrap_or(""))?;
                match (code, self.function) {
                    (LIBRARY_NOT_LOADED, _) => return write!(f, "cannot load {library}{reason}"),
                    (_, Some(function)) => function.explain(code, f)?,
                    (LAYOUT_MISMATCH, None) => write!(
                        f,
                        "{library} expects other arguments, or lacks an id that was passed"
                    )?,
                    (_, None) => write!(f, "{library} lacks the function")?,
                }
                library.explain_other_major(f)
            }
            Cause::Headers { report, .. } => f.write_str(report),
            Cause::InvalidArgument(what) => write!(f, "invalid argument: {what}"),
            Cause::Os(errno) => fmt::Display::fmt(&std::io::Error::from_raw_os_error(errno), f),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.hint() {
            Some(hint) => write!(f, "{self}\nhint: {hint}"),
            None => write!(f, "{self}"),
        }
    }
}

impl std::error::Error for Error {}

// There is no `status == error`, because with it the type in `status == Default::default()` would
// be ambiguous.
impl<S: StatusCode> PartialEq<S> for Error {
    fn eq(&self, status: &S) -> bool {
        self.status::<S>().as_ref() == Some(status)
    }
}
