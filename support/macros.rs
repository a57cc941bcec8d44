//! What every type of a kind has in common.

// Which are used depends on the libraries and the features.
#![allow(unused_macros)]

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

/// With a list of the fields, also `Debug`, which rustc checks in half the time of a derived one.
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
    ($name:ident: $($field:ident),+) => {
        impl_struct!($name);

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                support::debug_struct(f, stringify!($name $($field)+), fields!(self: $($field)+))
            }
        }
    };
}

/// The fields' values, in tuples of up to eight.
macro_rules! fields {
    ($of:tt: $a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt $($rest:tt)+) => {
        support::Then(fields!($of: $a $b $c $d $e $f $g $h), fields!($of: $($rest)+))
    };
    ($of:tt: $($field:tt)+) => { ($($of.$field,)+) };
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

/// What enums and handles would derive. Only a derived `PartialEq` lets a constant be a pattern.
macro_rules! impl_newtype {
    ($name:ident) => {
        impl_newtype!($name = Default::default());
    };
    ($name:ident = $default:expr) => {
        impl_copy!($name);
        impl Eq for $name {}

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                Self($default)
            }
        }

        impl core::hash::Hash for $name {
            #[inline]
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                core::hash::Hash::hash(&self.0, state)
            }
        }
    };
}

/// Makes each value a constant of the type.
macro_rules! impl_values {
    ($name:ident { $($(#[doc = $doc:tt])* $value:ident = $number:literal,)* }) => {
        impl $name {
            $($(#[doc = $doc])* pub const $value: Self = Self($number);)*
        }

        impl_newtype!($name = 0);
    };
    // A long enum has its constants written out.
    ($name:ident { $names:literal $numbers:tt }) => { impl_newtype!($name = 0); };
}

/// `Debug` prints the first name that has the value.
macro_rules! impl_enum {
    ($name:ident $values:tt) => {
        impl_values!($name $values);
        impl_debug!(debug_enum, $name $values);
    };
}

macro_rules! impl_debug {
    ($print:ident, $name:ident { $($(#$doc:tt)* $value:ident = $number:literal,)* }) => {
        impl_debug!($print, $name { (stringify!($name $($value)*)) [$($number),*] });
    };
    ($print:ident, $name:ident { $names:tt $numbers:tt }) => {
        #[allow(unused_parens)]
        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                support::$print(f, self.0, $names, $numbers)
            }
        }
    };
}

macro_rules! impl_flags {
    ($name:ident $values:tt) => {
        impl_values!($name $values);
        impl_debug!(debug_flags, $name $values);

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

/// `CODES` is the table in the module's `status.rs`.
macro_rules! impl_status {
    ($name:ident $values:tt) => {
        impl_values!($name $values);

        impl $name {
            /// Not NVIDIA's: the library could not be loaded, so nothing was called.
            pub const LIBRARY_NOT_LOADED: Self = Self(support::narrowed::<Self>(support::LIBRARY_NOT_LOADED) as _);
            /// Not NVIDIA's: the installed library lacks the function.
            pub const SYMBOL_NOT_FOUND: Self = Self(support::narrowed::<Self>(support::SYMBOL_NOT_FOUND) as _);
            /// Not NVIDIA's: the installed library has another size for a struct of this call.
            pub const LAYOUT_MISMATCH: Self = Self(support::narrowed::<Self>(support::LAYOUT_MISMATCH) as _);

            // Rust 1.88 lets no constant reach the mutable `LIBRARY`.
            #[inline]
            pub(crate) fn table() -> &'static support::StatusTable {
                &CODES
            }

            /// `Ok` for success, and `Err` for any other value.
            #[inline]
            pub fn result(self) -> Result<(), Error> {
                if self.0 == 0 { Ok(()) } else { Err(Self::table().error(support::widened(self.0))) }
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

        impl crate::forward::Status for $name {
            #[inline]
            fn unreached(code: u32) -> Self {
                Self(support::narrowed::<Self>(code) as _)
            }

            #[inline]
            fn succeeded(self) -> bool {
                self.0 == 0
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

/// For a struct of a status, and of another library's that has a meaning only under `$when`.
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
            fn unreached(code: u32) -> Self {
                Self { $code: crate::forward::Status::unreached(code), ..Self::default() }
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
