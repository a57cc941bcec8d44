//! Borrowed parts of a buffer, and the methods that buffers and views have in common.

use std::any::type_name;
use std::fmt;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use bytemuck::Pod;

use super::resource::{Resource, Use};
use crate::error::refuse;
use crate::order::Access;
use crate::{Buffer, DevicePtr, Pinned, Result, Stream};

/// A shared borrow of part of a [`Buffer`] or [`Pinned`]. It is `Copy`, `Send` and `Sync`.
///
/// Work is ordered by the whole buffer, so a write to one part waits for the uses of all parts.
pub struct View<'a, T> {
    pub(crate) resource: &'a Arc<Resource>,
    /// With `len`, always within the resource's memory, all of which is initialised or about to be.
    pub(crate) start: DevicePtr<T>,
    pub(crate) len: usize,
    /// Whether it comes from a split, so that other views may write the same resource meanwhile.
    is_part: bool,
}

/// An exclusive borrow of a [`Buffer`] or [`Pinned`], which reaches part of it. It is `Send` and
/// `Sync`.
///
/// [`split_at_mut`](Self::split_at_mut) and [`chunks_mut`](Self::chunks_mut) give several that do not
/// overlap, which one launch may take together. Work is still ordered by the whole buffer.
///
/// ```no_run
/// # let (stream, n) = (ctk_core::Device::new(0)?.stream()?, 64);
/// let mut qkv = stream.zeros::<f32>(3 * n)?;
/// let (q, mut kv) = qkv.split_at_mut(n)?;
/// let (k, v) = kv.split_at_mut(n)?;
/// stream.copy(&q, k)?;
/// stream.fill(v, 1.0)?;
/// # Ok::<(), ctk_core::Error>(())
/// ```
pub struct ViewMut<'a, T>(View<'a, T>);

impl<'a, T> View<'a, T> {
    #[inline]
    pub(crate) fn used_for(self, access: Access) -> Use<'a> {
        Use { resource: self.resource, access, is_part: self.is_part }
    }
}

impl<'a, T: Pod> View<'a, T> {
    /// The same bytes as elements of another type, if their number and address suit it.
    pub fn cast<U: Pod>(self) -> Result<View<'a, U>> {
        let (bytes, size, address) =
            (self.len * size_of::<T>(), size_of::<U>(), self.start.raw().0);
        if bytes.checked_rem(size) != Some(0) || !address.is_multiple_of(align_of::<U>() as u64) {
            let name = type_name::<U>();
            refuse!("{bytes} bytes at {address:#x} are not whole {name}s");
        }
        let Self { resource, start, is_part, .. } = self;
        Ok(View { resource, start: start.cast(), len: bytes / size, is_part })
    }

    fn bounds(self, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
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
            refuse!("{start}..{end} is not a part of {len} elements");
        }
        Ok(start as usize..end as usize)
    }

    /// The range must be within the view.
    fn within(self, range: Range<usize>) -> Self {
        Self { start: self.start.wrapping_add(range.start), len: range.len(), ..self }
    }

    /// The range must be within the view, and apart from those of its other parts.
    fn part_mut(self, range: Range<usize>) -> ViewMut<'a, T> {
        ViewMut(Self { is_part: true, ..self.within(range) })
    }

    fn lend(self, stream: &Stream, access: Access) -> Result<DevicePtr<T>> {
        stream.work()?.lend(self.used_for(access)).map(|()| self.start)
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// The same bytes as elements of another type, if their number and address suit it.
    pub fn cast<U: Pod>(self) -> Result<ViewMut<'a, U>> {
        self.0.cast().map(ViewMut)
    }

    pub(super) fn bounds(&self, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
        self.0.bounds(range)
    }
}

impl<'a, T> From<&View<'a, T>> for View<'a, T> {
    fn from(view: &Self) -> Self {
        *view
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
            /// Its resource, start and length, and whether it comes from a split.
            #[inline]
            pub(crate) fn parts(&self) -> (&$life Arc<Resource>, &DevicePtr<T>, usize, bool) {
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
            #[inline]
            pub fn view(&self) -> View<$life, T> {
                let (resource, &start, len, is_part) = self.parts();
                View { resource, start, len, is_part }
            }
        }

        impl<'a, T: Pod> $type {
            /// A view of these elements, or an error if they are out of range.
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<$life, T>> {
                Ok(self.view().within(self.view().bounds(range)?))
            }

            /// Its address, for work that you queue on `stream` and that reads it. The stream waits
            /// for the last write, and later writes and the drop wait for the stream.
            ///
            /// Treat the pointer as a shared borrow: queue your work before the memory is next
            /// written or dropped, and ask again after that. The borrow has no other end, so that write
            /// waits for all that `stream` has been given by then. [`Stream::with_pointers`] is exact.
            /// A [borrowed](Buffer::borrow_raw) buffer refuses any per-thread stream but its owner's.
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

            /// Two views for writing: the elements before `middle`, and the rest.
            pub fn split_at_mut(
                &mut self,
                middle: usize,
            ) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
                let whole = self.view();
                Ok((whole.part_mut(whole.bounds(..middle)?), whole.part_mut(middle..whole.len)))
            }

            /// Views for writing of `size` elements each, such as the pages of a cache. The last one
            /// may be shorter.
            pub fn chunks_mut(
                &mut self,
                size: usize,
            ) -> Result<impl ExactSizeIterator<Item = ViewMut<'_, T>> + DoubleEndedIterator> {
                if size == 0 {
                    refuse!("a chunk must have at least one element");
                }
                let whole = self.view();
                let chunk = move |start| whole.part_mut(start..start + size.min(whole.len - start));
                Ok((0..whole.len).step_by(size).map(chunk))
            }

            /// Its address, for work that you queue on `stream` and that may write it. The stream
            /// waits for all earlier uses, and later ones and the drop wait for the stream.
            ///
            /// Treat the pointer as an exclusive borrow: queue your work before the memory is next
            /// used or dropped, and ask again after that. Only the other parts of a split may be used
            /// meanwhile. [`Stream::with_pointers`] gives a borrow with an end, and so exact waits.
            pub fn ptr_mut(&mut self, stream: &Stream) -> Result<DevicePtr<T>> {
                self.view().lend(stream, Access::Write)
            }
        }

        impl<'a, T> From<&'a $type> for View<'a, T> {
            fn from(memory: &'a $type) -> Self {
                memory.view()
            }
        }

        impl<'a, T: Pod> From<&'a mut $type> for ViewMut<'a, T> {
            fn from(memory: &'a mut $type) -> Self {
                memory.view_mut()
            }
        }
    )*};
}

readable!(Buffer<T>, '_, |buffer| (&buffer.resource, &buffer.start, buffer.len, false));
readable!(Pinned<T>, '_, |pinned| pinned.0.parts());
readable!(View<'a, T>, 'a, |view| (view.resource, &view.start, view.len, view.is_part));
readable!(ViewMut<'a, T>, '_, |view| view.0.parts());
writable!(Buffer<T>, Pinned<T>, ViewMut<'_, T>);
