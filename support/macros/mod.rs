//! What every type of a kind has in common.

// Which are used depends on the libraries and the features.
#![allow(unused_macros)]

#[macro_use]
mod enums;
#[macro_use]
mod handles;
#[macro_use]
mod records;
#[macro_use]
mod statuses;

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

/// Shows on a module's page what these releases defined, and no later one changed.
#[cfg(doc)]
macro_rules! inherited {
    ($file:literal $($release:ident)+) => {
        $(include!(concat!("../../inherited/", stringify!($release), "/", $file));)+
    };
}
