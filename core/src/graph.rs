//! Work that is recorded once and replayed in one call.

use std::fmt;
use std::sync::Mutex;

use crate::sys::driver::checked::*;
use crate::sys::driver::{CUgraphExec, CUgraphInstantiate_flags, CUstreamCaptureMode};
use crate::work::{Captured, Work};
use crate::{Device, Error, Result, Stream, lock};

/// Launches and copies that [`Device::capture`] recorded. It is `Send` and `Sync`.
///
/// It keeps its buffers and modules alive, and each replay counts as using them. It may be dropped
/// while it runs.
pub struct Graph {
    device: Device,
    raw: CUgraphExec,
    captured: Captured,
}

impl Device {
    /// Records what `record` queues on the stream that it is given, and runs none of it.
    ///
    /// A buffer that is made there exists at once, holds zeros, and is filled by each replay. Events,
    /// waiting, replays and copies with slices are errors on that stream; copy with
    /// [`Pinned`](crate::Pinned) memory. Other streams go on as usual, also if `record` fails or panics.
    ///
    /// ```no_run
    /// # fn main() -> ctk_core::Result<()> {
    /// # let gpu = ctk_core::Device::new(0)?;
    /// let stream = gpu.stream()?;
    /// let (x, mut y) = (stream.upload(&[1, 2, 3])?, gpu.pinned(3)?);
    /// let mut graph = gpu.capture(|stream| stream.copy(&x, &mut y))?;
    /// // SAFETY: it launches no kernel, and nothing else is using `x` or `y`.
    /// unsafe { graph.launch(&stream) }?;
    /// assert_eq!(y.as_slice()?, [1, 2, 3]);
    /// # Ok(()) }
    /// ```
    pub fn capture(&self, record: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        let capture = Capture::begin(self)?;
        record(&capture.stream)?;
        capture.end()
    }
}

/// A stream of its own, so that no buffer remembers one that is capturing.
struct Capture {
    stream: Stream,
    is_ended: bool,
}

impl Capture {
    fn begin(device: &Device) -> Result<Self> {
        let mut stream = device.stream()?;
        stream.captured = Some(Mutex::default());
        let _current = device.enter()?;
        // The stricter modes forbid allocating and freeing meanwhile, which a drop cannot avoid.
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream is new and ours.
        unsafe { cuStreamBeginCapture(stream.raw(), mode) }?;
        Ok(Self { stream, is_ended: false })
    }

    fn end(mut self) -> Result<Graph> {
        let device = self.stream.device().clone();
        let _current = device.enter()?;
        self.is_ended = true;
        // SAFETY: the stream is ours, and so is the graph, which its instance does not need.
        let raw = unsafe {
            let graph = cuStreamEndCapture(self.stream.raw())?;
            let raw = cuGraphInstantiate(graph, CUgraphInstantiate_flags(0)).map_err(Error::from);
            let _ = cuGraphDestroy(graph);
            raw?
        };
        let captured = self.stream.captured.as_ref().map(|it| std::mem::take(&mut *lock(it)));
        Ok(Graph { device, raw, captured: captured.unwrap_or_default() })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if !self.is_ended
            && let Ok(_current) = self.stream.device().enter()
        {
            // SAFETY: the stream is ours, and so is the unfinished graph.
            let _ =
                unsafe { cuStreamEndCapture(self.stream.raw()).and_then(|it| cuGraphDestroy(it)) };
        }
    }
}

impl Graph {
    /// Queues all the recorded work on `stream`, with the arguments that it was recorded with.
    ///
    /// # Safety
    ///
    /// What each recorded launch required must hold now, for the present contents of its memory. And
    /// the call must be one in which you could borrow the graph's memory as the recording did: no
    /// other thread is using what it writes or writing what it reads, and no slice of its
    /// [`Pinned`](crate::Pinned) memory is still borrowed.
    pub unsafe fn launch(&mut self, stream: &Stream) -> Result<()> {
        stream.refuse_in_capture("a replay")?;
        if *stream.device() != self.device {
            let (home, here) = (self.device.ordinal(), stream.device().ordinal());
            return Err(Error::invalid(format!("a graph of GPU {home} cannot run on GPU {here}")));
        }
        let mut work = Work::on(stream)?;
        for (resource, access) in self.captured.values() {
            work.uses_anywhere(resource, *access)?;
        }
        // SAFETY: the graph keeps all that it refers to, and the uses are noted. The caller vouches
        // for the kernels.
        unsafe { cuGraphLaunch(self.raw, stream.raw()) }?;
        work.queued();
        Ok(())
    }

    /// The driver's handle. This tracks nothing.
    pub fn raw(&self) -> CUgraphExec {
        self.raw
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if let Ok(_current) = self.device.enter() {
            // SAFETY: we own it, and the driver lets a replay finish.
            let _ = unsafe { cuGraphExecDestroy(self.raw) };
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({:p} on GPU {})", self.raw, self.device.ordinal())
    }
}
