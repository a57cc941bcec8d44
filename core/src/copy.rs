//! Copies between any two kinds of memory.

use std::sync::Arc;

use bytemuck::Pod;

use crate::resource::Resource;
use crate::sys::driver::CUdeviceptr;
use crate::sys::driver::checked::*;
use crate::uses::Access;
use crate::work::Work;
use crate::{Buffer, Device, Error, ErrorKind, Pinned, Result, Stream, View, ViewMut};

/// What a copy can read: a shared borrow of a slice, array, `Vec`, [`Buffer`] or [`Pinned`], or a
/// [`View`].
pub trait Source<T>: sealed::Placed<T> {}

/// What a copy can write: an exclusive borrow of a slice, array, `Vec`, [`Buffer`] or [`Pinned`], or
/// a [`ViewMut`].
pub trait Destination<T>: sealed::PlacedMut<T> {}

pub(crate) use sealed::Place;

mod sealed {
    use super::{Arc, CUdeviceptr, Resource};

    /// One end of a copy.
    #[allow(missing_debug_implementations)]
    pub struct Place<'a> {
        pub(crate) address: CUdeviceptr,
        pub(crate) len: usize,
        /// `None` for a slice, which is ours only until the call returns.
        pub(crate) resource: Option<&'a Arc<Resource>>,
    }

    pub trait Placed<T> {
        fn place(&self) -> Place<'_>;
    }

    pub trait PlacedMut<T> {
        fn place_mut(&mut self) -> Place<'_>;
    }
}

impl Stream {
    /// Copies all of `source` to `destination`, which must be as long.
    ///
    /// If either is a slice, array or `Vec`, this waits until the copy is done. A buffer must be of
    /// the stream's device, except that a copy between two buffers may have one on a peer.
    pub fn copy<T: Pod>(
        &self,
        source: impl Source<T>,
        mut destination: impl Destination<T>,
    ) -> Result<()> {
        // SAFETY: the traits promise memory to read and to write, and the borrows cannot overlap.
        unsafe { self.copy_places(source.place(), destination.place_mut(), size_of::<T>()) }
    }

    /// Waits for the work that writes `source`, and returns a copy of it.
    pub fn download<T: Pod>(&self, source: impl Source<T>) -> Result<Vec<T>> {
        // SAFETY: the trait promises memory to read.
        unsafe { self.download_place(source.place()) }
    }

    /// Sets every byte to zero.
    pub fn fill_zero<T: Pod>(&self, mut destination: impl Destination<T>) -> Result<()> {
        let Place { address, len, resource } = destination.place_mut();
        let Some(resource) = resource else {
            self.refuse_in_capture(BORROWED)?;
            // SAFETY: it is a slice that we have borrowed exclusively, and zeros are a `T`.
            unsafe { address.as_mut_ptr::<T>().write_bytes(0, len) };
            return Ok(());
        };
        let (mut work, bytes) = (Work::on(self)?, len * size_of::<T>());
        work.uses(resource, Access::Write)?;
        if bytes > 0 {
            // SAFETY: the bytes are the destination's, and the use is noted.
            unsafe { cuMemsetD8Async(address, 0, bytes, self.raw()) }?;
        }
        work.queued();
        Ok(())
    }

    /// `source` must be `T`s that can be read.
    pub(crate) unsafe fn download_place<T: Pod>(&self, source: Place<'_>) -> Result<Vec<T>> {
        let (mut elements, len) = (Vec::<T>::new(), source.len);
        elements.try_reserve_exact(len).map_err(|_| {
            Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {len} elements"))
        })?;
        // SAFETY: there is room for `len` elements, and the copy has set them all when it returns.
        unsafe {
            self.copy_places(source, Place::host(elements.as_mut_ptr(), len), size_of::<T>())?;
            elements.set_len(len);
        }
        Ok(elements)
    }

    /// Both must be elements of this size, which do not overlap and can be read or written.
    pub(crate) unsafe fn copy_places(&self, from: Place, to: Place, size: usize) -> Result<()> {
        if from.len != to.len {
            let (from, to) = (from.len, to.len);
            return Err(Error::invalid(format!("cannot copy {from} elements to a place for {to}")));
        }
        let has_slice = from.resource.is_none() || to.resource.is_none();
        if has_slice {
            self.refuse_in_capture(BORROWED)?;
        }
        let homes = from.home().zip(to.home());
        let peers = homes.filter(|&(a, b)| a != b && [a, b].contains(&self.device()));

        let mut work = Work::on(self)?;
        for (resource, access) in [(from.resource, Access::Read), (to.resource, Access::Write)] {
            match (resource, peers) {
                (Some(resource), Some(_)) => work.uses_anywhere(resource, access)?,
                (Some(resource), None) => work.uses(resource, access)?,
                (None, _) => {}
            }
        }
        let (bytes, stream) = (from.len * size, self.raw());
        // SAFETY: the caller vouches for the memory. The uses of resources are noted, and a slice is
        // waited for below.
        unsafe {
            match peers {
                _ if bytes == 0 => {}
                None => cuMemcpyAsync(to.address, from.address, bytes, stream)?,
                Some((source, destination)) => {
                    let (source, destination) = (source.raw_context(), destination.raw_context());
                    cuMemcpyPeerAsync(to.address, destination, from.address, source, bytes, stream)?
                }
            }
        }
        work.queued();
        if has_slice { self.queue.finish() } else { Ok(()) }
    }
}

const BORROWED: &str = "a slice, unlike pinned memory,";

impl Place<'_> {
    pub(crate) fn host<T>(start: *const T, len: usize) -> Self {
        Self { address: CUdeviceptr(start.expose_provenance() as u64), len, resource: None }
    }

    fn home(&self) -> Option<&Device> {
        self.resource?.home()
    }
}

fn tracked<T>(view: View<'_, T>) -> Place<'_> {
    Place { address: view.raw(), len: view.len, resource: Some(view.resource) }
}

macro_rules! places {
    ($trait:ident, $sealed:ident, $method:ident($this:ty), |$it:ident| $place:expr,
     $($type:ty $([$length:ident])?),*) => {$(
        impl<T: Pod $(, const $length: usize)?> $trait<T> for $type {}

        impl<T: Pod $(, const $length: usize)?> sealed::$sealed<T> for $type {
            fn $method(self: $this) -> Place<'_> {
                let $it = self;
                $place
            }
        }
    )*};
}

places! { Source, Placed, place(&Self), |it| Place::host(it.as_ptr(), it.len()),
    &[T], &Vec<T>, &[T; N][N]
}
places! { Source, Placed, place(&Self), |it| tracked(it.view()),
    &Buffer<T>, &Pinned<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>
}
places! { Destination, PlacedMut, place_mut(&mut Self), |it| Place::host(it.as_mut_ptr(), it.len()),
    &mut [T], &mut Vec<T>, &mut [T; N][N]
}
places! { Destination, PlacedMut, place_mut(&mut Self), |it| tracked(it.view()),
    &mut Buffer<T>, &mut Pinned<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>
}
