//! Tests the generated crate's loader from outside: a small program that uses the crate runs in
//! made-up environments, with fake libraries and with NVIDIA's.
//!
//! `scripts/cross-test` runs the ignored tests, and installs what they need.
#![cfg(target_os = "linux")]

mod calls;
mod cross;
mod doctor;
mod failures;
mod includes;
mod majors;
mod nvml;
mod order;
mod other_major;
mod safety;
mod shipping;
mod versions;
mod wheels;
mod world;
