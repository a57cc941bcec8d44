//! Prints which CUDA libraries this machine offers, with their files and releases, and why any
//! other does not load. It needs no GPU.
//!
//! ```text
//! cargo run --example doctor
//! ```

use ctk_bindings::{Library, Symbol, v12_9, v13_5};

const LIBRARIES: &[&Library] = &[
    &v13_5::driver::LIBRARY,
    &v13_5::nvml::LIBRARY,
    &v13_5::runtime::LIBRARY,
    &v13_5::nvrtc::LIBRARY,
    &v13_5::nvjitlink::LIBRARY,
    &v13_5::nvfatbin::LIBRARY,
    &v13_5::nvvm::LIBRARY,
    #[cfg(not(windows))]
    &v13_5::cufile::LIBRARY,
    &v12_9::runtime::LIBRARY,
    &v12_9::nvrtc::LIBRARY,
    &v12_9::nvjitlink::LIBRARY,
    &v12_9::nvfatbin::LIBRARY,
    &v12_9::nvvm::LIBRARY,
    #[cfg(not(windows))]
    &v12_9::cufile::LIBRARY,
];

/// Some functions that an older library lacks or cannot serve.
const FUNCTIONS: &[&Symbol] = &[
    &v13_5::driver::symbols::cuCtxCreate,
    &v13_5::driver::symbols::cuMemcpyBatchAsync,
    #[cfg(not(windows))]
    &v13_5::cufile::symbols::cuFileGetStatsL1,
];

fn main() {
    let mut failures = Vec::new();
    for library in LIBRARIES {
        match (library.load(), library.release()) {
            (Ok(_), Some((major, minor))) => println!("found    {library}, CUDA {major}.{minor}"),
            (Ok(_), None) => println!("found    {library}"),
            (Err(error), _) => {
                println!("missing  {library}");
                failures.push(error);
            }
        }
    }

    println!();
    for function in FUNCTIONS {
        match function.load() {
            Ok(()) => println!("found    {} as {}", function.name(), function.symbol()),
            Err(error) if error.kind() == ctk_bindings::ErrorKind::LibraryNotLoaded => {
                println!("missing  {}, with its library", function.name());
            }
            Err(error) => println!("missing  {error}"),
        }
    }

    for error in failures {
        println!("\n{error:?}");
    }
}
