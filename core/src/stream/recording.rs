//! The state of a graph capture: which streams it has taken over, and what its work uses.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex};

use crate::memory::{Resource, Use};
use crate::order::{Access, Gate, Queue, StreamKind, Uses, this_thread};
use crate::{Error, ErrorKind, Result, Stream, lock};

/// The captures that are under way. A call looks here only after its stream's gate has refused it.
static ACTIVE: Mutex<Vec<Arc<Recording>>> = Mutex::new(Vec::new());

thread_local! {
    /// How many closures of `with_pointers` this thread is inside.
    pub(super) static OPEN_SCOPES: Cell<usize> = const { Cell::new(0) };
}

/// One capture.
///
/// Invariant: while a stream is a member, its queue is paused and its gate is closed, so nothing but
/// the recording reaches the handle. Recorded work is ordered by stand-ins for the queues and the
/// uses, so the real ones never refer to work that has not run.
#[derive(Default)]
pub(crate) struct Recording {
    /// Recorded calls pass this gate, and the end of the capture closes it.
    gate: Gate,
    members: Mutex<Vec<Member>>,
    memory: Mutex<Memory>,
}

struct Member {
    stream: Stream,
    stand_in: Arc<Queue>,
    /// The one thread whose calls are recorded, or `None` for a stream that the capture made.
    thread: Option<u64>,
}

#[derive(Default)]
struct Memory {
    /// By the resource's address.
    used: BTreeMap<usize, Recorded>,
    /// The keys and sizes of what the capture allocated.
    allocated: Vec<(usize, usize)>,
}

/// A resource that a graph keeps, with the strongest access to it.
pub(crate) struct Recorded {
    resource: Arc<Resource>,
    access: Access,
    is_part: bool,
    stand_in: Arc<Uses>,
}

/// A call that is being recorded. The capture cannot end before it does.
pub(super) struct RecordedCall {
    pub(super) recording: Arc<Recording>,
    pub(super) stand_in: Arc<Queue>,
}

impl Recording {
    pub(crate) fn start() -> Arc<Self> {
        let recording = Arc::<Self>::default();
        lock(&ACTIVE).push(recording.clone());
        recording
    }

    /// Lets a call in if this thread is capturing the stream.
    #[cold]
    pub(super) fn enter(queue: &Queue) -> Result<RecordedCall> {
        let call = lock(&ACTIVE).iter().find_map(|recording| {
            let members = lock(&recording.members);
            let member = members.iter().find(|member| member.stream.queue().id == queue.id)?;
            member.thread.is_none_or(|thread| thread == this_thread()).then_some(())?;
            mem::forget(recording.gate.enter()?);
            Some(RecordedCall { recording: recording.clone(), stand_in: member.stand_in.clone() })
        });
        call.ok_or_else(|| queue.capturing())
    }

    /// Keeps the capture from ending, or returns `None` if it already has.
    pub(super) fn hold(&self) -> Option<impl Sized> {
        self.gate.enter()
    }

    /// Fails on a thread that may not record on the capture's first stream.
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
            return Err(Error::invalid(
                "the default stream and borrowed streams cannot be captured, since others queue work \
                 on them; use `Device::stream`",
            ));
        }
        // Taking a stream over waits for the calls on it, and such a closure is one.
        if OPEN_SCOPES.get() > 0 {
            return Err(Error::invalid("a stream cannot start to capture inside `with_pointers`"));
        }
        queue.check_thread()?;
        take_over(queue)?;
        // SAFETY: the member keeps the stream alive, and only a recorded call uses the stand-in.
        let stand_in = unsafe { Queue::new(queue.context, queue.raw, StreamKind::Recording) };
        begin(&stand_in).inspect_err(|_| release(queue))?;
        lock(&self.members).push(Member { stream: stream.clone(), stand_in, thread });
        Ok(())
    }

    /// Lets no more calls in, and makes the first stream wait for all that joined it.
    pub(crate) fn close(&self) -> Result<()> {
        self.gate.close();
        let members = lock(&self.members);
        members.iter().skip(1).try_for_each(|Member { stand_in, .. }| {
            members[0].stand_in.follow(stand_in, stand_in.advance()).map(drop)
        })
    }

    /// Gives the streams back once the driver has stopped capturing them, and returns what was used.
    pub(crate) fn finish(self: &Arc<Self>) -> Vec<Recorded> {
        lock(&ACTIVE).retain(|other| !Arc::ptr_eq(other, self));
        let members = mem::take(&mut *lock(&self.members));
        members.iter().for_each(|member| release(member.stream.queue()));
        let memory = mem::take(&mut *lock(&self.memory));
        memory.used.into_values().collect()
    }

    /// Keeps the resource for the graph, and gives the stand-in for its uses.
    pub(super) fn note(&self, Use { resource, access, is_part }: Use) -> Arc<Uses> {
        let mut memory = lock(&self.memory);
        let recorded = memory.used.entry(Arc::as_ptr(resource).addr()).or_insert_with(|| {
            Recorded { resource: resource.clone(), access, is_part, stand_in: Arc::default() }
        });
        (recorded.access, recorded.is_part) =
            (access.max(recorded.access), is_part | recorded.is_part);
        recorded.stand_in.clone()
    }

    pub(crate) fn keep_for_reuse(&self, resource: &Arc<Resource>, bytes: usize) {
        self.note(Use { resource, access: Access::Write, is_part: false });
        lock(&self.memory).allocated.push((Arc::as_ptr(resource).addr(), bytes));
    }

    /// The smallest allocation that fits without wasting half of it, whose buffer was dropped, and that
    /// still holds the zeros from `zeroing`.
    pub(crate) fn reuse(&self, bytes: usize, zeroing: &Queue) -> Option<Arc<Resource>> {
        let memory = lock(&self.memory);
        let fitting = memory.allocated.iter().filter(|(_, size)| size / bytes == 1);
        let candidates = fitting.map(|(key, size)| (size, &memory.used[key].resource));
        let is_free = |resource: &Arc<Resource>| {
            Arc::strong_count(resource) == 1 && resource.uses.is_only_on(zeroing)
        };
        let free = candidates.filter(|(_, resource)| is_free(resource));
        free.min_by_key(|(size, _)| **size).map(|(_, resource)| resource.clone())
    }
}

fn take_over(queue: &Queue) -> Result<()> {
    if !queue.gate.try_close() {
        return Err(match Recording::enter(queue) {
            Ok(_) => Error::invalid("the stream is already being captured"),
            Err(error) => error,
        });
    }
    queue.pause().inspect_err(|_| queue.gate.open())?;
    // The driver crashes if the default stream is used while a blocking stream's capture begins or ends.
    if let StreamKind::PerThread { default, .. } = &queue.kind {
        default.gate.close();
        default.pause().inspect_err(|_| {
            default.gate.open();
            queue.resume();
            queue.gate.open();
        })?;
    }
    Ok(())
}

fn release(queue: &Queue) {
    if let StreamKind::PerThread { default, .. } = &queue.kind {
        release(default);
    }
    queue.resume();
    queue.gate.open();
}

impl Recorded {
    pub(crate) fn as_use(&self) -> Use<'_> {
        Use { resource: &self.resource, access: self.access, is_part: self.is_part }
    }
}

impl Drop for RecordedCall {
    fn drop(&mut self) {
        self.recording.gate.leave();
    }
}
