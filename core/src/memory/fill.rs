//! Sets all elements to one value.

use std::slice;

use bytemuck::{Pod, bytes_of};

use super::place::{Place, SLICE};
use crate::stream::Work;
use crate::sys::driver::checked::*;
use crate::sys::driver::{CUdeviceptr, CUstream};
use crate::{Destination, Result, Stream};

impl Stream {
    /// Sets every byte to zero.
    #[doc(alias("cuMemsetD8", "cudaMemset"))]
    pub fn fill_zero<T: Pod>(&self, destination: impl Destination<T>) -> Result<()> {
        self.work()?.fill(destination, 0u8)
    }

    /// Sets every element to `value`.
    ///
    /// For pinned memory, the host waits for the stream unless `value` repeats one aligned word of 1, 2
    /// or 4 bytes. Any other value is spread by copies, which the driver does at once on the host.
    #[doc(alias("cuMemsetD32Async", "cudaMemsetAsync", "memset"))]
    pub fn fill<T: Pod>(&self, destination: impl Destination<T>, value: T) -> Result<()> {
        self.work()?.fill(destination, value)
    }
}

impl Work<'_> {
    /// Repeats the bytes of `value`, which is an element or one byte.
    pub(crate) fn fill<T: Pod>(
        &self,
        mut destination: impl Destination<T>,
        value: impl Pod,
    ) -> Result<()> {
        let Place { address, len, memory } = destination.place_mut();
        let (pattern, bytes) = (bytes_of(&value), len * size_of::<T>());
        let Some(memory) = memory else {
            self.refuse_in_capture(SLICE)?;
            // SAFETY: it is a slice that we have borrowed exclusively, and any bytes are a `T`.
            let slice = unsafe { slice::from_raw_parts_mut(address.as_mut_ptr::<u8>(), bytes) };
            slice.chunks_mut(pattern.len().max(1)).for_each(|chunk| chunk.copy_from_slice(pattern));
            return Ok(());
        };
        // SAFETY: the bytes are the destination's, and `run` orders the work.
        self.run([memory].iter().copied(), || unsafe {
            repeat(pattern, address, bytes, self.raw())
        })
    }
}

/// `bytes` at `address` must be writable on `stream`, and be a whole number of patterns.
unsafe fn repeat(
    pattern: &[u8],
    address: CUdeviceptr,
    bytes: usize,
    stream: CUstream,
) -> Result<()> {
    if bytes == 0 {
        return Ok(());
    }
    let at = |offset: usize| CUdeviceptr(address.0 + offset as u64);
    // The driver sets aligned words of 1, 2 or 4 bytes.
    let width = 1 << (address.0 | pattern.len() as u64).trailing_zeros().min(2);
    // SAFETY: each call below stays within the caller's bytes, at an offset that is aligned to the word.
    let set = |offset, word: &[u8], count| unsafe {
        match *word {
            [a, b, c, d] => {
                cuMemsetD32Async(at(offset), u32::from_ne_bytes([a, b, c, d]), count, stream)
            }
            [a, b] => cuMemsetD16Async(at(offset), u16::from_ne_bytes([a, b]), count, stream),
            _ => cuMemsetD8Async(at(offset), word[0], count, stream),
        }
    };
    if pattern.chunks(width).all(|word| *word == pattern[..width]) {
        return Ok(set(0, &pattern[..width], bytes / width)?);
    }
    // Any other value is written once, and then what has been written is doubled.
    for (index, word) in pattern.chunks(width).enumerate() {
        set(index * width, word, 1)?;
    }
    let mut filled = pattern.len();
    while filled < bytes {
        let more = filled.min(bytes - filled);
        // SAFETY: both ranges are within the caller's bytes, and the second starts after the first.
        unsafe { cuMemcpyAsync(at(filled), address, more, stream) }?;
        filled += more;
    }
    Ok(())
}
