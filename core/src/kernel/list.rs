//! A list of arguments that is built at run time.

use std::{fmt, mem, slice};

use super::arguments::argument;
use super::collector::Collector;
use crate::Arguments;
use crate::memory::Use;

/// Arguments whose number or types are known only at run time. It is `Send` and `Sync`.
///
/// It copies each value, and keeps each buffer borrowed. It has two allocations in all, which
/// [`clear`](Self::clear) keeps. A launch takes it by value or as `&mut list`.
///
/// ```no_run
/// # use ctk_core::*;
/// # fn concatenate(kernel: &Kernel, stream: &Stream, inputs: &[Buffer<f32>], output: &mut Buffer<f32>) -> Result<()> {
/// let config = LaunchConfig::for_elements(output.len());
/// let mut arguments = ArgumentList::new();
/// for input in inputs {
///     arguments.push(input).push(input.len());
/// }
/// arguments.push(output);
/// // SAFETY: the kernel was generated for this many inputs.
/// unsafe { kernel.launch(stream, config, arguments) }
/// # }
/// ```
#[derive(Default)]
pub struct ArgumentList<'a> {
    /// Each argument starts at a new word, so it is aligned.
    words: Vec<u128>,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    first_word: usize,
    bytes: usize,
    /// A use by this argument, or by a later one of the same push.
    memory: Option<Use<'a>>,
}

impl<'a> ArgumentList<'a> {
    /// An empty list, with room for the arguments of most kernels.
    #[inline]
    pub fn new() -> Self {
        Self { words: Vec::with_capacity(32), entries: Vec::with_capacity(32) }
    }

    /// Adds one argument, or a tuple of them.
    #[inline]
    pub fn push(&mut self, arguments: impl Arguments + 'a) -> &mut Self {
        let mut added = Collector::new();
        arguments.collect(&mut added);
        let Ok((addresses, sizes, uses)) = added.parts() else {
            // There are too many, which the launch will say.
            (0..added.count).for_each(|_| self.add(&[], None));
            return self;
        };
        for (index, (&address, &size)) in addresses.iter().zip(sizes).enumerate() {
            // SAFETY: `arguments` still has these bytes. It owns no buffer, so a use refers into one that
            // it has borrowed, and that borrow lasts for `'a`.
            unsafe {
                let memory =
                    mem::transmute::<Option<Use>, Option<Use<'a>>>(uses.get(index).copied());
                self.add(slice::from_raw_parts(address.cast(), size), memory);
            }
        }
        self
    }

    #[inline]
    fn add(&mut self, bytes: &[u8], memory: Option<Use<'a>>) {
        self.entries.push(Entry { first_word: self.words.len(), bytes: bytes.len(), memory });
        for chunk in bytes.chunks(size_of::<u128>()) {
            let mut word = [0; size_of::<u128>()];
            word[..chunk.len()].copy_from_slice(chunk);
            self.words.push(u128::from_ne_bytes(word));
        }
    }

    /// The number of arguments.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has no arguments.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Removes all arguments.
    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        self.entries.clear();
    }
}

// A shared borrow is no argument, since the list may hold a `&mut Buffer`.
argument!([] &mut ArgumentList<'_>, |list, into| (**list).collect(into));
argument!([] ArgumentList<'_>, |list, into| {
    for &Entry { first_word, bytes, memory } in &list.entries {
        into.add_value(&bytemuck::cast_slice(&list.words[first_word..])[..bytes]);
        memory.into_iter().for_each(|memory| into.add_use(memory));
    }
});

impl fmt::Debug for ArgumentList<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<_> = self.entries.iter().map(|entry| entry.bytes).collect();
        write!(f, "ArgumentList({sizes:?} bytes)")
    }
}
