//! Lends buffers to a library for the length of one call.

use bytemuck::Pod;

use crate::kernel::Collector;
use crate::{Arguments, Buffer, DevicePtr, Pinned, Result, Stream, View, ViewMut};

/// The memory that [`Stream::with_pointers`] lends: `&buffer` or a [`View`] to read, `&mut buffer` or a
/// [`ViewMut`] to write, the same of [`Pinned`] memory, or a tuple of those.
pub trait AsPointers: Arguments {
    /// A [`DevicePtr`], or a tuple of them in the same shape.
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

macro_rules! memory {
    ($($type:ty),*) => {$(
        impl<T: Pod> AsPointers for $type {
            type Pointers = DevicePtr<T>;

            fn pointers(&self) -> DevicePtr<T> {
                *self.parts().1
            }
        }
    )*};
}

memory!(&Buffer<T>, &Pinned<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>);
memory!(&mut Buffer<T>, &mut Pinned<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);

macro_rules! tuples {
    () => {
        impl AsPointers for () {
            type Pointers = ();

            fn pointers(&self) {}
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<$first: AsPointers, $($rest: AsPointers),*> AsPointers for ($first, $($rest),*) {
            type Pointers = ($first::Pointers, $($rest::Pointers),*);

            fn pointers(&self) -> Self::Pointers {
                #[allow(non_snake_case)]
                let ($first, $($rest),*) = self;
                ($first.pointers(), $($rest.pointers()),*)
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P);
