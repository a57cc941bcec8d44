//! The macros that implement traits and methods for the generated enums, handles and structs.

#[macro_use]
mod enums;
#[macro_use]
mod handles;
#[macro_use]
mod records;
#[macro_use]
mod statuses;

/// Compiles faster than `derive`, which makes rustc check every field's type again.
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

/// The usual traits of enums and handles. `PartialEq` is derived instead, because only a derived
/// `PartialEq` allows a constant to be used as a pattern.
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

/// Adds to a release module's rustdoc the items that it inherits unchanged from the given releases.
#[cfg(doc)]
macro_rules! inherited {
    ($file:literal $($release:ident)+) => {
        $(include!(concat!("../../inherited/", stringify!($release), "/", $file));)+
    };
}
