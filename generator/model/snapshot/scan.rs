//! Finds where a word or a line ends.
//!
//! Every word of every snapshot passes through here. This is a plain loop over a table, because
//! the dev profile is not optimised, and there an iterator with a closure is much slower.

/// A set of bytes.
pub struct Bytes([bool; 256]);

impl Bytes {
    pub const fn only(bytes: &[u8]) -> Self {
        Self::marking(bytes, true)
    }

    pub const fn all_except(bytes: &[u8]) -> Self {
        Self::marking(bytes, false)
    }

    const fn marking(mut bytes: &[u8], is_member: bool) -> Self {
        let mut table = [!is_member; 256];
        while let [byte, rest @ ..] = bytes {
            (table[*byte as usize], bytes) = (is_member, rest);
        }
        Self(table)
    }

    /// The offset of the first byte from `start` on that is not in the set, or else the length.
    pub fn end(&self, text: &[u8], start: usize) -> usize {
        let (mut at, length) = (start, text.len());
        while at < length && self.0[text[at] as usize] {
            at += 1;
        }
        at
    }
}

/// Each line, with any carriage return, and without the line feed.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..)?;
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        start += length + 1;
        Some(&rest[..length])
    })
}
