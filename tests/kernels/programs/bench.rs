//! Times a typed launch against one that is written by hand on the same crate.

use std::time::Instant;

use ctk_core::{Device, LaunchConfig};
use cudarc::driver::{self, CudaContext, PushKernelArg};

use crate::{Outcome, embedded_core, embedded_cudarc};

/// Few enough that the driver's queue never fills, so that the time is the host's.
const LAUNCHES: usize = 200;
const ROUNDS: usize = 1001;

pub fn run() -> Outcome {
    let gpu = Device::new(0)?;
    let (kernels, stream) = (embedded_core::Kernels::load(&gpu)?, gpu.stream()?);
    let (kernel, config) = (kernels.copy.get()?, LaunchConfig::new(1, 1));
    let (from, mut to) = (stream.zeros::<u8>(1)?, stream.zeros::<u8>(1)?);
    let launch = |is_typed| unsafe {
        match is_typed {
            true => kernels.copy(&stream, config, &from, &mut to, 1).unwrap(),
            false => kernel.launch(&stream, config, (&from, &mut to, 1usize)).unwrap(),
        }
    };
    compare("ctk-core", launch, || stream.synchronize().unwrap());

    let context = CudaContext::new(0)?;
    let (kernels, stream) = (embedded_cudarc::Kernels::load(&context)?, context.default_stream());
    let kernel = kernels.copy.get()?;
    let config =
        driver::LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
    let (from, mut to) = (stream.alloc_zeros::<u8>(1)?, stream.alloc_zeros::<u8>(1)?);
    let launch = |is_typed| unsafe {
        if is_typed {
            kernels.copy(&stream, config, &from, &mut to, 1).unwrap();
        } else {
            stream
                .launch_builder(kernel)
                .arg(&from)
                .arg(&mut to)
                .arg(&1usize)
                .launch(config)
                .unwrap();
        }
    };
    compare("cudarc", launch, || stream.synchronize().unwrap());
    Ok(())
}

/// The two take turns at going first, and the medians are printed.
fn compare(name: &str, mut launch: impl FnMut(bool), wait: impl Fn()) {
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        for is_typed in [round % 2 == 0, round % 2 != 0] {
            let start = Instant::now();
            (0..LAUNCHES).for_each(|_| launch(is_typed));
            times[usize::from(is_typed)].push(start.elapsed());
            wait();
        }
    }
    let [by_hand, typed] = times.map(|mut all| {
        all.sort();
        all[ROUNDS / 2].as_secs_f64() * 1e9 / LAUNCHES as f64
    });
    println!(
        "  {name}: typed {typed:.0} ns, by hand {by_hand:.0} ns, ratio {:.3}",
        typed / by_hand
    );
}
