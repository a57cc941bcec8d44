//! A module's `__device__` and `__constant__` variables.

use std::any::type_name;

use bytemuck::Pod;

use crate::error::refuse;
use crate::memory::Place;
use crate::stream::Work;
use crate::sys::driver::CUdeviceptr;
use crate::sys::driver::checked::cuModuleGetGlobal;
use crate::{DevicePtr, Module, Result, Stream};

/// A `__device__` or `__constant__` variable, as elements of `T`. It is `Send` and `Sync`.
///
/// Reading or writing it waits for the module's kernels, on whichever streams they were launched.
///
/// ```no_run
/// # use ctk_core::*;
/// # let gpu = Device::new(0)?;
/// # let stream = gpu.stream()?;
/// let module = Compiler::new("table.cu", "__constant__ float weights[2];").load(&gpu)?;
/// let weights = module.global::<f32>("weights")?;
/// // SAFETY: no kernel depends on the values, and no other thread has the module.
/// unsafe { weights.write(&stream, &[0.25, 0.75]) }?;
/// assert_eq!(weights.read(&stream)?, [0.25, 0.75]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Global<T> {
    module: Module,
    start: DevicePtr<T>,
    pub(crate) len: usize,
}

impl Module {
    /// The variable of this symbol or name expression. Its size must be a whole number of `T`s.
    #[doc(alias("cuModuleGetGlobal", "cudaGetSymbolAddress"))]
    pub fn global<T: Pod>(&self, name: &str) -> Result<Global<T>> {
        // SAFETY: the module is alive.
        let search = |symbol: &_| unsafe { cuModuleGetGlobal(self.raw(), symbol) };
        let (address, bytes) = self.find("global", name, search)?;
        if bytes.checked_rem(size_of::<T>()) != Some(0) {
            let element = type_name::<T>();
            refuse!("the {bytes} bytes of `{name}` are not whole {element}s");
        }
        let (start, len) = (DevicePtr::from_raw(address), bytes / size_of::<T>());
        Ok(Global { module: self.clone(), start, len })
    }
}

impl<T: Pod> Global<T> {
    /// Its elements: one, unless it is an array.
    #[doc(alias("cudaMemcpyFromSymbol"))]
    pub fn read(&self, stream: &Stream) -> Result<Vec<T>> {
        let work = self.after_kernels(stream)?;
        // SAFETY: the variable has these elements, and lives as long as the module.
        unsafe { work.download(self.place()) }
    }

    /// Sets all its elements, and waits until that is done.
    ///
    /// # Safety
    ///
    /// The module's kernels must be sound with these values, and no other thread may launch one of
    /// them or reach the variable during the call.
    #[doc(alias("cudaMemcpyToSymbol"))]
    pub unsafe fn write(&self, stream: &Stream, elements: &[T]) -> Result<()> {
        let source = Place::host(elements.as_ptr(), elements.len());
        let work = self.after_kernels(stream)?;
        // SAFETY: as in `read`, and the caller vouches for the effect.
        unsafe { work.copy_places(source, self.place(), size_of::<T>()) }
    }

    /// Its address. This tracks nothing.
    pub fn raw(&self) -> CUdeviceptr {
        self.start.raw()
    }

    /// The place counts as a slice, so the copy is over when it returns, and there is no use to note.
    fn place(&self) -> Place<'_> {
        Place { address: self.raw(), len: self.len, memory: None }
    }

    fn after_kernels<'a>(&self, stream: &'a Stream) -> Result<Work<'a>> {
        let work = stream.live_work("a copy of a global")?;
        work.follow(&self.module.resource)?;
        Ok(work)
    }
}
