//! Reads and writes C's bit-fields, whose bits count from the low end of the first byte.

#[inline]
pub(crate) const fn get(bytes: &[u8], start: usize, width: u32, signed: bool) -> u64 {
    let (mut value, mut bit) = (0, 0);
    while bit < width as usize {
        value |= ((bytes[(start + bit) / 8] >> ((start + bit) % 8) & 1) as u64) << bit;
        bit += 1;
    }
    let unused = 64 - width;
    if signed { ((value << unused) as i64 >> unused) as u64 } else { value }
}

#[inline]
pub(crate) const fn set(bytes: &mut [u8], start: usize, width: u32, value: u64) {
    let mut bit = 0;
    while bit < width as usize {
        let (byte, mask) = (&mut bytes[(start + bit) / 8], 1 << ((start + bit) % 8));
        *byte = if value >> bit & 1 == 1 { *byte | mask } else { *byte & !mask };
        bit += 1;
    }
}
