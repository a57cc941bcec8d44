//! Makes the least of a DLL that a reader of PE files takes: its tables of exports and imports.

use std::collections::BTreeSet;
use std::path::Path;

/// Where its one section is in the file, and in memory.
const OFFSET: u32 = 0x200;
const ADDRESS: u32 = 0x1000;

/// Another reader vouches for the result.
pub fn write(file: &Path, exports: &[&str], imports: &[&str]) {
    let mut bytes = vec![0; 0x1000];
    let mut put = |at: u32, part: &[u8]| bytes[at as usize..][..part.len()].copy_from_slice(part);
    put(0, b"MZ");
    put(64, b"PE\0\0\x64\x86\x01\0");
    put(84, &[240, 0, 0x22, 0x20, 0x0b, 0x02]);
    let (count, listed) = (exports.len() as u32, 20 * (imports.len() as u32 + 1));
    let mut words = vec![(60, 64), (196, 16), (200, ADDRESS), (204, 0xe00), (208, ADDRESS + 0x40)];
    words.extend([(212, listed), (336, 0xe00), (340, ADDRESS), (344, 0xe00), (348, OFFSET)]);
    let tables = [count, count, ADDRESS + 0x100, ADDRESS + 0x200, ADDRESS + 0x300];
    words.extend((OFFSET + 20..).step_by(4).zip(tables));
    for (index, name) in (0..).zip(exports.iter().chain(imports)) {
        let text = 0x400 + 64 * index;
        put(OFFSET + text, name.as_bytes());
        if index < count {
            put(OFFSET + 0x300 + 2 * index, &[index as u8]);
            words.push((OFFSET + 0x100 + 4 * index, 2 * ADDRESS));
            words.push((OFFSET + 0x200 + 4 * index, ADDRESS + text));
        } else {
            words.push((OFFSET + 0x40 + 20 * (index - count) + 12, ADDRESS + text));
        }
    }
    words.into_iter().for_each(|(at, word)| put(at, &word.to_le_bytes()));
    ctk_testkit::write(file, bytes);
    let names = BTreeSet::from_iter(exports.iter().map(ToString::to_string));
    assert_eq!(ctk_testkit::oracle::exports::exported(file), names);
}
