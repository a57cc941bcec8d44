//! `codegen kernels` turns a user's CUDA sources into typed launchers. Start reading at [`pipeline`].

pub mod compile;
pub mod device;
pub mod inputs;
pub mod lower;
pub mod model;
pub mod options;
pub mod parse;
pub mod pipeline;
pub mod read;
pub mod render;
pub mod request;
