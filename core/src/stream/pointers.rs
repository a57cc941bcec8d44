//! Lends buffers to a library for the length of one call.

use crate::kernel::Collector;
use crate::{Arguments, Result, Stream};

/// The memory that [`Stream::with_pointers`] lends: `&buffer` or a [`View`](crate::View) to read,
/// `&mut buffer` or a [`ViewMut`](crate::ViewMut) to write, the same of
/// [`Pinned`](crate::Pinned) memory, or a tuple of those.
pub trait AsPointers: Arguments {
    /// A [`DevicePtr`](crate::DevicePtr), or a tuple of them in the same shape.
    type Pointers;

    #[doc(hidden)]
    fn pointers(&self) -> Self::Pointers;
}

impl Stream {
    /// Calls `queue` with the addresses of `memory`, for work that it queues on this stream, such as a
    /// call of cuBLAS.
    ///
    /// That work is ordered exactly like a launch with the same arguments, also in a capture. The
    /// borrow ends when `queue` returns, so do not keep the pointers. The device's context is current
    /// meanwhile, and an attempt to capture the stream fails. In a capture, only the thread that began
    /// it may call this.
    ///
    /// ```no_run
    /// # use ctk_core::{sys::driver::checked::cuMemcpyDtoDAsync, *};
    /// # let stream = Device::new(0)?.stream()?;
    /// let (x, mut y) = (stream.upload(&[1u8, 2])?, stream.zeros::<u8>(2)?);
    /// stream.with_pointers((&x, &mut y), |(x, y)| {
    ///     // SAFETY: both have two bytes, and the work is queued on the stream that lent them.
    ///     Ok(unsafe { cuMemcpyDtoDAsync(y.raw(), x.raw(), 2, stream.raw()) }?)
    /// })?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_pointers<M: AsPointers, T>(
        &self,
        memory: M,
        queue: impl FnOnce(M::Pointers) -> Result<T>,
    ) -> Result<T> {
        let mut all = Collector::new();
        memory.collect(&mut all);
        let (_, _, uses) = all.parts()?;
        let work = self.work_to_queue()?;
        let _scope = work.open_scope()?;
        work.run(uses.iter().copied(), || queue(memory.pointers()))
    }
}
