//! The state of a graph capture: which streams it has taken over, and what its work uses.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Mutex};

use crate::error::refuse;
use crate::memory::{Resource, Use};
use crate::order::{Access, Gate, Queue, StreamKind, Uses, this_thread};
use crate::{Error, ErrorKind, Result, Stream, lock};

/// The captures that are under way. A call looks here only after its stream's gate has refused it.
static ACTIVE: Mutex<Vec<Arc<Capture>>> = Mutex::new(Vec::new());

/// One capture.
///
/// Invariant: while a stream is a member, its queue is paused and its gate is closed, so nothing but
/// the capture reaches the handle. Captured work is ordered by stand-ins for the queues and the
/// uses, so the real ones never refer to work that has not run.
#[derive(Default)]
pub(crate) struct Capture {
    /// Captured calls pass this gate, and the end of the capture closes it.
    gate: Gate,
    /// The thread that began the capture, and will end it.
    pub(super) thread: u64,
    members: Mutex<Vec<Member>>,
    memory: Mutex<Memory>,
}

struct Member {
    stream: Stream,
    stand_in: Arc<Queue>,
    /// The one thread whose calls are captured, or `None` for a stream that the capture made.
    thread: Option<u64>,
}

#[derive(Default)]
struct Memory {
    used: Vec<CapturedUse>,
    /// The index in `used`, by the resource's address.
    indices: HashMap<usize, usize>,
    /// The indices and sizes of what the capture allocated.
    allocated: Vec<(usize, usize)>,
}

/// A resource that a graph keeps, with the strongest access to it.
pub(crate) struct CapturedUse {
    resource: Arc<Resource>,
    access: Access,
    is_part: bool,
    stand_in: Arc<Uses>,
}

/// A call that is being kept. The capture cannot end before it does.
pub(super) struct CapturedCall {
    pub(super) capture: Arc<Capture>,
    pub(super) stand_in: Arc<Queue>,
}

impl Capture {
    #[inline]
    pub(crate) fn start() -> Arc<Self> {
        let capture = Arc::new(Self { thread: this_thread(), ..Self::default() });
        lock(&ACTIVE).push(capture.clone());
        capture
    }

    /// Lets a call in if this thread is capturing the stream.
    #[cold]
    pub(super) fn enter(queue: &Queue) -> Result<CapturedCall> {
        for capture in lock(&ACTIVE).iter() {
            let members = lock(&capture.members);
            if let Some(member) = members.iter().find(|member| member.stream.queue().id == queue.id)
                && member.thread.is_none_or(|thread| thread == this_thread())
                && let Some(pass) = capture.gate.enter()
            {
                mem::forget(pass);
                return Ok(CapturedCall {
                    capture: capture.clone(),
                    stand_in: member.stand_in.clone(),
                });
            }
        }
        Err(queue.capturing())
    }

    /// Keeps the capture from ending, or returns `None` if it already has.
    #[inline]
    pub(super) fn hold(&self) -> Option<impl Sized> {
        self.gate.enter()
    }

    /// Fails on a thread that may not work on the capture's first stream.
    #[inline]
    pub(super) fn check_thread(&self) -> Result<()> {
        match lock(&self.members).first().and_then(|first| first.thread) {
            Some(thread) if thread != this_thread() => Err(Error::new(
                ErrorKind::Capturing,
                "the event is part of another thread's capture",
            )),
            _ => Ok(()),
        }
    }

    /// Takes the stream over, and calls `begin` to make the driver capture it.
    pub(crate) fn add(
        &self,
        stream: &Stream,
        thread: Option<u64>,
        begin: impl FnOnce(&Queue) -> Result<()>,
    ) -> Result<()> {
        let queue = stream.queue();
        if let StreamKind::Default | StreamKind::Borrowed = queue.kind {
            refuse!(
                "the default stream and borrowed streams cannot be captured, since others queue work \
                 on them; use `Device::stream`"
            );
        }
        // Its handle means another stream on each thread that would record the capture's events.
        let is_shared = lock(&self.members).first().is_some_and(|first| first.thread.is_none());
        if is_shared && matches!(queue.kind, StreamKind::PerThread { .. }) {
            refuse!(
                "a per-thread stream cannot join a `Device::capture`, which any thread may use; \
                 use `Stream::capture`, or a stream from `Device::stream`"
            );
        }
        queue.check_thread()?;
        take_over(queue)?;
        // SAFETY: the member keeps the stream alive, and only a captured call uses the stand-in.
        let stand_in = unsafe { Queue::new(queue.context, queue.raw, StreamKind::Captured) };
        begin(&stand_in).inspect_err(|_| release(queue))?;
        lock(&self.members).push(Member { stream: stream.clone(), stand_in, thread });
        Ok(())
    }

