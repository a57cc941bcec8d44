//! Named ranges for NVIDIA's profilers.

/// A named span of time that Nsight Systems and Nsight Compute show. It ends when it is dropped, on
/// any thread.
///
/// It does nothing where NVTX's library is not installed (`pip install nvidia-nvtx`), or on Windows,
/// which has none.
///
/// ```
/// let _range = ctk_core::NvtxRange::new("load the weights");
/// ```
#[derive(Debug)]
#[must_use = "the range ends when this is dropped"]
#[doc(alias = "nvtxRangePush", alias = "nvtxRangeStart")]
pub struct NvtxRange {
    #[cfg(not(windows))]
    id: Option<crate::sys::nvtx::nvtxRangeId_t>,
}

impl NvtxRange {
    /// Starts a range. A NUL in the name is shown as a space.
    pub fn new(#[cfg_attr(windows, allow(unused))] name: &str) -> Self {
        Self {
            #[cfg(not(windows))]
            id: {
                let name = name.replace('\0', " ") + "\0";
                // SAFETY: the name ends with a NUL, and the profiler copies it.
                unsafe { crate::sys::nvtx::nvtxRangeStartA(name.as_ptr().cast()) }.ok()
            },
        }
    }
}

impl Drop for NvtxRange {
    fn drop(&mut self) {
        #[cfg(not(windows))]
        if let Some(id) = self.id {
            // SAFETY: the range was started, and has not been ended.
            let _ = unsafe { crate::sys::nvtx::nvtxRangeEnd(id) };
        }
    }
}
