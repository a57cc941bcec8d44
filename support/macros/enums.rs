//! The values, traits and methods of enums and flags.

/// Makes each value a constant of the type.
macro_rules! impl_values {
    ($name:ident { $($(#[doc = $doc:tt])* $value:ident = $number:literal,)* }) => {
        impl $name {
            $($(#[doc = $doc])* pub const $value: Self = Self($number);)*
        }

        impl_newtype!($name = 0);
    };
    // The generator writes out the constants of a long enum itself.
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
        impl_flags!($name, BitXor bitxor BitXorAssign bitxor_assign ^);

        impl core::ops::Not for $name {
            type Output = Self;

            #[inline]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }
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
