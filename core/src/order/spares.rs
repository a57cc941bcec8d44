//! Keeps the memory of a stream's small uploads for its next ones, until it is synchronised.

use std::mem;

use super::queue::{Queue, Spare};
use crate::lock;
use crate::sys::driver::CUdeviceptr;

/// This is enough for the shapes and strides that a tensor library uploads for each operation.
pub(crate) const MOST_SPARE_BYTES: usize = 1024;
const MOST_SPARES: usize = 16;

impl Queue {
    /// Takes over an allocation that only this stream has used, unless it returns false.
    pub(crate) fn keep_spare(&self, address: CUdeviceptr, bytes: usize) -> bool {
        let state = &mut *lock(&self.state);
        let has_room = state.pauses == 0 && state.spares.len() < MOST_SPARES;
        if has_room {
            state.spares.push(Spare { address, bytes, position: state.queued });
        }
        has_room
    }

    pub(crate) fn take_spare(&self, bytes: usize) -> Option<Spare> {
        let spares = &mut lock(&self.state).spares;
        spares.iter().position(|spare| spare.bytes == bytes).map(|index| spares.swap_remove(index))
    }

    pub(crate) fn take_all_spares(&self) -> Vec<Spare> {
        mem::take(&mut lock(&self.state).spares)
    }
}
