//! `codegen kernels` turns a user's CUDA source into typed launchers. Start reading at [`pipeline`].

pub mod compile;
pub mod device;
pub mod lower;
pub mod model;
pub mod options;
pub mod parse;
pub mod pipeline;
pub mod render;
