//! A typed address on a device.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::sys::driver::CUdeviceptr;

/// An address of `T`s on a device, which owns nothing and orders nothing. It is `Send` and `Sync`.
///
/// It is for a kernel's pointer that is null, aliases another or is foreign, for pointers inside
/// structs, and for libraries. [`Buffer::ptr`](crate::Buffer::ptr) makes one, and notes the use.
#[repr(transparent)]
#[doc(alias("CUdeviceptr"))]
pub struct DevicePtr<T> {
    raw: CUdeviceptr,
    element: PhantomData<fn() -> T>,
}

impl<T> DevicePtr<T> {
    /// The null pointer, which is also the default.
    pub const fn null() -> Self {
        Self::from_raw(CUdeviceptr(0))
    }

    /// Gives an address a type.
    pub const fn from_raw(raw: CUdeviceptr) -> Self {
        Self { raw, element: PhantomData }
    }

    /// The driver's form of it.
    pub const fn raw(self) -> CUdeviceptr {
        self.raw
    }

    /// Whether it is null.
    pub const fn is_null(self) -> bool {
        self.raw.0 == 0
    }

    /// The address `count` elements further on.
    pub const fn wrapping_add(self, count: usize) -> Self {
        let bytes = count.wrapping_mul(size_of::<T>()) as u64;
        Self::from_raw(CUdeviceptr(self.raw.0.wrapping_add(bytes)))
    }

    /// The same address, of another type.
    pub const fn cast<U>(self) -> DevicePtr<U> {
        DevicePtr::from_raw(self.raw)
    }

    /// The form that cuBLAS and the runtime take for an input. The host cannot read through it.
    pub fn as_ptr(self) -> *const T {
        self.raw.as_ptr()
    }

    /// The form that cuBLAS and the runtime take for an output.
    pub fn as_mut_ptr(self) -> *mut T {
        self.raw.as_mut_ptr()
    }
}

// Deriving these would ask them of `T`.
impl<T> Copy for DevicePtr<T> {}

impl<T> Clone for DevicePtr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Default for DevicePtr<T> {
    fn default() -> Self {
        Self::null()
    }
}

impl<T> PartialEq for DevicePtr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<T> Eq for DevicePtr<T> {}

impl<T> fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DevicePtr({:#x})", self.raw.0)
    }
}

// SAFETY: it is a `u64`.
unsafe impl<T> Zeroable for DevicePtr<T> {}
// SAFETY: it is a `u64`, which no safe code follows.
unsafe impl<T: 'static> Pod for DevicePtr<T> {}
