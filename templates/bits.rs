//! Reads and writes C's bit-fields, whose bits count from the low end of the first byte.

// Only some libraries have any.
#![allow(dead_code)]

#[inline]
pub(crate) fn get(bytes: &[u8], start: usize, width: u32, signed: bool) -> u64 {
    let bit = |at: usize| u64::from(bytes[(start + at) / 8] >> ((start + at) % 8) & 1) << at;
    let value: u64 = (0..width as usize).map(bit).sum();
    let unused = 64 - width;
    if signed { ((value << unused) as i64 >> unused) as u64 } else { value }
}

#[inline]
pub(crate) fn set(bytes: &mut [u8], start: usize, width: u32, value: u64) {
    for at in 0..width as usize {
        let (byte, mask) = (&mut bytes[(start + at) / 8], 1 << ((start + at) % 8));
        *byte = if value >> at & 1 == 1 { *byte | mask } else { *byte & !mask };
    }
}
