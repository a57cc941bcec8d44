//! Copies between any two kinds of memory.

use std::ops::RangeBounds;
use std::slice;

use bytemuck::Pod;

use super::place::{Place, SLICE};
use crate::error::refuse;
use crate::order::{Access, MOST_STAGED_BYTES};
use crate::stream::Work;
use crate::sys::driver::CUdeviceptr;
use crate::sys::driver::checked::*;
use crate::{Buffer, Destination, Error, ErrorKind, Result, Source, Stream, ViewMut};

/// A transfer of this size takes long enough to hide the cost of an event.
const LONG_TRANSFER_BYTES: usize = 256 << 10;

impl Stream {
    /// Copies all of `source` to `destination`, which must be as long.
    ///
    /// If either is a slice, array or `Vec`, this waits until the copy is done, unless it sends at most
    /// 64 KB to a buffer. A buffer must be of the stream's device, except that a copy between two
    /// buffers may have one on a peer.
    #[doc(alias("cuMemcpyAsync", "cudaMemcpyAsync", "cudaMemcpy", "cuMemcpy", "cuMemcpyDtoD"))]
    #[doc(alias("cuMemcpyPeer", "cudaMemcpyPeer"))]
    pub fn copy<T: Pod>(
        &self,
        source: impl Source<T>,
        destination: impl Destination<T>,
    ) -> Result<()> {
        self.work()?.copy(source, destination)
    }

    /// Copies the elements in `source` to the index `destination` of the same buffer, pinned memory or
    /// view. It is an error if the two ranges overlap.
    pub fn copy_within<'a, T: Pod>(
        &self,
        memory: impl Into<ViewMut<'a, T>>,
        source: impl RangeBounds<usize>,
        destination: usize,
    ) -> Result<()> {
        let memory: ViewMut<T> = memory.into();
        let source = memory.bounds(source)?;
        let destination = memory.bounds(destination..destination.saturating_add(source.len()))?;
        if source.start < destination.end && destination.start < source.end {
            refuse!("{source:?} and {destination:?} overlap");
        }
        let from = Place::tracked(memory.slice(source)?, Access::Read);
        let to = Place::tracked(memory.slice(destination)?, Access::Write);
        // SAFETY: both are within memory that is borrowed exclusively, and they do not overlap.
        unsafe { self.work()?.copy_places(from, to, size_of::<T>()) }
    }

    /// A new buffer with a [`copy`](Self::copy) of a slice, of pinned memory or of another buffer.
    ///
    /// `Buffer` is not `Clone`, since a copy needs a stream: `stream.upload(&buffer)` clones one.
    #[doc(alias("clone", "try_clone", "clone_dtod", "cuMemcpyHtoD", "cudaMemcpyHostToDevice"))]
    pub fn upload<T: Pod>(&self, source: impl Source<T>) -> Result<Buffer<T>> {
        let work = self.work()?;
        let mut buffer = work.allocate(source.place().len, source.place().is_slice())?;
        work.copy(source, &mut buffer)?;
        Ok(buffer)
    }

    /// Waits for the work that writes `source`, and returns a copy of it.
    #[doc(alias("cuMemcpyDtoH", "cudaMemcpyDeviceToHost"))]
    pub fn download<T: Pod>(&self, source: impl Source<T>) -> Result<Vec<T>> {
        // SAFETY: the trait promises memory to read.
        unsafe { self.work()?.download(source.place()) }
    }
}

impl Work<'_> {
    pub(crate) fn copy<T: Pod>(
        &self,
        source: impl Source<T>,
        mut destination: impl Destination<T>,
    ) -> Result<()> {
        // SAFETY: the traits promise memory to read and to write, and the borrows cannot overlap.
        unsafe { self.copy_places(source.place(), destination.place_mut(), size_of::<T>()) }
    }

    /// `source` must be `T`s that can be read.
    pub(crate) unsafe fn download<T: Pod>(&self, source: Place<'_>) -> Result<Vec<T>> {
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

    /// Both must be elements of this size, which do not overlap and can be read or written. A slice
    /// that is copied to a buffer must be in the host's memory.
    pub(crate) unsafe fn copy_places(&self, from: Place, to: Place, size: usize) -> Result<()> {
        if from.len != to.len {
            let (from, to) = (from.len, to.len);
            refuse!("cannot copy {from} elements to a place for {to}");
        }
        let (bytes, has_slice) = (from.len * size, from.is_slice() || to.is_slice());
        if has_slice {
            self.refuse_in_capture(SLICE)?;
        }
        let uses = match (from.memory, to.memory) {
            (Some(from), Some(to)) => &[from, to],
            (Some(_), None) => from.memory.as_slice(),
            (None, _) => to.memory.as_slice(),
        };
        let (uses, stream) = (uses.iter().copied(), self.raw());
        let copy_from = |address| match bytes {
            0 => Ok(()),
            // SAFETY: the caller vouches for the memory. It runs within `run`, which orders the tracked
            // ends, and a slice is staged or waited for.
            _ => Ok(unsafe { cuMemcpyAsync(to.address, address, bytes, stream) }?),
        };

        if let (Some(source), Some(destination)) = (from.home(), to.home())
            && source != destination
            && (source == self.device() || destination == self.device())
        {
            self.refuse_in_capture("a copy between two devices")?;
            let (source, destination) = (source.raw_context(), destination.raw_context());
            return self.run_anywhere(uses, || match bytes {
                0 => Ok(()),
                // SAFETY: the caller vouches for the memory, and each end has its own context.
                _ => Ok(unsafe {
                    cuMemcpyPeerAsync(to.address, destination, from.address, source, bytes, stream)
                }?),
            });
        }
        if from.is_slice() && to.home().is_some() && bytes <= MOST_STAGED_BYTES {
            // SAFETY: the caller vouches that the slice has these bytes, and `Pod` has no padding.
            let source = unsafe { slice::from_raw_parts(from.address.as_ptr::<u8>(), bytes) };
            let copy =
                |staged: *const u8| copy_from(CUdeviceptr(staged.expose_provenance() as u64));
            return self.run(uses, || self.stream.staging().stage(self.queue(), source, copy));
        }
        let is_long = bytes >= LONG_TRANSFER_BYTES && from.is_pinned() != to.is_pinned();
        if is_long
            && from.is_pinned()
            && self.is_blocked_by_loan(to, bytes)
            && let Ok(temporary) = self.allocate::<u8>(bytes, false)
        {
            let through =
                Place { len: from.len, ..Place::tracked(temporary.view(), Access::Write) };
            // SAFETY: the temporary is ours alone, has these bytes, and is written before it is read.
            return unsafe {
                self.copy_places(from, through, size)?;
                self.copy_places(through, to, size)
            };
        }
        self.run(uses, || copy_from(from.address))?;
        if has_slice {
            return self.finish_surely();
        }
        if is_long {
            self.mark();
        }
        Ok(())
    }

    /// A pointer from `ptr` has no end, so overwriting its buffer waits for all the work of its stream.
    /// An upload can still overlap that work if it goes to a temporary, and only the quick copy from
    /// there waits.
    fn is_blocked_by_loan(&self, to: Place, bytes: usize) -> bool {
        let device = self.device();
        let is_affordable = device.pool().is_some() && bytes <= device.pool_idle_limit();
        is_affordable
            && self.capture().is_none()
            && to.memory.is_some_and(|to| to.resource.uses.is_lent_to_busy_stream(self.queue()))
    }
}
