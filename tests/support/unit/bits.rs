//! Bit-fields, judged by shifts of one wide integer.

use crate::bits::{get, set};

const PATTERN: u128 = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C834;

fn fields() -> impl Iterator<Item = (usize, u32)> {
    (0..=64).flat_map(|start| (1..=64).map(move |width| (start, width)))
}

#[test]
fn a_field_is_read_from_any_bit_with_or_without_its_sign() {
    let bytes = PATTERN.to_le_bytes();
    for (start, width) in fields() {
        let (top, unused) = (PATTERN << (128 - start as u32 - width), 128 - width);
        assert_eq!(get(&bytes, start, width, false), (top >> unused) as u64);
        assert_eq!(get(&bytes, start, width, true), (top as i128 >> unused) as u64);
    }
}

#[test]
fn a_write_is_cut_to_its_field_and_leaves_the_neighbours() {
    let value = 0xA5A5_0FF0_1234_8001_u64;
    for (start, width) in fields() {
        let mut bytes = PATTERN.to_le_bytes();
        set(&mut bytes, start, width, value);
        let mask = ((1_u128 << width) - 1) << start;
        assert_eq!(u128::from_le_bytes(bytes), PATTERN & !mask | u128::from(value) << start & mask);
    }
}
