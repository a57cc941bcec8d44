//! The words of the user's code, in which every name of every snapshot is looked up.

use rustc_hash::FxHashSet;

/// What follows each underscore counts as a word too, because bindgen prefixes an enumerator with the
/// name of its enum.
pub struct Words {
    all: FxHashSet<String>,
    /// Whether some word has each [`shape`], which rules out most names without hashing them.
    shapes: Box<[bool; 1 << 16]>,
}

impl Words {
    pub fn new<'a>(words: impl Iterator<Item = &'a String>) -> Self {
        let (mut all, mut shapes) = (FxHashSet::default(), Box::new([false; 1 << 16]));
        for word in words {
            for word in word.match_indices('_').map(|(at, _)| &word[at + 1..]).chain([&**word]) {
                shapes[shape(word)] = true;
                all.insert(word.to_owned());
            }
        }
        Self { all, shapes }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.shapes[shape(name)] && self.all.contains(name)
    }
}

/// The length and the last byte. A library's names share their first bytes.
fn shape(word: &str) -> usize {
    match word.as_bytes() {
        bytes @ [.., last] => (bytes.len() % 256) << 8 | *last as usize,
        [] => 0,
    }
}
