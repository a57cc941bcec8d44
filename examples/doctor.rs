//! Prints which CUDA libraries this machine offers, with their files and releases, and why any
//! other does not load. It warns of libraries that load but do not fit together. It needs no GPU.
//!
//! ```text
//! cargo run --example doctor
//! ```

use std::cmp::Ordering;
use std::io::{self, Write};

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

/// Each major's NVRTC, with the nvJitLink that is given its output.
const COMPILERS: [[&Library; 2]; 2] = [
    [&v13_5::nvrtc::LIBRARY, &v13_5::nvjitlink::LIBRARY],
    [&v12_9::nvrtc::LIBRARY, &v12_9::nvjitlink::LIBRARY],
];

/// What follows from the two being of different toolkits, if they are.
fn mismatch(nvrtc: &Library, nvjitlink: &Library) -> Option<String> {
    let (compiler @ (a, b), linker @ (c, d)) = (nvrtc.release()?, nvjitlink.release()?);
    let outcome = match linker.cmp(&compiler) {
        Ordering::Equal => return None,
        Ordering::Greater if a == c => "A newer nvJitLink of the same major takes NVRTC's output.",
        _ => "Linking NVRTC's output may fail. Install both from one toolkit.",
    };
    Some(format!(
        "{nvrtc} is of CUDA {a}.{b}, and {nvjitlink} of {c}.{d}: they come from different \
         toolkits. {outcome}"
    ))
}

fn main() -> io::Result<()> {
    let mut out = io::stdout().lock();
    // NVML tells its release only once it is initialised. Any failure shows in the list below.
    let _ = v13_5::nvml::checked::nvmlInit();

    let mut failures = Vec::new();
    for library in LIBRARIES {
        match (library.load(), library.release()) {
            (Ok(_), Some((major, minor))) => {
                writeln!(out, "found    {library}, CUDA {major}.{minor}")?
            }
            (Ok(_), None) => writeln!(out, "found    {library}")?,
            (Err(error), _) => {
                writeln!(out, "missing  {library}")?;
                failures.push(error);
            }
        }
    }

    // Where each is installed only in another major, there is no pair at all.
    let [new, old] = COMPILERS;
    let has_pair = COMPILERS.iter().any(|pair| pair.iter().all(|it| it.path().is_some()));
    for [nvrtc, nvjitlink] in
        if has_pair { COMPILERS } else { [[new[0], old[1]], [old[0], new[1]]] }
    {
        if let Some(warning) = mismatch(nvrtc, nvjitlink) {
            writeln!(out, "warning  {warning}")?;
        }
    }

    writeln!(out)?;
    for function in FUNCTIONS {
        match function.load() {
            Ok(()) => writeln!(out, "found    {} as {}", function.name(), function.symbol())?,
            Err(error) if error.kind() == ctk_bindings::ErrorKind::LibraryNotLoaded => {
                writeln!(out, "missing  {}, with its library", function.name())?;
            }
            Err(error) => writeln!(out, "missing  {error}")?,
        }
    }

    for error in failures {
        writeln!(out, "\n{error:?}")?;
    }
    Ok(())
}
