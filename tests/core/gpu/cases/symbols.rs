//! The real driver and NVML export every symbol of a release that they are new enough for.

use ctk_bindings::Library;

use super::super::{DRIVER_SNAPSHOT, NVML_SNAPSHOT};
use super::cuda::nvml;
use super::prelude::*;

/// Declared in `cudaEGL.h`, but driver 580 for x86-64 does not export it.
const OPTIONAL: &str = "cuEventCreateFromEGLSync";

/// The symbols that a snapshot gives its functions on this operating system.
fn named_in(snapshot: &str) -> impl Iterator<Item = &str> {
    snapshot.lines().filter_map(|line| {
        let (fact, targets) = line.split_once(" @ ").unwrap_or((line, std::env::consts::OS));
        let (_, fact) = fact.strip_prefix("function ")?.split_once(' ')?;
        let symbol = fact.strip_prefix("symbol=").or(fact.strip_prefix("per-thread="))?;
        targets.contains(std::env::consts::OS).then_some(symbol)
    })
}

fn check(library: &'static Library, snapshot: &str) -> Outcome {
    let _gpu = Gpu::first()?;
    require(cu::cuDriverGetVersion()? >= CUDA_VERSION, "a driver as new as the module");
    let file = unsafe { libloading::Library::new(library.load()?) }?;
    let (found, missing): (Vec<_>, Vec<_>) =
        named_in(snapshot).partition(|name| unsafe { file.get::<*const ()>(*name) }.is_ok());
    assert!(missing.iter().all(|&name| name == OPTIONAL), "{library} lacks {missing:?}");
    assert!(found.len() > 300, "the snapshot names only {} symbols", found.len());
    println!("{} symbols are exported; missing: {missing:?}", found.len());
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_driver_has_all() -> Outcome {
    check(&driver::LIBRARY, DRIVER_SNAPSHOT)
}

#[test]
#[ignore = "needs a GPU"]
fn nvml_has_all() -> Outcome {
    check(&nvml::LIBRARY, NVML_SNAPSHOT)
}
