//! What NVRTC is given, and what it makes.

use std::fmt;

use crate::{Device, Module, Result};

/// All that one run of NVRTC is given.
#[derive(Clone)]
pub(super) struct Job<'a> {
    pub(super) name: &'a str,
    pub(super) source: &'a str,
    /// The user's headers, of which there are `own_headers`, and then the stubs.
    pub(super) headers: Vec<(&'a str, &'a str)>,
    pub(super) own_headers: usize,
    pub(super) options: Vec<String>,
    pub(super) expressions: &'a [String],
}

/// What a [`Compiler`](crate::Compiler) made. It is `Send` and `Sync`.
#[derive(Clone)]
pub struct Image {
    /// Straight from NVRTC, or from a cache entry that is whole.
    pub(super) code: Vec<u8>,
    pub(super) symbols: Vec<(String, String)>,
    pub(super) log: String,
}

impl Image {
    /// Loads it on a device like the one that it was compiled for.
    pub fn load(&self, device: &Device) -> Result<Module> {
        // SAFETY: NVRTC wrote the image.
        let mut module = unsafe { Module::load(device, &self.code) }?;
        module.symbols = self.symbols.clone().into();
        Ok(module)
    }

    /// The cubin. For a GPU that is newer than NVRTC, it is PTX.
    pub fn bytes(&self) -> &[u8] {
        &self.code
    }

    /// The compiler's warnings.
    pub fn log(&self) -> &str {
        &self.log
    }
}

impl fmt::Debug for Image {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} bytes)", self.code.len())
    }
}
