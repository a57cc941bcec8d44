//! Begins and ends the driver's capture of a stream.

use std::sync::Arc;

use crate::stream::{Recorded, Recording};
use crate::sys::driver::checked::*;
use crate::sys::driver::{CUgraph, CUstreamCaptureMode};
use crate::{Device, Error, Result, Stream};

/// What a capture recorded, before it is instantiated.
pub(super) struct Template {
    pub(super) device: Device,
    pub(super) raw: CUgraph,
    pub(super) memory: Vec<Recorded>,
}

/// A capture that is under way. Dropping it ends the capture and discards the work.
struct Capture<'a> {
    stream: &'a Stream,
    /// `None` once the capture has ended.
    recording: Option<Arc<Recording>>,
}

/// Records what `record` queues on the stream from `thread`, or with `None` from any thread.
pub(super) fn capture<T, E: From<Error>>(
    stream: &Stream,
    thread: Option<u64>,
    record: impl FnOnce() -> Result<T, E>,
) -> Result<(Template, T), E> {
    let mut capture = Capture::begin(stream, thread)?;
    let output = record()?;
    Ok((capture.end()?, output))
}

impl<'a> Capture<'a> {
    fn begin(stream: &'a Stream, thread: Option<u64>) -> Result<Self> {
        let device = stream.device();
        let _current = device.enter()?;
        device.0.synchronizing.close();
        let recording = Recording::start();
        // The stricter modes forbid allocating and freeing meanwhile, which a drop cannot avoid.
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the recording has taken the stream over, so no other call uses its handle.
        let begin = |_: &_| Ok(unsafe { cuStreamBeginCapture(stream.raw(), mode) }?);
        if let Err(error) = recording.add(stream, thread, begin) {
            recording.finish();
            device.0.synchronizing.open();
            return Err(error);
        }
        Ok(Self { stream, recording: Some(recording) })
    }

    fn end(&mut self) -> Result<Template> {
        let device = self.stream.device().clone();
        let current = device.enter()?;
        let recording =
            self.recording.take().ok_or_else(|| Error::invalid("no capture is under way"))?;
        let joined = recording.close();
        // SAFETY: no recorded call is left, and the stream is still ours. Even if this fails, the driver
        // stops capturing every stream that took part.
        let ended = unsafe { cuStreamEndCapture(self.stream.raw()) }.map_err(Error::from);
        device.0.synchronizing.open();
        drop(current);
        let memory = recording.finish();
        let template = Template { device, raw: ended?, memory };
        joined.and(Ok(template))
    }
}

impl Drop for Capture<'_> {
    fn drop(&mut self) {
        if self.recording.is_some() {
            let _ = self.end();
        }
    }
}

impl Drop for Template {
    fn drop(&mut self) {
        if let Ok(_current) = self.device.enter() {
            // SAFETY: the graph is ours, and its instances do not need it.
            let _ = unsafe { cuGraphDestroy(self.raw) };
        }
    }
}
