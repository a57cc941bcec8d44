//! Tests `ctk-core` without a GPU, against the fake in `driver/`. Its cases for a real one are in `tests/core/gpu/owners`.

#![cfg(target_os = "linux")]

mod captures;
mod compiling;
mod copies;
mod fake;
mod gpt2;
mod graphs;
mod hangs;
mod headers;
mod launchers;
mod launches;
mod machines;
mod memory;
mod misuse;
mod ordering;
mod pool;
mod random;
mod streams;
mod waits;
