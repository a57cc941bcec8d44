//! The traits and methods of structs and unions.

/// Implements `Copy` and `Default`. Given the fields, it also implements `Debug`, which compiles in
/// half the time of a derived `Debug`.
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
        support::Chain(fields!($of: $a $b $c $d $e $f $g $h), fields!($of: $($rest)+))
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

/// Makes the fields of an anonymous member accessible through its parent, as they are in C.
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
            #[doc = concat!("All zeros, except for `", stringify!($field), "`, which is [`", stringify!($version), "`].")]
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
