//! Tests the libraries that only `--lib` asks for, and those that a user adds. `real` needs
//! NVIDIA's wheels and is run by scripts/library-test.
#![cfg(target_os = "linux")]

mod added;
mod cudarc;
mod own;
mod pages;
mod real;