    /// Lets no more calls in, and makes the first stream wait for all that joined it.
    #[inline]
    pub(crate) fn close(&self) -> Result<()> {
        self.gate.close();
        let members = lock(&self.members);
        members.iter().skip(1).try_for_each(|Member { stand_in, .. }| {
            members[0].stand_in.follow(stand_in, stand_in.advance()).map(drop)
        })
    }

    /// Gives the streams back once the driver has stopped capturing them, and returns what was used.
    #[inline]
    pub(crate) fn finish(self: &Arc<Self>) -> Vec<CapturedUse> {
        lock(&ACTIVE).retain(|other| !Arc::ptr_eq(other, self));
        let members = mem::take(&mut *lock(&self.members));
        members.iter().for_each(|member| release(member.stream.queue()));
        mem::take(&mut *lock(&self.memory)).used
    }

    /// Keeps the resource for the graph, and gives the stand-in for its uses.
    pub(super) fn note(&self, memory: Use) -> Arc<Uses> {
        let all = &mut *lock(&self.memory);
        let index = all.keep(memory);
        all.used[index].stand_in.clone()
    }

    pub(crate) fn keep_for_reuse(&self, resource: &Arc<Resource>, bytes: usize) {
        let all = &mut *lock(&self.memory);
        let index = all.keep(Use { resource, access: Access::Write, is_part: false });
        all.allocated.push((index, bytes));
    }

    /// The smallest allocation that fits without wasting half of it, whose buffer was dropped, and that
    /// still holds the zeros from `zeroing`.
    pub(crate) fn reuse(&self, bytes: usize, zeroing: &Queue) -> Option<Arc<Resource>> {
        let memory = lock(&self.memory);
        let (mut best, mut best_size) = (None, usize::MAX);
        for &(index, size) in &memory.allocated {
            if size / bytes == 1 && size < best_size {
                let resource = &memory.used[index].resource;
                if Arc::strong_count(resource) == 1 && resource.uses.is_only_on(zeroing) {
                    (best, best_size) = (Some(resource), size);
                }
            }
        }
        best.cloned()
    }
}

impl Memory {
    /// Adds the use to those of its resource, and gives the resource's index in `used`.
    fn keep(&mut self, Use { resource, access, is_part }: Use) -> usize {
        let index = *self.indices.entry(Arc::as_ptr(resource).addr()).or_insert(self.used.len());
        match self.used.get_mut(index) {
            Some(kept) => {
                (kept.access, kept.is_part) = (access.max(kept.access), is_part | kept.is_part)
            }
            None => {
                let (resource, stand_in) = (resource.clone(), Arc::default());
                self.used.push(CapturedUse { resource, access, is_part, stand_in });
            }
        }
        index
    }
}

/// Closes the stream's gate, and pauses its queue.
#[inline]
fn take_over(queue: &Queue) -> Result<()> {
    // Several threads may capture their own streams, and each then takes the default stream over.
    if !queue.gate.try_close(!matches!(queue.kind, StreamKind::Default)) {
        return Err(match Capture::enter(queue) {
            Ok(_) => Error::invalid("the stream is already being captured"),
            Err(_) => Error::new(
                ErrorKind::Capturing,
                "another thread is capturing the stream, or a `with_pointers` closure is running on it \
                 (or, for a per-thread stream, on the default stream); try again afterwards",
            ),
        });
    }
    queue.pause().inspect_err(|_| queue.gate.open())?;
    // The driver crashes if the default stream is used while a blocking stream's capture begins or ends.
    if let StreamKind::PerThread { default, .. } = &queue.kind {
        take_over(default).inspect_err(|_| {
            queue.resume();
            queue.gate.open();
        })?;
    }
    Ok(())
}

#[inline]
fn release(queue: &Queue) {
    if let StreamKind::PerThread { default, .. } = &queue.kind {
        release(default);
    }
    queue.resume();
    queue.gate.open();
}

impl CapturedUse {
    #[inline]
    pub(crate) fn as_use(&self) -> Use<'_> {
        Use { resource: &self.resource, access: self.access, is_part: self.is_part }
    }
}

impl Drop for CapturedCall {
    fn drop(&mut self) {
        self.capture.gate.leave();
    }
}
