//! Borrowed parts of a buffer, and the methods that buffers and views have in common.

use std::any::type_name;
use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use bytemuck::Pod;

use crate::resource::Resource;
use crate::uses::Access;
use crate::work::Work;
use crate::{Buffer, DevicePtr, Error, Pinned, Result, Stream};

/// A shared borrow of part of a [`Buffer`] or [`Pinned`]. It is `Copy`, `Send` and `Sync`.
///
/// Work is ordered by the whole buffer, so a write to one part waits for the uses of all parts.
pub struct View<'a, T> {
    pub(crate) resource: &'a Arc<Resource>,
    /// With `len`, always within the resource's memory, all of which is initialised or about to be.
    pub(crate) start: DevicePtr<T>,
    pub(crate) len: usize,
}

/// An exclusive borrow of a [`Buffer`] or [`Pinned`], which reaches part of it. It is `Send` and
/// `Sync`.
///
/// There is one at a time for each buffer. A kernel that writes two parts takes [`DevicePtr`]s.
pub struct ViewMut<'a, T>(View<'a, T>);

impl<'a, T: Pod> View<'a, T> {
    /// The same bytes as elements of another type, if their number and address suit it.
    pub fn cast<U: Pod>(self) -> Result<View<'a, U>> {
        let (bytes, size, address) =
            (self.len * size_of::<T>(), size_of::<U>(), self.start.raw().0);
        if bytes.checked_rem(size) != Some(0) || !address.is_multiple_of(align_of::<U>() as u64) {
            let name = type_name::<U>();
            return Err(Error::invalid(format!(
                "{bytes} bytes at {address:#x} are not whole {name}s"
            )));
        }
        Ok(View { resource: self.resource, start: self.start.cast(), len: bytes / size })
    }

    fn part(self, range: impl RangeBounds<usize>) -> Result<Self> {
        // Wide enough that no bound overflows.
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            let len = self.len;
            return Err(Error::invalid(format!("{start}..{end} is not a part of {len} elements")));
        }
        let (start, len) = (self.start.wrapping_add(start as usize), (end - start) as usize);
        Ok(Self { start, len, ..self })
    }

    fn lend(self, stream: &Stream, access: Access) -> Result<DevicePtr<T>> {
        Work::lend(stream, self.resource, access).map(|()| self.start)
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// The same bytes as elements of another type, if their number and address suit it.
    pub fn cast<U: Pod>(self) -> Result<ViewMut<'a, U>> {
        self.0.cast().map(ViewMut)
    }
}

impl<T> Copy for View<'_, T> {}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Gives a type the methods of memory that can be read. Its views last for `$life`.
macro_rules! readable {
    ($type:ty, $life:lifetime, |$this:ident| $parts:expr) => {
        impl<'a, T> $type {
            /// Its resource, start and length.
            #[inline]
            pub(crate) fn parts(&self) -> (&$life Arc<Resource>, &DevicePtr<T>, usize) {
                let $this = self;
                $parts
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                self.parts().2
            }

            /// Whether it has no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Its address. This tracks nothing; see [`ptr`](Self::ptr).
            pub fn raw(&self) -> crate::sys::driver::CUdeviceptr {
                self.parts().1.raw()
            }

            /// A view of all of it.
            pub fn view(&self) -> View<$life, T> {
                let (resource, &start, len) = self.parts();
                View { resource, start, len }
            }
        }

        impl<'a, T: Pod> $type {
            /// A view of these elements, or an error if they are out of range.
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<$life, T>> {
                self.view().part(range)
            }

            /// Its address, for work that you queue on `stream` and that reads it. The stream waits
            /// for the last write, and later writes and the drop wait for the stream.
            ///
            /// Treat the pointer as a shared borrow: queue your work before the memory is next
            /// written or dropped, and ask again after that.
            pub fn ptr(&self, stream: &Stream) -> Result<DevicePtr<T>> {
                self.view().lend(stream, Access::Read)
            }
        }

        impl<'a, T> fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "[{}; {}] at {:#x}", type_name::<T>(), self.len(), self.raw().0)
            }
        }
    };
}

/// Adds the methods of memory that can be written.
macro_rules! writable {
    ($($type:ty),*) => {$(
        impl<T: Pod> $type {
            /// A view of all of it, for writing.
            pub fn view_mut(&mut self) -> ViewMut<'_, T> {
                ViewMut(self.view())
            }

            /// A view of these elements for writing, or an error if they are out of range.
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
                self.slice(range).map(ViewMut)
            }

            /// Its address, for work that you queue on `stream` and that may write it. The stream
            /// waits for all earlier uses, and later ones and the drop wait for the stream.
            ///
            /// Treat the pointer as an exclusive borrow: queue your work before the memory is next
            /// used or dropped, and ask again after that.
            pub fn ptr_mut(&mut self, stream: &Stream) -> Result<DevicePtr<T>> {
                self.view().lend(stream, Access::Write)
            }
        }
    )*};
}

readable!(Buffer<T>, '_, |buffer| (&buffer.resource, &buffer.start, buffer.len));
readable!(Pinned<T>, '_, |pinned| pinned.0.parts());
readable!(View<'a, T>, 'a, |view| (view.resource, &view.start, view.len));
readable!(ViewMut<'a, T>, '_, |view| view.0.parts());
writable!(Buffer<T>, Pinned<T>, ViewMut<'_, T>);
