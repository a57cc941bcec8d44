//! An instantiated graph: making, updating and launching it.

use std::{fmt, mem};

use super::template::{Structure, Template, capture};
use crate::error::refuse;
use crate::order::this_thread;
use crate::stream::CapturedUse;
use crate::sys::driver::checked::*;
use crate::sys::driver::{CUgraphExec, CUgraphInstantiate_flags};
use crate::{Device, Error, Result, Stream};

/// The launches and copies of a [`Stream::capture`] or [`Device::capture`]. It is `Send` and `Sync`.
///
/// It keeps its buffers and modules alive, and each replay counts as using them. It may be dropped
/// while it runs.
///
/// ```no_run
/// # let stream = ctk_core::Device::new(0)?.stream()?;
/// let x = stream.upload(&[1, 2, 3])?;
/// let (mut graph, copy) = stream.capture(|| stream.upload(&x))?;
/// // SAFETY: it launches no kernel, and nothing else is using `x` or `copy`.
/// unsafe { graph.launch(&stream) }?;
/// assert_eq!(stream.download(&copy)?, [1, 2, 3]);
/// # Ok::<(), ctk_core::Error>(())
/// ```
#[doc(alias("cudaGraphExec_t", "cuGraphExecDestroy", "cudaGraphExecDestroy"))]
pub struct Graph {
    device: Device,
    raw: CUgraphExec,
    memory: Vec<CapturedUse>,
    /// `None` if it is unknown, so that no update is made in place.
    structure: Option<Structure>,
}

impl Stream {
    /// Captures what `work` queues on this stream, runs none of it, and also returns `work`'s output.
    ///
    /// - Another stream joins the capture by [waiting](Self::wait) for an event that was recorded in it,
    ///   and is captured until the capture ends. The graph ends when all its streams' work has. A stream
    ///   that has not joined runs its work at once, as usual.
    /// - A buffer that is made in the capture exists at once, holds zeros, and is filled by each replay.
    ///   Once it is dropped, later buffers of the capture use its memory again.
    /// - Waiting on the host, replays and copies with slices are errors. Copy with
    ///   [`Pinned`](crate::Pinned) memory instead.
    /// - Other threads' calls on the captured streams fail with
    ///   [`ErrorKind::Capturing`](crate::ErrorKind::Capturing). The capture first waits for those that have
    ///   already begun, except that it fails in the same way during a [`with_pointers`](Self::with_pointers).
    ///
    /// If `work` fails or panics, the capture ends and the streams go on as usual. The default stream
    /// and borrowed streams refuse to be captured.
    #[doc(alias("cuStreamBeginCapture", "cudaStreamBeginCapture", "cuStreamEndCapture"))]
    #[doc(alias("cudaStreamEndCapture", "cuGraphInstantiate", "cudaGraphInstantiate"))]
    pub fn capture<T, E: From<Error>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<(Graph, T), E> {
        let (mut template, output) = capture(self, Some(this_thread()), work)?;
        Ok((Graph::new(&mut template)?, output))
    }
}

impl Device {
    /// Like [`Stream::capture`], but on a new stream that `work` is given, and which any thread may use.
    /// What `work` queues on the program's other streams runs at once. A per-thread stream cannot join.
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
    pub fn capture(&self, work: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        let stream = self.stream()?;
        Graph::new(&mut capture(&stream, None, || work(&stream))?.0)
    }
}

impl Graph {
    #[inline]
    fn new(template: &mut Template) -> Result<Self> {
        let _current = template.device.enter()?;
        // SAFETY: the template owns the graph.
        let raw = unsafe { cuGraphInstantiate(template.raw, CUgraphInstantiate_flags(0)) }?;
        let (device, structure) = (template.device.clone(), template.structure().ok());
        Ok(Self { device, raw, memory: mem::take(&mut template.memory), structure })
    }

    /// Captures `stream` as [`Stream::capture`] does, and makes that the graph's work.
    ///
    /// From driver 12.3, the graph is updated in place if only arguments, addresses, grids or blocks
    /// differ, which is quicker than making one. It is instantiated again if the kernels, their order or
    /// their cluster sizes differ, and if the driver refuses the change, as it does for a moved
    /// [`copy_2d`](Stream::copy_2d) whose rows have gaps.
    /// Replays that are already queued are not affected, and if `work` fails, the graph stays as it was.
    #[doc(alias("cuGraphExecUpdate", "cudaGraphExecUpdate"))]
    pub fn update<T, E: From<Error>>(
        &mut self,
        stream: &Stream,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.check_device(stream)?;
        let (mut template, output) = capture(stream, Some(this_thread()), work)?;
        let current = self.device.enter()?;
        let is_alike = self.structure.is_some() && self.structure == template.structure().ok();
        // SAFETY: we own both graphs, and keep the memory of each that the instance may refer to.
        let update =
            || unsafe { cuGraphExecUpdate(self.raw, template.raw, &mut Default::default()) };
        let is_updated = is_alike && update().is_ok();
        drop(current);
        if is_updated {
            mem::swap(&mut self.memory, &mut template.memory);
        } else {
            // If this fails too, the failed update may have changed a part.
            *self = Self::new(&mut template)
                .inspect_err(|_| self.memory.append(&mut template.memory))?;
        }
        Ok(output)
    }

    /// Queues all the captured work on `stream`, with the arguments that it was captured with.
    ///
    /// # Safety
    ///
    /// What each captured launch required must hold now, for the present contents of its memory. And
    /// the call must be one in which you could borrow the graph's memory as the capture did: no
    /// other thread is using what it writes or writing what it reads, and no slice of its
    /// [`Pinned`](crate::Pinned) memory is still borrowed.
    #[doc(alias("cuGraphLaunch", "cudaGraphLaunch"))]
    #[inline]
    pub unsafe fn launch(&mut self, stream: &Stream) -> Result<()> {
        let work = stream.live_work("a replay")?;
        self.check_device(stream)?;
        // SAFETY: the graph keeps all that it refers to, and `run_anywhere` orders the work. The caller
        // vouches for the kernels.
        let launch = || Ok(unsafe { cuGraphLaunch(self.raw, work.raw()) }?);
        work.run_anywhere(self.memory.iter().map(CapturedUse::as_use), launch)
    }

    /// The driver's handle. This tracks nothing, and [`update`](Self::update) may replace it.
    pub fn raw(&self) -> CUgraphExec {
        self.raw
    }

    #[inline]
    fn check_device(&self, stream: &Stream) -> Result<()> {
        let (home, here) = (self.device.ordinal(), stream.device().ordinal());
        if home != here {
            refuse!("a graph of GPU {home} cannot run on GPU {here}");
        }
        Ok(())
    }
}

impl Drop for Graph {
    #[inline]
    fn drop(&mut self) {
        if let Ok(_current) = self.device.enter() {
            // SAFETY: we own it, and the driver lets a replay finish.
            let _ = unsafe { cuGraphExecDestroy(self.raw) };
        }
    }
}

impl fmt::Debug for Graph {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({:p} on GPU {})", self.raw, self.device.ordinal())
    }
}
