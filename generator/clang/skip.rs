//! The reason that a declaration is skipped, which travels as an error.

/// Why a declaration cannot be bound.
pub struct Unbound(pub String);

pub type Bound<T> = Result<T, Unbound>;

pub fn unbound<T>(reason: impl Into<String>) -> Bound<T> {
    Err(Unbound(reason.into()))
}

pub fn known<T>(answer: Option<T>) -> Bound<T> {
    answer.ok_or_else(|| Unbound("libclang cannot describe it".into()))
}
