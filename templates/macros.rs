//! What every function, and every type of a kind, has in common.

// Which are used depends on the libraries and the features.
#![allow(unused_macros)]

/// Holds a function's address. The arguments are its name, its symbol where that is another, the
/// first release known to have that symbol, and any limits on the installed library.
macro_rules! symbol {
    ($name:ident, $($rest:tt)*) => {
        symbol!($name = stringify!($name), $($rest)*);
    };
    ($name:ident = $symbol:expr, $since:literal $(, $limit:ident $arguments:tt)*) => {
        pub static $name: Symbol =
            Symbol::new(&LIBRARY, stringify!($name), $symbol, $since)$(.$limit $arguments)*;
    };
}

/// The C function's type, which is that of the Rust function that forwards to it.
macro_rules! inferred {
    ($argument:ident) => { _ };
    (fn($($argument:ident),*)) => { unsafe extern "C" fn($(inferred!($argument)),*) -> _ };
}

/// Calls the C function, or returns the status that says why it is out of reach.
macro_rules! forward {
    ($name:ident()) => {
        unsafe { crate::forward::with0(&symbols::$name) }
    };
    ($name:ident($a:ident)) => {
        unsafe { crate::forward::with1(&symbols::$name, $a) }
    };
    ($name:ident($a:ident, $b:ident)) => {
        unsafe { crate::forward::with2(&symbols::$name, $a, $b) }
    };
    ($name:ident($a:ident, $b:ident, $c:ident)) => {
        unsafe { crate::forward::with3(&symbols::$name, $a, $b, $c) }
    };
    ($name:ident($a:ident, $b:ident, $c:ident, $d:ident)) => {
        unsafe { crate::forward::with4(&symbols::$name, $a, $b, $c, $d) }
    };
    ($name:ident($a:ident, $b:ident, $c:ident, $d:ident, $e:ident)) => {
        unsafe { crate::forward::with5(&symbols::$name, $a, $b, $c, $d, $e) }
    };
    ($name:ident($a:ident, $b:ident, $c:ident, $d:ident, $e:ident, $f:ident)) => {
        unsafe { crate::forward::with6(&symbols::$name, $a, $b, $c, $d, $e, $f) }
    };
    ($name:ident($($argument:ident),*)) => {
        match symbols::$name.get::<inferred!(fn($($argument),*))>() {
            Ok(call) => unsafe { call($($argument),*) },
            Err(code) => crate::forward::Status::unreached(code),
        }
    };
}

/// Calls a C function that returns no status.
macro_rules! try_forward {
    ($name:ident($($argument:ident),*)) => {
        match symbols::$name.get::<inferred!(fn($($argument),*))>() {
            Ok(call) => Ok(unsafe { call($($argument),*) }),
            Err(code) => Err(symbols::$name.failure(code)),
        }
    };
}

macro_rules! address {
    ($name:ident) => {
        symbols::$name.get().map_err(|code| symbols::$name.failure(code))
    };
}

/// Deriving these has rustc check every field's type once more.
macro_rules! impl_copy {
    ($name:ident) => {
        impl Copy for $name {}

        impl Clone for $name {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }
    };
}

macro_rules! impl_struct {
    ($name:ident) => {
        impl_copy!($name);

        impl Default for $name {
            /// All zeros.
            #[inline]
            fn default() -> Self {
                // SAFETY: every field is plain C data, for which zero is a valid value.
                unsafe { core::mem::zeroed() }
            }
        }
    };
}

macro_rules! impl_union {
    ($name:ident) => {
        impl_struct!($name);

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($name))
            }
        }
    };
}

/// Reaches the fields of an anonymous member as C does, through the parent.
macro_rules! impl_deref {
    ($name:ident, $field:ident, $member:ty) => {
        impl core::ops::Deref for $name {
            type Target = $member;

            #[inline]
            fn deref(&self) -> &$member {
                &self.$field
            }
        }

        impl core::ops::DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut $member {
                &mut self.$field
            }
        }
    };
}

macro_rules! impl_versioned {
    ($name:ident, $field:ident, $version:ident) => {
        impl $name {
            #[doc = concat!("All zeros, but for `", stringify!($field), "`, which is [`", stringify!($version), "`].")]
            #[inline]
            pub const fn versioned() -> Self {
                // SAFETY: as for `Default`.
                let mut value: Self = unsafe { core::mem::zeroed() };
                value.$field = $version as _;
                value
            }
        }
    };
}

/// `Debug` prints the first of the listed names that has the value.
macro_rules! impl_enum {
    ($name:ident: $($value:ident),*) => {
        impl_enum!($name by debug_enum: $($value),*);
    };
    ($name:ident by $print:ident: $($value:ident),*) => {
        impl_copy!($name);
        impl Eq for $name {}

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let names = const { &[$((Self::$value.0 as i64, stringify!($value))),*] };
                support::$print(f, stringify!($name), self.0 as i64, names)
            }
        }
    };
}

