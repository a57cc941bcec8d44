//! A library's own version, which need not follow the CUDA release.

use std::ffi::c_int;
use std::fmt;

/// A library's own version, such as NCCL's 2.32.7. A later one compares as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The first number.
    pub major: u16,
    /// The second number.
    pub minor: u16,
    /// The third number.
    pub patch: u16,
}

impl Version {
    /// The version `major.minor.patch`.
    #[inline]
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self { major, minor, patch }
    }
}

impl fmt::Display for Version {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}.{}", self.major, self.minor, self.patch))
    }
}

/// How a library tells its version. The functions need no initialisation.
pub(crate) enum Teller {
    None,
    /// A function writes the major number when given 0, the minor for 1 and the patch for 2.
    Property(&'static str),
    /// A function writes one number, in which the major and the minor have these weights.
    Number(&'static str, [c_int; 2]),
    /// A function returns such a number as a `size_t`.
    Returned(&'static str, [c_int; 2]),
    /// A function without a result writes the three numbers.
    Triple(&'static str),
    /// A function returns a pointer to the three numbers.
    Pointed(&'static str),
    /// A function fills in a struct, which has one weighted number at this offset. The struct starts
    /// as zeros, but for the values at the listed offsets.
    Filled(&'static str, [c_int; 2], u8, &'static [(u8, u32)]),
}
