//! The constants, methods and traits that a status type has in addition to those of an enum.

/// `CODES` is the table of status codes in the generated `status.rs`.
macro_rules! impl_status {
    ($name:ident $values:tt) => {
        impl_status!($name $values "`Ok` for success, and `Err` for any other value." 1);
    };
    // The codes in `0..$end` are not errors.
    ($name:ident $values:tt $result:literal $end:expr) => {
        impl_values!($name $values);

        impl $name {
            /// Added by this crate: the library could not be loaded, so nothing was called.
            pub const LIBRARY_NOT_LOADED: Self = Self(support::narrowed::<Self>(support::LIBRARY_NOT_LOADED) as _);
            /// Added by this crate: the installed library lacks the function.
            pub const SYMBOL_NOT_FOUND: Self = Self(support::narrowed::<Self>(support::SYMBOL_NOT_FOUND) as _);
            /// Added by this crate: the installed library expects other arguments, struct sizes or
            /// id numbers in this call.
            pub const LAYOUT_MISMATCH: Self = Self(support::narrowed::<Self>(support::LAYOUT_MISMATCH) as _);

            // This cannot be a constant, because in Rust 1.88 a constant must not refer to
            // `LIBRARY`.
            #[inline]
            pub(crate) fn table() -> &'static support::StatusTable {
                &CODES
            }

            #[doc = $result]
            #[inline]
            pub fn result(self) -> Result<(), Error> {
                if crate::forward::Status::succeeded(self) {
                    return Ok(());
                }
                Err(Self::table().error(support::widened(self.0)))
            }

            /// The name in the header, or `None` for a code newer than these bindings.
            #[inline]
            pub fn name(self) -> Option<&'static str> {
                Some(CODES.find(support::widened(self.0))?.name)
            }

            /// What the code means.
            #[inline]
            pub fn explanation(self) -> Option<&'static str> {
                CODES.find(support::widened(self.0))?.explanation()
            }

            /// The usual cause, and what to try.
            #[inline]
            pub fn hint(self) -> Option<&'static str> {
                CODES.find(support::widened(self.0))?.hint()
            }
        }

        impl support::StatusCode for $name {
            #[inline]
            fn codes() -> &'static support::StatusTable {
                &CODES
            }

            #[inline]
            fn from_code(code: i64) -> Self {
                Self(support::from_table_value::<Self>(code) as _)
            }
        }

        impl crate::forward::Status for $name {
            #[inline]
            fn from_loader_code(code: u32) -> Self {
                Self(support::narrowed::<Self>(code) as _)
            }

            #[inline]
            fn succeeded(self) -> bool {
                (self.0 as u64) < $end
            }

            #[cold]
            #[inline(never)]
            fn failure(self, function: &'static crate::Symbol) -> Error {
                Self::table().error(support::widened(self.0)).in_function(function)
            }
        }

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => support::debug_enum(f, self.0, stringify!($name), []),
                }
            }
        }

        impl fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                CODES.display(support::widened(self.0), f)
            }
        }
    };
}

/// For a status type whose errors are negative and whose warnings are positive. The codes that the
/// loader adds are positive too, but count as errors.
macro_rules! impl_status_with_warnings {
    ($name:ident $values:tt) => {
        impl_status!(
            $name $values "`Ok` for success and for [a warning](Self::is_warning), and `Err` for an error."
            Self::LIBRARY_NOT_LOADED.0 as u64
        );

        impl $name {
            /// Whether the call succeeded with a warning.
            #[inline]
            pub const fn is_warning(self) -> bool {
                0 < self.0 && self.0 < Self::LIBRARY_NOT_LOADED.0
            }
        }
    };
}

/// For a struct that contains a status and a second library's status, as cuFile returns. The second
/// status is meaningful only if the first is `$when`.
macro_rules! impl_status_wrapper {
    ($name:ident, $code:ident: $code_type:ident, $detail:ident: $detail_type:ident, $when:ident) => {
        impl $name {
            #[doc = concat!("`Ok` if `", stringify!($code), "` is success, whatever `", stringify!($detail), "` holds.")]
            #[inline]
            pub fn result(self) -> Result<(), Error> {
                match self.$code.result() {
                    Err(error) if self.$code == $code_type::$when => {
                        Err(error.with_detail($detail_type::table(), support::widened(self.$detail.0)))
                    }
                    result => result,
                }
            }

            #[doc = concat!("See [`", stringify!($code_type), "::name`].")]
            #[inline]
            pub fn name(self) -> Option<&'static str> {
                self.$code.name()
            }

            #[doc = concat!("See [`", stringify!($code_type), "::explanation`].")]
            #[inline]
            pub fn explanation(self) -> Option<&'static str> {
                self.$code.explanation()
            }

            #[doc = concat!("See [`", stringify!($code_type), "::hint`].")]
            #[inline]
            pub fn hint(self) -> Option<&'static str> {
                self.$code.hint()
            }
        }

        impl crate::forward::Status for $name {
            #[inline]
            fn from_loader_code(code: u32) -> Self {
                Self { $code: crate::forward::Status::from_loader_code(code), ..Self::default() }
            }

            #[inline]
            fn succeeded(self) -> bool {
                self.$code.succeeded()
            }

            #[cold]
            #[inline(never)]
            fn failure(self, function: &'static crate::Symbol) -> Error {
                match self.result() {
                    Err(error) => error.in_function(function),
                    Ok(()) => self.$code.failure(function),
                }
            }
        }

        impl fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}", self.$code)?;
                if self.$code == $code_type::$when { write!(f, " {}", self.$detail) } else { Ok(()) }
            }
        }
    };
}