macro_rules! impl_flags {
    ($name:ident: $($value:ident),*) => {
        impl_enum!($name by debug_flags: $($value),*);

        impl $name {
            /// Whether every bit of `other` is set.
            #[inline]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl_flags!($name, BitOr bitor BitOrAssign bitor_assign |);
        impl_flags!($name, BitAnd bitand BitAndAssign bitand_assign &);
    };
    ($name:ident, $op:ident $method:ident $assign:ident $assign_method:ident $symbol:tt) => {
        impl core::ops::$op for $name {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0 $symbol other.0)
            }
        }

        impl core::ops::$assign for $name {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = Self(self.0 $symbol other.0);
            }
        }
    };
}

macro_rules! impl_status {
    ($name:ident, $table:ident) => {
        impl_copy!($name);
        impl Eq for $name {}

        impl $name {
            /// Not NVIDIA's: the library could not be loaded, so nothing was called.
            pub const LIBRARY_NOT_LOADED: Self = Self(support::LIBRARY_NOT_LOADED as _);
            /// Not NVIDIA's: the installed library lacks the function.
            pub const SYMBOL_NOT_FOUND: Self = Self(support::SYMBOL_NOT_FOUND as _);
            /// Not NVIDIA's: the installed library has another size for a struct of this call.
            pub const LAYOUT_MISMATCH: Self = Self(support::LAYOUT_MISMATCH as _);

            // Rust 1.88 lets no constant reach the mutable `LIBRARY`.
            #[inline]
            pub(crate) fn table() -> &'static support::StatusTable {
                &$table
            }

            /// `Ok` for success, and `Err` for any other value.
            #[inline]
            pub fn result(self) -> Result<(), Error> {
                if self.0 == 0 { Ok(()) } else { Err(Self::table().error(self.0.into())) }
            }

            #[inline]
            #[allow(dead_code)]
            pub(crate) fn check(self, function: &'static crate::Symbol) -> Result<(), Error> {
                if self.succeeded() { Ok(()) } else { Err(self.failure(function)) }
            }

            #[inline]
            #[allow(dead_code)]
            pub(crate) fn succeeded(self) -> bool {
                self.0 == 0
            }

            #[cold]
            #[inline(never)]
            #[allow(dead_code)]
            pub(crate) fn failure(self, function: &'static crate::Symbol) -> Error {
                Self::table().error(self.0.into()).in_function(function)
            }

            /// The name in the header, or `None` for a code newer than these bindings.
            #[inline]
            pub fn name(self) -> Option<&'static str> {
                Some($table.find(self.0.into())?.name)
            }

            /// What the code means.
            #[inline]
            pub fn explanation(self) -> Option<&'static str> {
                $table.find(self.0.into())?.explanation
            }

            /// The usual cause, and what to try.
            #[inline]
            pub fn hint(self) -> Option<&'static str> {
                $table.find(self.0.into())?.hint
            }
        }

        impl crate::forward::Status for $name {
            #[inline]
            fn unreached(code: u32) -> Self {
                Self(code as _)
            }
        }

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => support::debug_enum(f, stringify!($name), self.0.into(), &[]),
                }
            }
        }

        impl fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                $table.display(self.0.into(), f)
            }
        }
    };
}

/// For a struct of a status, and of another library's that has a meaning only under `$when`.
macro_rules! impl_status_wrapper {
    ($name:ident, $code:ident: $code_type:ident, $detail:ident: $detail_type:ident, $when:ident) => {
        impl $name {
            #[doc = concat!("`Ok` if `", stringify!($code), "` is success, whatever `", stringify!($detail), "` holds.")]
            #[inline]
            pub fn result(self) -> Result<(), Error> {
                match self.$code.result() {
                    Err(error) if self.$code == $code_type::$when => {
                        Err(error.with_detail($detail_type::table(), self.$detail.0.into()))
                    }
                    result => result,
                }
            }

            #[inline]
            #[allow(dead_code)]
            pub(crate) fn check(self, function: &'static crate::Symbol) -> Result<(), Error> {
                if self.succeeded() { Ok(()) } else { Err(self.failure(function)) }
            }

            #[inline]
            #[allow(dead_code)]
            pub(crate) fn succeeded(self) -> bool {
                self.$code.succeeded()
            }

            #[cold]
            #[inline(never)]
            #[allow(dead_code)]
            pub(crate) fn failure(self, function: &'static crate::Symbol) -> Error {
                match self.result() {
                    Err(error) => error.in_function(function),
                    Ok(()) => self.$code.failure(function),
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
            fn unreached(code: u32) -> Self {
                Self { $code: $code_type(code as _), ..Self::default() }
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
