//! Reads and writes C's bit-fields, whose bits count from the low end of the first byte.

// Only some libraries have any.
#![allow(dead_code)]

#[inline]
pub(crate) const fn get(bytes: &[u8], start: usize, width: u32, signed: bool) -> u64 {
    let (mut value, mut at) = (0, 0);
    while at < width as usize {
        value |= ((bytes[(start + at) / 8] >> ((start + at) % 8) & 1) as u64) << at;
        at += 1;
    }
    let unused = 64 - width;
    if signed { ((value << unused) as i64 >> unused) as u64 } else { value }
}

#[inline]
pub(crate) const fn set(bytes: &mut [u8], start: usize, width: u32, value: u64) {
    let mut at = 0;
    while at < width as usize {
        let (byte, mask) = (&mut bytes[(start + at) / 8], 1 << ((start + at) % 8));
        *byte = if value >> at & 1 == 1 { *byte | mask } else { *byte & !mask };
        at += 1;
    }
}
