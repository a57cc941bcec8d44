//! The command as its users run it, on a made-up toolkit.

mod arguments;
mod manifest;
mod moves;
mod project;
