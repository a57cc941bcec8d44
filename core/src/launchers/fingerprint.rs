//! Detects at compile time that a source has changed since its cubins were embedded.

/// The text as one large number, modulo a prime. A byte order mark and the kind of line end do not
/// count.
///
/// rustc evaluates constants slowly, so this takes eight bytes at a time where none is a CR.
#[inline]
pub const fn fingerprint(text: &[u8]) -> u64 {
    const PRIME: u128 = 0xd1b5_4a32_d192_ed2d;
    let (mut rest, mut number) = (text, 1);
    if let [0xef, 0xbb, 0xbf, after @ ..] = rest {
        rest = after;
    }
    loop {
        if let [a, b, c, d, e, f, g, h, ref after @ ..] = *rest {
            let word = u64::from_be_bytes([a, b, c, d, e, f, g, h]);
            // This turns each CR into a zero byte, which the next line detects.
            let masked = word ^ 0x0d0d_0d0d_0d0d_0d0d;
            if masked.wrapping_sub(0x0101_0101_0101_0101) & !masked & 0x8080_8080_8080_8080 == 0 {
                (rest, number) = (after, (number << 64 | word as u128) % PRIME);
                continue;
            }
        }
        let (byte, after) = match rest {
            [] => return number as u64,
            [b'\r', b'\n', after @ ..] | [b'\r', after @ ..] => (b'\n', after),
            [byte, after @ ..] => (*byte, after),
        };
        (rest, number) = (after, (number << 8 | byte as u128) % PRIME);
    }
}
