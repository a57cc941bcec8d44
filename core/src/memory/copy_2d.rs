//! Copies rows between two matrices.

use bytemuck::Pod;

use super::place::{Place, SLICE};
use crate::error::refuse;
use crate::stream::Work;
use crate::sys::driver::checked::{cuMemcpy2DAsync, cuMemcpyAsync};
use crate::sys::driver::{CUDA_MEMCPY2D, CUdevice_attribute, CUdeviceptr, CUmemorytype, CUresult};
use crate::{Destination, Result, Source, Stream};

/// The shape of a [`Stream::copy_2d`], in elements. It is `Send` and `Sync`.
///
/// ```no_run
/// # use ctk_core::*;
/// # let stream = Device::new(0)?.stream()?;
/// let matrix = stream.upload(&[1, 2, 3, 4, 5, 6])?;
/// let mut corner = [0; 4];
/// let shape = Copy2d { width: 2, height: 2, source_stride: 3, destination_stride: 2 };
/// stream.copy_2d(matrix.slice(1..)?, &mut corner, shape)?;
/// assert_eq!(corner, [2, 3, 5, 6]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Copy2d {
    /// The elements that are copied from each row.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// The distance between the starts of two rows of the source.
    pub source_stride: usize,
    /// The distance between the starts of two rows of the destination.
    pub destination_stride: usize,
}

impl Stream {
    /// Copies rows from the start of `source` to the start of `destination`, and leaves the elements
    /// between the rows as they are. Slice either one to start elsewhere.
    ///
    /// If either is a slice, array or `Vec`, this may wait until the copy is done. Buffers must be of the
    /// stream's device. If the driver refuses a stride, as it does from 2 GB, each row is a copy of its own.
    #[doc(alias("cuMemcpy2DAsync", "cudaMemcpy2DAsync", "cuMemcpy2D", "cudaMemcpy2D"))]
    pub fn copy_2d<T: Pod>(
        &self,
        source: impl Source<T>,
        mut destination: impl Destination<T>,
        shape: Copy2d,
    ) -> Result<()> {
        let (work, from, to) = (self.work()?, source.place(), destination.place_mut());
        let has_slice = from.is_slice() || to.is_slice();
        if has_slice {
            work.refuse_in_capture(SLICE)?;
        }
        if shape.width == 0 || shape.height == 0 || size_of::<T>() == 0 {
            return Ok(());
        }
        let size = size_of::<T>();
        let mut copy = CUDA_MEMCPY2D::default();
        (copy.WidthInBytes, copy.Height) = (shape.width.saturating_mul(size), shape.height);
        copy.srcPitch = shape.stride_within("source", shape.source_stride, from.len)? * size;
        copy.dstPitch =
            shape.stride_within("destination", shape.destination_stride, to.len)? * size;
        if [copy.srcPitch, copy.dstPitch] == [copy.WidthInBytes; 2] {
            // Rows without gaps are one plain copy, which the driver can also update in a graph.
            let len = shape.width * shape.height;
            // SAFETY: both borrows have that many elements, and cannot overlap.
            return unsafe { work.copy_places(Place { len, ..from }, Place { len, ..to }, size) };
        }
        // The driver reads the one address that the type of memory selects.
        (copy.srcMemoryType, copy.dstMemoryType) = (memory_type(from), memory_type(to));
        (copy.srcDevice, copy.srcHost) = (from.address, from.address.as_ptr());
        (copy.dstDevice, copy.dstHost) = (to.address, to.address.as_mut_ptr());

        let uses = from.memory.into_iter().chain(to.memory);
        // SAFETY: every row is within its borrow. `run` orders the tracked ends, and a slice is waited
        // for below, even if only some rows were queued.
        let queued = work.run(uses, || unsafe { copy_rows(&work, &copy) });
        if has_slice { queued.and(work.finish_surely()) } else { queued }
    }
}

/// Every row must be memory that the stream may read or write, at `srcDevice` and `dstDevice`.
#[inline]
unsafe fn copy_rows(work: &Work, copy: &CUDA_MEMCPY2D) -> Result<()> {
    let most = work.device().attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_PITCH)?;
    if copy.srcPitch.max(copy.dstPitch) <= most as usize {
        // SAFETY: the caller vouches for the rows.
        match unsafe { cuMemcpy2DAsync(copy, work.raw()) } {
            // Within a device, the driver is free to refuse any pitch that it did not choose itself.
            Err(error) if error == CUresult::CUDA_ERROR_INVALID_VALUE => {}
            queued => return Ok(queued?),
        }
    }
    for row in 0..copy.Height {
        let from = CUdeviceptr(copy.srcDevice.0 + (row * copy.srcPitch) as u64);
        let to = CUdeviceptr(copy.dstDevice.0 + (row * copy.dstPitch) as u64);
        // SAFETY: as above.
        unsafe { cuMemcpyAsync(to, from, copy.WidthInBytes, work.raw()) }?;
    }
    Ok(())
}

impl Copy2d {
    /// Checks that the rows fit in `len` elements, and gives a stride that is at most `len`.
    #[inline]
    fn stride_within(&self, name: &str, stride: usize, len: usize) -> Result<usize> {
        let Self { width, height, .. } = *self;
        let end = stride.checked_mul(height - 1).and_then(|last_row| last_row.checked_add(width));
        if stride < width {
            refuse!("the {name}'s stride of {stride} is less than the width of {width}");
        }
        if end.is_none_or(|end| end > len) {
            refuse!(
                "{height} rows of {width} at a stride of {stride} do not fit in the {name}'s {len} elements"
            );
        }
        Ok(if height == 1 { width } else { stride })
    }
}

#[inline]
fn memory_type(place: Place) -> CUmemorytype {
    match place.home() {
        Some(_) => CUmemorytype::CU_MEMORYTYPE_DEVICE,
        None => CUmemorytype::CU_MEMORYTYPE_HOST,
    }
}
