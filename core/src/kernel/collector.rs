//! Gathers a launch's arguments on the stack.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::slice;

use crate::Result;
use crate::error::refuse;
use crate::memory::Use;

const MOST_ARGUMENTS: usize = 256;

/// Invariant: the first `count` addresses and sizes and the first `use_count` uses are set, as far as
/// the arrays go. For a tuple, the compiler turns all the additions into plain stores.
#[allow(missing_debug_implementations)]
pub struct Collector<'a> {
    pub(super) count: usize,
    use_count: usize,
    addresses: [MaybeUninit<*mut c_void>; MOST_ARGUMENTS],
    sizes: [MaybeUninit<usize>; MOST_ARGUMENTS],
    /// There is one more, for the module.
    uses: [MaybeUninit<Use<'a>>; MOST_ARGUMENTS + 1],
}

impl<'a> Collector<'a> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        let addresses = [const { MaybeUninit::uninit() }; MOST_ARGUMENTS];
        let sizes = [const { MaybeUninit::uninit() }; MOST_ARGUMENTS];
        let uses = [const { MaybeUninit::uninit() }; MOST_ARGUMENTS + 1];
        Self { count: 0, use_count: 0, addresses, sizes, uses }
    }

    #[inline(always)]
    pub(crate) fn add_value(&mut self, bytes: &'a [u8]) {
        if self.count < MOST_ARGUMENTS {
            self.addresses[self.count].write(bytes.as_ptr().cast_mut().cast());
            self.sizes[self.count].write(bytes.len());
        }
        self.count += 1;
    }

    #[inline(always)]
    pub(crate) fn add_use(&mut self, memory: Use<'a>) {
        if let Some(slot) = self.uses.get_mut(self.use_count) {
            slot.write(memory);
            self.use_count += 1;
        }
    }

    /// The arguments' addresses and sizes, and their uses of memory.
    #[inline]
    pub(crate) fn parts(&self) -> Result<(&[*mut c_void], &[usize], &[Use<'a>])> {
        let count = self.count;
        if count > MOST_ARGUMENTS {
            refuse!("{count} arguments are more than {MOST_ARGUMENTS}");
        }
        // SAFETY: that many of each are set.
        Ok(unsafe {
            (
                slice::from_raw_parts(self.addresses.as_ptr().cast(), count),
                slice::from_raw_parts(self.sizes.as_ptr().cast(), count),
                slice::from_raw_parts(self.uses.as_ptr().cast(), self.use_count),
            )
        })
    }
}
