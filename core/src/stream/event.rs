//! A point in a stream's work.

use std::fmt;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::capture::Capture;
use crate::error::refuse;
use crate::order::{Point, RawEvent, this_thread};
use crate::sys::driver::{CUevent, CUevent_flags};
use crate::{Error, Result, Stream};

/// The point that a stream's work had reached at [`Stream::record`]. It is `Send` and `Sync`, and a
/// clone is the same event.
///
/// Buffers order their own work, so events are for timing, for [awaiting](crate::EventFuture), for
/// forking a capture, and for work that this crate cannot see.
///
/// ```no_run
/// # let stream = ctk_core::Device::new(0)?.stream()?;
/// let start = stream.record()?;
/// let x = stream.zeros::<u8>(1 << 30)?;
/// println!("{:?}", stream.record()?.duration_since(&start)?);
/// # Ok::<(), ctk_core::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias("cudaEvent_t", "cuEventDestroy", "cudaEventDestroy"))]
pub struct Event {
    raw: Arc<RawEvent>,
    point: Point,
    is_timed: bool,
    /// The capture in which it was recorded. Such an event only orders the graph, and never happens.
    capture: Option<Weak<Capture>>,
}

/// How [`Stream::record_with`] makes an event. It is `Send` and `Sync`.
///
/// ```no_run
/// # use ctk_core::*;
/// # let stream = Device::new(0)?.stream()?;
/// let done = stream.record_with(EventOptions::new().without_timing().blocking())?;
/// done.synchronize()?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct EventOptions(CUevent_flags);

impl EventOptions {
    /// The options of [`Stream::record`]: the event is timed, and a thread that waits for it may spin.
    pub const fn new() -> Self {
        Self(CUevent_flags::CU_EVENT_DEFAULT)
    }

    /// Takes no time stamp, which makes recording and waiting cheaper.
    pub const fn without_timing(self) -> Self {
        self.with(CUevent_flags::CU_EVENT_DISABLE_TIMING)
    }

    /// Lets a thread sleep in [`Event::synchronize`], which frees its core but wakes it later.
    pub const fn blocking(self) -> Self {
        self.with(CUevent_flags::CU_EVENT_BLOCKING_SYNC)
    }

    /// Lets `cuIpcGetEventHandle` share the event with another process. Such an event has no timing.
    pub const fn interprocess(self) -> Self {
        self.without_timing().with(CUevent_flags::CU_EVENT_INTERPROCESS)
    }

    const fn with(self, flag: CUevent_flags) -> Self {
        Self(CUevent_flags(self.0.0 | flag.0))
    }
}

impl Stream {
    /// Marks the end of its work so far, with the time at which the GPU gets there.
    ///
    /// A stream that later needs a buffer from before the event waits only up to the event.
    #[doc(alias("cuEventRecord", "cudaEventRecord"))]
    pub fn record(&self) -> Result<Event> {
        self.record_with(EventOptions::new())
    }

    /// The same, with other options.
    #[doc(alias("cuEventCreate", "cudaEventCreate", "cudaEventCreateWithFlags"))]
    pub fn record_with(&self, options: EventOptions) -> Result<Event> {
        let work = self.work_to_queue()?;
        let (raw, position) = work.queue().record(options.0)?;
        Ok(Event {
            raw,
            point: Point { queue: work.queue().clone(), position },
            is_timed: options != options.without_timing(),
            capture: work.capture().map(Arc::downgrade),
        })
    }

    /// Makes its later work wait for an event of any stream or device. The host does not wait.
    ///
    /// If the event was recorded in a [capture](Self::capture) that is under way, this stream joins that
    /// capture until it ends.
    #[doc(alias("cuStreamWaitEvent", "cudaStreamWaitEvent"))]
    #[inline]
    pub fn wait(&self, event: &Event) -> Result<()> {
        let Point { queue: other, position } = &event.point;
        let work = self.work_to_queue()?;
        let Some(capture) = &event.capture else {
            work.refuse_in_capture("an event from outside the capture")?;
            return work.queue().wait(other, *position, &event.raw);
        };
        let ended = || Error::invalid("the event was recorded in a capture that has ended");
        let capture = capture.upgrade().ok_or_else(ended)?;
        let _under_way = capture.hold().ok_or_else(ended)?;
        match work.capture() {
            Some(own) if Arc::ptr_eq(own, &capture) => {
                work.queue().wait(other, *position, &event.raw)
            }
            Some(_) => refuse!("the event was recorded in another capture"),
            None if other.context != self.queue().context => {
                refuse!("a stream of another device cannot join a capture")
            }
            None => {
                capture.check_thread()?;
                drop(work);
                capture.add(self, Some(this_thread()), |own| own.wait(other, *position, &event.raw))
            }
        }
    }
}

impl Event {
    /// Waits until the work before the event is done.
    #[doc(alias("cuEventSynchronize", "cudaEventSynchronize"))]
    pub fn synchronize(&self) -> Result<()> {
        self.real()?.synchronize()?;
        self.note_done();
        Ok(())
    }

    /// Whether the work before the event is done.
    #[doc(alias("cuEventQuery", "cudaEventQuery"))]
    pub fn is_done(&self) -> Result<bool> {
        let is_done = self.real()?.is_done()?;
        if is_done {
            self.note_done();
        }
        Ok(is_done)
    }

    /// Waits for both events, and gives the GPU's time between them: zero if `earlier` came later.
    #[doc(alias("cuEventElapsedTime", "cudaEventElapsedTime"))]
    #[inline]
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        if self.point.queue.context != earlier.point.queue.context {
            refuse!("events of two devices have no common clock");
        }
        if !(self.is_timed && earlier.is_timed) {
            refuse!("an event was recorded without timing; use `Stream::record`");
        }
        earlier.synchronize()?;
        self.synchronize()?;
        let milliseconds = self.raw.milliseconds_since(&earlier.raw)?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }

    /// The driver's handle.
    pub fn raw(&self) -> CUevent {
        self.raw.expose()
    }

    /// Asking the driver about a captured event would invalidate its capture.
    fn real(&self) -> Result<&RawEvent> {
        match self.capture {
            Some(_) => {
                refuse!("the host cannot wait for an event that is part of a graph")
            }
            None => Ok(&self.raw),
        }
    }

    fn note_done(&self) {
        if !self.raw.is_exposed() {
            self.point.queue.note_done(self.point.position);
        }
    }
}

impl fmt::Debug for Event {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event(at {} of stream {:p})", self.point.position, self.point.queue.raw)
    }
}
