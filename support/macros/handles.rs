//! The traits and methods of handles that are pointers or addresses.

/// A handle that is a pointer.
macro_rules! impl_handle {
    ($name:ident) => {
        impl_newtype!($name);

        // SAFETY: a handle only identifies an object in the library, and this crate never
        // dereferences it.
        unsafe impl Send for $name {}
        unsafe impl Sync for $name {}

        impl $name {
            /// Whether the handle is null, as `default()` is.
            #[inline]
            pub const fn is_null(self) -> bool {
                self.0.is_null()
            }
        }

        impl fmt::Pointer for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Pointer::fmt(&self.0, f)
            }
        }
    };
}

/// A handle that is an address, held in an integer.
macro_rules! impl_address {
    ($name:ident) => {
        impl_newtype!($name);

        impl $name {
            /// Whether the address is zero, as `default()` is.
            #[inline]
            pub const fn is_null(self) -> bool {
                self.0 == 0
            }

            /// The address `count` bytes further on. It wraps around, and checks no bounds.
            #[inline]
            #[must_use = "this returns a new address, and leaves the old one as it is"]
            pub const fn byte_add(self, count: usize) -> Self {
                Self(self.0.wrapping_add(count as _))
            }

            /// The address for a function that takes a pointer. The host may be unable to read it.
            #[inline]
            pub const fn as_ptr<T>(self) -> *const T {
                self.0 as usize as *const T
            }

            /// Like [`as_ptr`](Self::as_ptr), for a function that writes there.
            #[inline]
            pub const fn as_mut_ptr<T>(self) -> *mut T {
                self.0 as usize as *mut T
            }
        }

        impl fmt::Pointer for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Pointer::fmt(&self.as_ptr::<u8>(), f)
            }
        }

        impl fmt::LowerHex for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::LowerHex::fmt(&self.0, f)
            }
        }
    };
}
