//! Keeps the released API of generated crates as lists of facts, and has rustc check a crate
//! against them. The `pin` program writes the lists.

pub mod features;
pub mod pins;
pub mod program;

pub const TARGETS: [&str; 4] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
];
