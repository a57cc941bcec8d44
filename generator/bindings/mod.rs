//! Turns a release's headers into the bindings crate. Start reading at [`pipeline`].

pub mod lower;
pub mod moves;
pub mod parse;
pub mod pipeline;
pub mod render;
pub mod trust;
