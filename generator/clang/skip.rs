//! The reason that a declaration is skipped, which the parsers pass up as an error.

/// Why a declaration cannot be bound.
#[derive(Clone)]
pub struct SkipReason(pub String);

pub type OrSkip<T> = Result<T, SkipReason>;

pub fn skip<T>(reason: impl Into<String>) -> OrSkip<T> {
    Err(SkipReason(reason.into()))
}

/// Skips the declaration if a libclang query gave no answer.
pub fn or_skip<T>(value: Option<T>) -> OrSkip<T> {
    value.ok_or_else(|| SkipReason("libclang cannot describe it".into()))
}
