//! Feeds the Doxygen converter any bytes, and panics if it mishandles them.
//! `scripts/fuzz-doxygen` runs it.
#![no_main]

// Included by path, so that only the converter is built and instrumented.
#[allow(unused_imports)]
#[path = "../generator/doxygen/mod.rs"]
mod doxygen;
#[path = "../tests/generator/doxygen/judge.rs"]
mod judge;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| judge::everything(&String::from_utf8_lossy(bytes)));
