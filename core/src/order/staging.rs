//! Keeps a copy of each small upload, so that the host need not wait for it.
//!
//! The driver does not promise to have read an asynchronous copy's source when the call returns, and
//! for pinned memory it has not. A borrowed slice may be either kind, so the driver gets our copy.

use std::collections::VecDeque;
use std::mem;
use std::sync::Mutex;

use super::queue::Queue;
use crate::{Result, lock};

/// Above this size, copying twice costs more than the call, and the driver soon blocks anyway.
pub(crate) const MOST_STAGED_BYTES: usize = 64 << 10;

/// One stream's staged bytes. They stay unchanged until the work that reads them is done.
#[derive(Default)]
pub(crate) struct Staging(Mutex<Chunks>);

#[derive(Default)]
struct Chunks {
    /// It never grows beyond its capacity, so its bytes never move.
    open: Vec<u8>,
    /// Each with a position after the last copy that reads it.
    full: VecDeque<(u64, Vec<u8>)>,
}

impl Staging {
    /// Calls `copy` with a lasting copy of `bytes`. It must queue its work on `queue`, and the caller
    /// must then advance the queue.
    pub(crate) fn stage(
        &self,
        queue: &Queue,
        bytes: &[u8],
        copy: impl FnOnce(*const u8) -> Result<()>,
    ) -> Result<()> {
        let chunks = &mut *lock(&self.0);
        if chunks.open.capacity() - chunks.open.len() < bytes.len() {
            chunks.start_another(queue);
        }
        let start = chunks.open.len();
        chunks.open.extend_from_slice(bytes);
        copy(chunks.open.as_ptr().wrapping_add(start))
    }
}

impl Chunks {
    fn start_another(&mut self, queue: &Queue) {
        let mut next = Vec::new();
        while self.full.front().is_some_and(|(last, _)| queue.poll(*last).unwrap_or(false)) {
            next = self.full.pop_front().map(|(_, chunk)| chunk).unwrap_or_default();
        }
        next.clear();
        next.reserve_exact(MOST_STAGED_BYTES);
        let full = mem::replace(&mut self.open, next);
        if !full.is_empty() {
            let position = queue.advance();
            queue.mark(position);
            self.full.push_back((position, full));
        }
    }
}
