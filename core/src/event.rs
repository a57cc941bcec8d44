//! A point in a stream's work.

use std::time::Duration;

use crate::sys::driver::checked::*;
use crate::sys::driver::{CUevent, CUevent_flags, CUevent_wait_flags, CUstream};
use crate::{Device, Error, Result};

/// The point that a stream's work had reached at [`Stream::record`](crate::Stream::record). It is
/// `Send` and `Sync`.
///
/// Buffers order their own work, so events are for timing, and for work that this crate cannot see.
#[derive(Debug)]
pub struct Event {
    device: Device,
    /// Recorded exactly once, so its meaning never changes.
    raw: CUevent,
}

impl Event {
    /// Waits until the work before the event is done.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.device.enter()?;
        // SAFETY: we own the event.
        Ok(unsafe { cuEventSynchronize(self.raw) }?)
    }

    /// Whether the work before the event is done.
    pub fn is_done(&self) -> Result<bool> {
        let _current = self.device.enter()?;
        // SAFETY: we own the event.
        Ok(unsafe { cuEventQuery(self.raw) }?)
    }

    /// Waits for both events, and gives the GPU's time between them: zero if `earlier` came later.
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        if self.device != earlier.device {
            return Err(Error::invalid("events of two devices have no common clock"));
        }
        earlier.synchronize()?;
        self.synchronize()?;
        let _current = self.device.enter()?;
        // SAFETY: both events are alive.
        let milliseconds = unsafe { cuEventElapsedTime(earlier.raw, self.raw) }?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUevent {
        self.raw
    }

    /// `stream` must be a live stream of the device.
    pub(crate) unsafe fn record(device: &Device, stream: CUstream, timed: bool) -> Result<Self> {
        let _current = device.enter()?;
        let flags = match timed {
            true => CUevent_flags::CU_EVENT_DEFAULT,
            false => CUevent_flags::CU_EVENT_DISABLE_TIMING,
        };
        // SAFETY: it takes no handle.
        let event = Self { device: device.clone(), raw: unsafe { cuEventCreate(flags) }? };
        // SAFETY: the event is new, and the caller vouches for the stream.
        unsafe { cuEventRecord(event.raw, stream) }?;
        Ok(event)
    }

    /// Makes later work on `stream` wait for the event. It must be a live stream of the current
    /// context.
    pub(crate) unsafe fn precede(&self, stream: CUstream) -> Result<()> {
        let flags = CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        // SAFETY: we own the event, and the caller vouches for the stream.
        Ok(unsafe { cuStreamWaitEvent(stream, self.raw, flags) }?)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if let Ok(_current) = self.device.enter() {
            // SAFETY: we own it, and the driver keeps what pending waits need.
            let _ = unsafe { cuEventDestroy(self.raw) };
        }
    }
}
