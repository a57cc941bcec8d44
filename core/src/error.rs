//! The one error type.

use std::ffi::CString;
use std::fmt;
use std::sync::Arc;

use crate::log;
use crate::sys::driver::CUresult;

/// What every fallible call returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. It is `Send` and `Sync`, and cheap to clone.
///
/// `Display` says what failed, with the log. `Debug`, which `unwrap` and a failing `main` print,
/// adds the hint. An error of `ctk-bindings` converts to it, so `?` works on cuBLAS's calls too.
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    /// Our words, which come before the cause's. Either may be missing.
    message: String,
    cause: Option<ctk_bindings::Error>,
    log: String,
}

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// This machine lacks the driver, the GPU, a compiler for it, or a function.
    Unavailable,
    /// The device or the host has no room.
    OutOfMemory,
    /// The call was refused before it reached the driver.
    InvalidArgument,
    /// A module has no kernel or global of that name.
    NotFound,
    /// The source does not compile. [`Error::log`] says why.
    Compile,
    /// Generated launchers no longer match their CUDA source.
    Stale,
    /// A graph capture that is under way keeps the call out. It can succeed once that has ended.
    Capturing,
    /// Any other status of a library, such as a kernel's fault.
    Status,
}

/// This crate initialises the driver itself, so the bindings' advice to do that would mislead.
const NOT_INITIALIZED: &str = "A process that was forked after CUDA was first used cannot use it: \
    fork before that, or start the child with exec. Otherwise, call Device::new before any raw call.";

impl Error {
    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The driver's status, if it returned one.
    pub fn status(&self) -> Option<CUresult> {
        self.0.cause.as_ref()?.status()
    }

    /// The failed call of any library: its function, code, name and explanation.
    #[doc(alias("cuGetErrorString", "cudaGetErrorString"))]
    pub fn call(&self) -> Option<&ctk_bindings::Error> {
        self.0.cause.as_ref()
    }

    /// The usual cause, and what to try.
    pub fn hint(&self) -> Option<&str> {
        match self.status() {
            Some(CUresult::CUDA_ERROR_NOT_INITIALIZED) => Some(NOT_INITIALIZED),
            _ => self.0.cause.as_ref()?.hint(),
        }
    }

    /// What the compiler said, or what the driver logged about this call (CUDA 12.9 and later).
    pub fn log(&self) -> Option<&str> {
        Some(self.0.log.as_str()).filter(|log| !log.is_empty())
    }

    /// An [`ErrorKind::Stale`], for the files that `codegen kernels` writes.
    pub fn stale(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Stale, message)
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details { kind, message: message.into(), cause: None, log: String::new() }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    /// Whether a wait that failed so may succeed later. Any other failure means that the context is lost.
    pub(crate) fn is_temporary(&self) -> bool {
        matches!(self.kind(), ErrorKind::Capturing | ErrorKind::OutOfMemory)
    }

    pub(crate) fn with_message(mut self, kind: ErrorKind, message: String) -> Self {
        let details = Arc::make_mut(&mut self.0);
        (details.kind, details.message) = (kind, message);
        self
    }

    /// Keeps the driver's lines if `log` is empty.
    pub(crate) fn with_log(mut self, log: &str) -> Self {
        if !log.is_empty() {
            Arc::make_mut(&mut self.0).log = log.trim_end().to_owned();
        }
        self
    }
}

impl From<ctk_bindings::Error> for Error {
    #[cold]
    fn from(cause: ctk_bindings::Error) -> Self {
        use ctk_bindings::ErrorKind as Kind;
        let status = cause.status::<CUresult>();
        let kind = match (cause.kind(), status) {
            (Kind::LibraryNotLoaded | Kind::SymbolNotFound | Kind::LayoutMismatch, _) => {
                ErrorKind::Unavailable
            }
            (Kind::InvalidArgument, _) => ErrorKind::InvalidArgument,
            (_, Some(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => ErrorKind::OutOfMemory,
            (_, Some(CUresult::CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)) => ErrorKind::Capturing,
            _ => ErrorKind::Status,
        };
        let log = if status.is_some() { log::take() } else { String::new() };
        Self(Arc::new(Details { kind, message: String::new(), cause: Some(cause), log }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.message.as_str(), &self.0.cause) {
            (message, None) => f.write_str(message)?,
            ("", Some(cause)) => write!(f, "{cause}")?,
            (message, Some(cause)) => write!(f, "{message}: {cause}")?,
        }
        self.log().map_or(Ok(()), |log| write!(f, "\n{log}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        self.hint().map_or(Ok(()), |hint| write!(f, "\nhint: {hint}"))
    }
}

impl std::error::Error for Error {}

/// Returns an [`ErrorKind::InvalidArgument`] whose message is formatted from the arguments.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::invalid(format!($($message)*))) };
}

pub(crate) use refuse;

/// `text` for a C function. `what` names it in the error.
pub(crate) fn c_string(what: &str, text: &str) -> Result<CString> {
    CString::new(text)
        .map_err(|nul| Error::invalid(format!("{what} has a NUL at byte {}", nul.nul_position())))
}
