//! Compiled code on a device.

use std::ffi::CStr;
use std::sync::Arc;
use std::{fmt, ptr};

use crate::error::c_string;
use crate::memory::{IfBusy, Kind, Resource};
use crate::order::Uses;
use crate::sys::driver::checked::cuModuleLoadDataEx;
use crate::sys::driver::{CUjit_option, CUmodule, CUresult};
use crate::{Device, Error, ErrorKind, Result};

/// Kernels and global variables, loaded on one device. It is `Send` and `Sync`, and cheap to clone.
///
/// [`Compiler::load`](crate::Compiler::load) makes one from source. Its kernels and graphs keep it
/// loaded. The driver cannot load or unload a module while any kernel runs. So loading waits, and a
/// dropped module stays until the next load, [`Device::synchronize`] or [`Device::trim_pool`].
///
/// ```no_run
/// # use ctk_core::*;
/// # let gpu = Device::new(0)?;
/// let image = std::fs::read("kernels.cubin")?;
/// // SAFETY: this is the whole file that `nvcc --cubin kernels.cu` wrote.
/// let module = unsafe { Module::load(&gpu, &image) }?;
/// let (scale, factor) = (module.kernel("scale")?, module.global::<f32>("factor")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias("CUmodule", "cuModuleUnload"))]
pub struct Module {
    pub(crate) resource: Arc<Resource>,
    raw: CUmodule,
    /// Each name expression, with its symbol.
    pub(crate) symbols: Arc<Vec<(String, String)>>,
}

impl Module {
    /// Loads a cubin, a fatbin or PTX, which needs no closing NUL.
    ///
    /// # Safety
    ///
    /// The image must be whole, as a CUDA compiler wrote it: the driver trusts the sizes in it.
    #[doc(alias("cuModuleLoad", "cuModuleLoadData", "cudaLibraryLoadData"))]
    pub unsafe fn load(device: &Device, image: &[u8]) -> Result<Self> {
        // The driver expects an image to be aligned, and text to end with a NUL.
        let mut copy = vec![0u64; image.len() / 8 + 1];
        bytemuck::cast_slice_mut(&mut copy)[..image.len()].copy_from_slice(image);

        let mut log = vec![0u8; 16 << 10];
        let options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
        let _current = device.enter()?;
        // SAFETY: the caller vouches for the image, which the driver copies. The log has that size.
        match unsafe { cuModuleLoadDataEx(copy.as_ptr().cast(), &options, &mut values) } {
            Ok(raw) => {
                // SAFETY: the module is new.
                let resource = unsafe { Resource::new(device, Kind::Module(raw), Uses::default()) };
                device.retired().modules.free(IfBusy::Keep);
                Ok(Self { resource, raw, symbols: Arc::default() })
            }
            Err(error) => {
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default();
                Err(Error::from(error).with_log(&log.to_string_lossy()))
            }
        }
    }

    /// Loads the first image that the driver takes, or gives the last one's error. List cubins from
    /// the newest architecture down, and then PTX.
    ///
    /// # Safety
    ///
    /// As for [`load`](Self::load), of each image.
    #[inline]
    pub unsafe fn load_first(device: &Device, images: &[&[u8]]) -> Result<Self> {
        // SAFETY: the caller vouches for the images.
        let load = |image| unsafe { Self::load(device, image) };
        let none = Err(Error::invalid("there is no image to load"));
        images.iter().fold(none, |loaded, image| loaded.or_else(|_| load(image)))
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> &Device {
        &self.resource.device
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUmodule {
        self.raw
    }

    /// Runs the driver's search for a kernel or global, by its symbol or name expression.
    pub(crate) fn find<T>(
        &self,
        what: &str,
        name: &str,
        search: impl FnOnce(&CStr) -> Result<T, ctk_bindings::Error>,
    ) -> Result<T> {
        let expression = self.symbols.iter().find(|(expression, _)| expression == name);
        let symbol = c_string("the name", expression.map_or(name, |(_, symbol)| symbol))?;
        let _current = self.device().enter()?;
        search(&symbol).map_err(|error| match error == CUresult::CUDA_ERROR_NOT_FOUND {
            false => error.into(),
            true => Error::from(error).with_message(
                ErrorKind::NotFound,
                format!(
                    "the module has no {what} `{name}` for this GPU (a C++ name needs `extern \"C\"` \
                     or `Compiler::name_expression`)"
                ),
            ),
        })
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module({:p} on GPU {})", self.raw, self.device().ordinal())
    }
}
