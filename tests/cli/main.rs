//! The command as its users run it, on a made-up toolkit.
#![cfg(unix)]

mod arguments;
mod manifest;
mod moves;
mod project;
#[path = "../fetch/sandbox.rs"]
mod sandbox;
