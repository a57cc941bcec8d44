//! Makes a device's context current for the length of a call.

use std::marker::PhantomData;

use crate::sys::driver::checked::*;
use crate::sys::driver::{CUcontext, CUstreamCaptureMode};
use crate::{Result, log};

/// A primary context that has been retained, and is never released.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Context(pub(crate) CUcontext);

/// While it lives, a context is current on this thread. Its drop restores what the thread had.
pub(crate) struct Current {
    is_pushed: bool,
    earlier_mode: Option<CUstreamCaptureMode>,
    on_this_thread: PhantomData<*const ()>,
}

impl Context {
    /// Makes the context current, and relaxes the thread's capture mode.
    ///
    /// While another library captures in the global mode, as PyTorch does, a thread in any other
    /// mode cannot allocate, free, query or wait. The attempt would also invalidate that capture.
    #[inline]
    pub(crate) fn enter(self) -> Result<Current> {
        let mut current = self.enter_to_queue()?;
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: it changes a setting of this thread, which the drop of `current` puts back.
        unsafe { cuThreadExchangeStreamCaptureMode(&mut mode) }?;
        current.earlier_mode = Some(mode);
        Ok(current)
    }

    /// Makes the context current for a call that only queues work, which every capture mode allows.
    #[inline]
    pub(crate) fn enter_to_queue(self) -> Result<Current> {
        // What was logged before is about other calls.
        log::clear();
        let is_pushed = cuCtxGetCurrent()? != self.0;
        if is_pushed {
            // SAFETY: the context is never released.
            unsafe { cuCtxPushCurrent(self.0) }?;
        }
        Ok(Current { is_pushed, earlier_mode: None, on_this_thread: PhantomData })
    }
}

impl Drop for Current {
    #[inline]
    fn drop(&mut self) {
        if let Some(mode) = &mut self.earlier_mode {
            // SAFETY: it restores the mode that this thread had.
            let _ = unsafe { cuThreadExchangeStreamCaptureMode(mode) };
        }
        if self.is_pushed {
            // SAFETY: it undoes our own push, on the same thread.
            let _ = unsafe { cuCtxPopCurrent() };
        }
    }
}
