//! The steps around each piece of work that is queued on a stream.

use std::sync::Arc;

use super::capture::{Capture, CapturedCall};
use crate::context::Current;
use crate::error::refuse;
use crate::memory::{Kind, Resource, Use};
use crate::order::{Access, Pass, Queue, StreamKind, Uses, this_thread, wait_then_note};
use crate::sys::driver::CUstream;
use crate::sys::driver::checked::{cuStreamQuery, cuStreamSynchronize};
use crate::{Device, Error, Result, Stream};

/// The right to use a stream's handle for the length of one call, with its context current.
///
/// While it lives, the stream neither starts nor stops being captured.
pub(crate) struct Work<'a> {
    pub(crate) stream: &'a Stream,
    _current: Current,
    mode: Mode<'a>,
}

enum Mode<'a> {
    Live { _pass: Pass<'a> },
    Captured(CapturedCall),
}

impl Stream {
    /// Waits for all its work so far. A kernel's fault shows here at the latest.
    #[doc(alias("cuStreamSynchronize", "cudaStreamSynchronize"))]
    pub fn synchronize(&self) -> Result<()> {
        self.live_work("waiting for the stream")?.finish()
    }

    /// Whether all its work so far is done.
    #[doc(alias("cuStreamQuery", "cudaStreamQuery"))]
    #[inline]
    pub fn is_done(&self) -> Result<bool> {
        let work = self.live_work("asking whether the stream is done")?;
        let last = work.queue().last();
        // SAFETY: `work` gives us the handle.
        let is_done = unsafe { cuStreamQuery(work.raw()) }?;
        if is_done {
            work.queue().note_done(last);
        }
        Ok(is_done)
    }

    pub(crate) fn work(&self) -> Result<Work<'_>> {
        self.enter(self.device().enter()?)
    }

    /// For a call that only queues work, and neither allocates nor waits.
    #[inline]
    pub(crate) fn work_to_queue(&self) -> Result<Work<'_>> {
        self.enter(self.device().context().enter_to_queue()?)
    }

    /// For a call that no graph can hold. `what` names it in the error.
    pub(crate) fn live_work(&self, what: &str) -> Result<Work<'_>> {
        let work = self.work()?;
        work.refuse_in_capture(what)?;
        Ok(work)
    }

    #[inline]
    fn enter(&self, current: Current) -> Result<Work<'_>> {
        let queue = self.queue();
        queue.check_thread()?;
        let mode = match queue.gate.enter() {
            Some(pass) => Mode::Live { _pass: pass },
            None => Mode::Captured(Capture::enter(queue)?),
        };
        Ok(Work { stream: self, _current: current, mode })
    }
}

