//! Awaits an event, on any executor.
//!
//! One thread polls all awaited events, and ends when there are none. A host function would hold up
//! the stream behind it, and the driver never calls one after a kernel's fault.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};
use std::{mem, thread};

use crate::{Error, ErrorKind, Event, Result, lock};

/// The polling thread sleeps for a sixteenth of the newest wait's age, within these bounds.
const PAUSES: [Duration; 2] = [Duration::from_micros(20), Duration::from_millis(1)];

/// The waits that the polling thread has yet to take, or `None` if there is no such thread.
static NEW_WAITS: Mutex<Option<(thread::Thread, Vec<Weak<Wait>>)>> = Mutex::new(None);

/// What `.await` makes of an [`Event`]. It is `Send` and `Sync`, and needs no particular executor.
///
/// It is ready when the work before the event is done, or has failed. Dropping it cancels nothing.
///
/// ```no_run
/// # use ctk_core::*;
/// async fn fetch(stream: &Stream, x: &Buffer<f32>, host: &mut Pinned<f32>) -> Result<f32> {
///     stream.copy(x, &mut *host)?;
///     stream.record()?.await?;
///     Ok(host.as_slice()?[0])
/// }
/// ```
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct EventFuture(Arc<Wait>);

#[derive(Debug)]
struct Wait {
    event: Event,
    /// It is set while the polling thread knows of the wait.
    waker: Mutex<Option<Waker>>,
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    #[inline]
    fn into_future(self) -> EventFuture {
        EventFuture(Arc::new(Wait { event: self, waker: Mutex::new(None) }))
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    #[inline]
    fn into_future(self) -> EventFuture {
        self.clone().into_future()
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        if self.0.event.is_done()? {
            return Poll::Ready(Ok(()));
        }
        let waker = context.waker().clone();
        let earlier = lock(&self.0.waker).replace(waker);
        if earlier.is_none() {
            watch(Arc::downgrade(&self.0))?;
        }
        Poll::Pending
    }
}

#[inline]
fn watch(wait: Weak<Wait>) -> Result<()> {
    let mut new_waits = lock(&NEW_WAITS);
    if let Some((poller, waits)) = &mut *new_waits {
        waits.push(wait);
        poller.unpark();
        return Ok(());
    }
    let poller = thread::Builder::new().name("ctk-core events".into()).spawn(poll_events);
    let poller = poller.map_err(|error| {
        Error::new(
            ErrorKind::OutOfMemory,
            format!("cannot start a thread to await events: {error}"),
        )
    })?;
    *new_waits = Some((poller.thread().clone(), vec![wait]));
    Ok(())
}

#[inline]
fn poll_events() {
    let (mut waits, mut newest) = (Vec::new(), Instant::now());
    loop {
        {
            let mut shared = lock(&NEW_WAITS);
            let added = shared.as_mut().map(|(_, added)| mem::take(added)).unwrap_or_default();
            if !added.is_empty() {
                newest = Instant::now();
            } else if waits.is_empty() {
                *shared = None;
                return;
            }
            waits.extend(added);
        }
        // An executor's waker that panics must not end the waits of the others.
        waits.retain(|wait| catch_unwind(AssertUnwindSafe(|| is_pending(wait))).unwrap_or(false));
        thread::park_timeout((newest.elapsed() / 16).clamp(PAUSES[0], PAUSES[1]));
    }
}

/// Wakes the task if its event is done or has failed.
#[inline]
fn is_pending(wait: &Weak<Wait>) -> bool {
    let Some(wait) = wait.upgrade() else { return false };
    let is_pending = matches!(wait.event.is_done(), Ok(false));
    if !is_pending {
        let waker = lock(&wait.waker).take();
        waker.into_iter().for_each(Waker::wake);
    }
    is_pending
}
