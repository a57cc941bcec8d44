//! Runs the whole pipeline where that is slow: through the real pip, on NVIDIA's headers, and on to
//! a program that runs.

mod bumps;
mod crates;
mod extremes;
mod golden;
mod index;
mod names;
mod output;
mod project;
mod random;
