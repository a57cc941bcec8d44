//! The libraries that only `--lib` asks for, and those that a user adds. `real` needs NVIDIA's
//! wheels and is run by scripts/library-test; the rest use a made-up toolkit.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;
#[allow(dead_code, unused_imports, reason = "the proof of the committed crate uses the rest")]
#[path = "../proof/oracle/mod.rs"]
mod oracle;
mod own;
mod real;
#[path = "../fetch/sandbox.rs"]
mod sandbox;
mod versions;
