//! What a copy can read and write.

use bytemuck::Pod;

use super::resource::Use;
use crate::order::Access;
use crate::sys::driver::CUdeviceptr;
use crate::{Buffer, Device, Pinned, View, ViewMut};

/// What a copy can read: a shared borrow of a slice, array, `Vec`, [`Buffer`] or [`Pinned`], or a
/// [`View`].
pub trait Source<T>: sealed::Placed<T> {}

/// What a copy can write: an exclusive borrow of a slice, array, `Vec`, [`Buffer`] or [`Pinned`], or
/// a [`ViewMut`].
pub trait Destination<T>: sealed::PlacedMut<T> {}

pub(crate) use sealed::Place;

mod sealed {
    use super::{CUdeviceptr, Use};

    /// One end of a copy.
    #[allow(missing_debug_implementations)]
    #[derive(Clone, Copy)]
    pub struct Place<'a> {
        pub(crate) address: CUdeviceptr,
        pub(crate) len: usize,
        /// `None` for a slice, which is ours only until the call returns.
        pub(crate) memory: Option<Use<'a>>,
    }

    pub trait Placed<T> {
        fn place(&self) -> Place<'_>;
    }

    pub trait PlacedMut<T> {
        fn place_mut(&mut self) -> Place<'_>;
    }
}

/// What an error calls a slice that a capture was given.
pub(super) const SLICE: &str = "a slice, unlike pinned memory,";

impl<'a> Place<'a> {
    pub(crate) fn host<T>(start: *const T, len: usize) -> Self {
        Self { address: CUdeviceptr(start.expose_provenance() as u64), len, memory: None }
    }

    pub(super) fn tracked<T>(view: View<'a, T>, access: Access) -> Self {
        Self { address: view.raw(), len: view.len(), memory: Some(view.used_for(access)) }
    }

    /// The device whose memory it is, or `None` for the host's.
    pub(super) fn home(&self) -> Option<&'a Device> {
        self.memory?.resource.home()
    }

    pub(super) fn is_slice(&self) -> bool {
        self.memory.is_none()
    }

    pub(super) fn is_pinned(&self) -> bool {
        !self.is_slice() && self.home().is_none()
    }
}

macro_rules! places {
    ($trait:ident, $sealed:ident, $method:ident($this:ty), |$memory:ident| $place:expr,
     $($type:ty $([$length:ident])?),*) => {$(
        impl<T: Pod $(, const $length: usize)?> $trait<T> for $type {}

        impl<T: Pod $(, const $length: usize)?> sealed::$sealed<T> for $type {
            fn $method(self: $this) -> Place<'_> {
                let $memory = self;
                $place
            }
        }
    )*};
}

places! { Source, Placed, place(&Self), |slice| Place::host(slice.as_ptr(), slice.len()),
    &[T], &Vec<T>, &[T; N][N]
}
places! { Source, Placed, place(&Self), |memory| Place::tracked(memory.view(), Access::Read),
    &Buffer<T>, &Pinned<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>
}
places! { Destination, PlacedMut, place_mut(&mut Self),
    |slice| Place::host(slice.as_mut_ptr(), slice.len()),
    &mut [T], &mut Vec<T>, &mut [T; N][N]
}
places! { Destination, PlacedMut, place_mut(&mut Self),
    |memory| Place::tracked(memory.view(), Access::Write),
    &mut Buffer<T>, &mut Pinned<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>
}
