//! Tests `ctk-core` without a GPU, against `driver.c`. Its cases for a real one are in `tests/gpu/owners`.

#![cfg(target_os = "linux")]

mod compiling;
mod fake;
mod graphs;
mod launches;
mod machines;
mod memory;
mod misuse;
mod ordering;
mod random;