impl Work<'_> {
    #[inline]
    pub(crate) fn device(&self) -> &Device {
        self.stream.device()
    }

    #[inline]
    pub(crate) fn raw(&self) -> CUstream {
        self.stream.raw()
    }

    /// The stream's queue, or in a capture its stand-in.
    #[inline]
    pub(crate) fn queue(&self) -> &Arc<Queue> {
        match &self.mode {
            Mode::Live { .. } => self.stream.queue(),
            Mode::Captured(call) => &call.stand_in,
        }
    }

    #[inline]
    pub(crate) fn capture(&self) -> Option<&Arc<Capture>> {
        match &self.mode {
            Mode::Live { .. } => None,
            Mode::Captured(call) => Some(&call.capture),
        }
    }

    pub(crate) fn refuse_in_capture(&self, what: &str) -> Result<()> {
        match self.mode {
            Mode::Live { .. } => Ok(()),
            Mode::Captured(_) => refuse!("{what} cannot be part of a graph"),
        }
    }

    /// Lets a user's closure run. It may wait for any thread, so no capture may wait for it.
    #[inline]
    pub(super) fn open_scope(&self) -> Result<Option<Pass<'_>>> {
        let queue = self.stream.queue();
        match self.capture() {
            None => queue.gate.enter_scope().map(Some).ok_or_else(|| queue.capturing()),
            Some(capture) if capture.thread == this_thread() => Ok(None),
            Some(_) => refuse!(
                "in a capture, only the thread that began it can call `with_pointers`; use `ptr`"
            ),
        }
    }

    /// Makes the stream wait for all that conflicts with `uses`, calls `submit` to queue the work, and
    /// notes the uses. They are noted even if `submit` fails or panics, since it may have queued a part.
    #[inline]
    pub(crate) fn run<'a, T>(
        &self,
        uses: impl Iterator<Item = Use<'a>> + Clone,
        submit: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let device = self.device().clone();
        if uses.clone().any(|memory| memory.resource.device != device) {
            for memory in uses.clone() {
                self.check_device(memory.resource)?;
            }
        }
        self.run_anywhere(uses, submit)
    }

    /// The same, but it allows the memory of a peer.
    #[inline]
    pub(crate) fn run_anywhere<'a, T>(
        &self,
        uses: impl Iterator<Item = Use<'a>> + Clone,
        submit: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // As closures, these two would make each caller compile its own `wait_then_note`.
        #[inline]
        fn real(memory: Use<'_>) -> (&Uses, Access, bool) {
            (&memory.resource.uses, memory.access, memory.is_part)
        }
        fn stand_in<'a>((uses, memory): &'a (Arc<Uses>, Use)) -> (&'a Uses, Access, bool) {
            (uses, memory.access, memory.is_part)
        }
        let Some(capture) = self.capture() else {
            let _note = wait_then_note(self.queue(), uses.map(real))?;
            return submit();
        };
        // Nothing runs now. Each replay notes the real uses on its own stream.
        let mut stand_ins = Vec::new();
        for memory in uses {
            stand_ins.push((capture.note(memory), memory));
        }
        let _note = wait_then_note(self.queue(), stand_ins.iter().map(stand_in))?;
        submit()
    }

    /// Notes a use by work that the user will queue at some later time.
    #[inline]
    pub(crate) fn lend(&self, memory: Use) -> Result<()> {
        self.check_device(memory.resource)?;
        // The drop would have to end the loan at once, and from another thread that takes the default
        // stream, which the dropping thread's own capture can make unusable.
        if let (Kind::Borrowed(owner), StreamKind::PerThread { .. }) =
            (&memory.resource.kind, &self.queue().kind)
            && owner.id != self.queue().id
        {
            refuse!(
                "a borrowed buffer cannot give `ptr` or `ptr_mut` to a per-thread stream that it was \
                 not borrowed on; use `Stream::with_pointers`"
            );
        }
        let stand_in = self.capture().map(|capture| capture.note(memory));
        let uses = stand_in.as_deref().unwrap_or(&memory.resource.uses);
        uses.prepare(self.queue(), memory.access, memory.is_part)?;
        uses.lend(self.queue(), memory.access);
        Ok(())
    }

    /// Makes the stream wait for all uses of the resource, without becoming one.
    #[inline]
    pub(crate) fn follow(&self, resource: &Resource) -> Result<()> {
        self.check_device(resource)?;
        for last in &resource.uses.conflicts(Access::Write) {
            self.queue().follow(&last.queue, last.position)?;
        }
        Ok(())
    }

    /// Records an event, so that a later wait for the work so far includes no later work.
    pub(crate) fn mark(&self) {
        self.queue().mark(self.queue().last());
    }

    /// Waits for all the stream's work. It must not be in a capture.
    fn finish(&self) -> Result<()> {
        self.device().free_spares(self.queue());
        let last = self.queue().last();
        // SAFETY: `self` gives us the handle.
        unsafe { cuStreamSynchronize(self.raw()) }?;
        self.queue().note_done(last);
        self.device().free_retired_buffers();
        Ok(())
    }

    /// The same, for work on a borrowed slice. It fails only if the context is lost.
    pub(crate) fn finish_surely(&self) -> Result<()> {
        match self.finish() {
            Err(error) if error.is_temporary() => {
                self.queue().finish_surely(self.queue().advance())
            }
            finished => finished,
        }
    }

    fn check_device(&self, resource: &Resource) -> Result<()> {
        match resource.home() {
            Some(home) if home != self.device() => Err(Error::invalid(format!(
                "a buffer or module of GPU {} was used on a stream of GPU {}; copy or load it there first",
                home.ordinal(),
                self.device().ordinal()
            ))),
            _ => Ok(()),
        }
    }
}
