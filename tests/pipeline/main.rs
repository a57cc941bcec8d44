//! Runs the whole pipeline where that is slow: on NVIDIA's headers, and on to a program that runs.

mod golden;
mod output;
