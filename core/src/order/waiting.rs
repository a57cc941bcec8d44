//! Makes a stream or the host wait for a position.

use std::thread;
use std::time::Duration;

use super::checkpoint::{Checkpoint, RawEvent};
use super::queue::Queue;
use crate::sys::driver::checked::cuStreamQuery;
use crate::{Result, lock};

const MOST_FOLLOWED: usize = 32;

impl Queue {
    /// Makes later work on this stream wait for a position of another.
    /// Returns whether that took a new wait.
    pub(crate) fn follow(&self, other: &Self, position: u64) -> Result<bool> {
        if self.follows(other, position) {
            return Ok(false);
        }
        match other.checkpoint(position)? {
            Some(Checkpoint { position, event }) => {
                self.wait(other, position, &event).and(Ok(true))
            }
            None => Ok(false),
        }
    }

    /// Whether work that is queued on this stream from now on comes after that position.
    pub(crate) fn follows(&self, other: &Self, position: u64) -> bool {
        let covers = |&(id, followed): &(u64, u64)| id == other.id && followed >= position;
        self.id == other.id
            || other.has_done(position)
            || lock(&self.state).followed.iter().any(covers)
    }

    /// Makes later work on this stream wait for `event`, which is at that position of `other`.
    pub(crate) fn wait(&self, other: &Self, position: u64, event: &RawEvent) -> Result<()> {
        let _current = self.context.enter_to_queue()?;
        let mut state = lock(&self.state);
        // SAFETY: the queue is open and locked, and its context is current.
        unsafe { event.precede(self.handle(&state)?) }?;
        if !event.is_exposed() {
            match state.followed.iter_mut().find(|(id, _)| *id == other.id) {
                Some((_, followed)) => *followed = position.max(*followed),
                None => {
                    state.followed.truncate(MOST_FOLLOWED - 1);
                    state.followed.insert(0, (other.id, position));
                }
            }
        }
        Ok(())
    }

    /// Asks the driver whether the position is done.
    pub(crate) fn poll(&self, position: u64) -> Result<bool> {
        match self.checkpoint(position)? {
            Some(checkpoint) if !checkpoint.event.is_done()? => return Ok(false),
            Some(checkpoint) => self.note_done(checkpoint.position),
            None => {}
        }
        Ok(true)
    }

    /// Makes the host wait for the position.
    pub(crate) fn finish(&self, position: u64) -> Result<()> {
        if let Some(checkpoint) = self.checkpoint(position)? {
            checkpoint.event.synchronize()?;
            self.note_done(checkpoint.position);
        }
        Ok(())
    }

    /// The same, for a caller that cannot go on otherwise. It fails only if the context is lost.
    pub(crate) fn finish_surely(&self, position: u64) -> Result<()> {
        loop {
            match self.finish(position) {
                Err(error) if error.is_temporary() => thread::sleep(Duration::from_micros(100)),
                finished => return finished,
            }
        }
    }

    /// Whether the driver says that the stream has work left.
    pub(crate) fn is_busy(&self) -> bool {
        let Ok(_current) = self.context.enter() else { return false };
        let state = lock(&self.state);
        // SAFETY: the queue is open and locked.
        self.handle(&state).is_ok_and(|raw| matches!(unsafe { cuStreamQuery(raw) }, Ok(false)))
    }

    /// Whether it has no work left, and can get none.
    pub(crate) fn is_over(&self) -> bool {
        self.is_closed() && self.poll(self.advance()).unwrap_or(false)
    }
}
