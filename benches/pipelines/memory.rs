//! What allocating costs, and how much memory it holds.

use std::cell::RefCell;

use ctk_core::sys::driver::prelude::*;
use cudarc::driver::sys as theirs;

use crate::by_hand::ByHand;
use crate::owners::Owners;
use crate::{Contenders, MB, MS, Outcome, table, time};

pub fn compare(all @ Contenders { by_hand, core, cudarc }: &Contenders) -> Outcome {
    let (stream, kept) = (&core.streams[0], RefCell::new(core.zeros(0, 256 * MB)?));
    let reuse = || Ok(stream.fill_zero(&mut *kept.borrow_mut()).and(stream.synchronize())?);
    table(
        "Allocating, zeroing, dropping and synchronising 256 MB",
        101,
        &[
            ("by hand", &|| allocate(by_hand)),
            ("reusing a buffer", &|| time(reuse)),
            ("ctk-core", &|| allocate(core)),
            ("cudarc", &|| allocate(cudarc)),
        ],
    );
    drop(kept);

    megabytes(
        all,
        "Dropping 60% of memory while it is in use, and asking for 75%",
        [&|| after_a_large_drop(by_hand), &|| after_a_large_drop(core), &|| {
            after_a_large_drop(cudarc)
        }],
    )?;
    for (title, runs_ahead) in [
        ("40 buffers of 1 GB on two streams, after a small one that a long kernel uses", false),
        ("The same, while the host runs ahead of both streams", true),
    ] {
        megabytes(
            all,
            title,
            [
                &|| behind_a_long_kernel(by_hand, Some(by_hand), runs_ahead),
                &|| behind_a_long_kernel(core, None, runs_ahead),
                &|| behind_a_long_kernel(cudarc, None, runs_ahead),
            ],
        )?;
    }
    for gigabytes in [1, 3] {
        let title = format!(
            "20 buffers of {gigabytes} GB from one stream to another, while the host runs ahead"
        );
        megabytes(
            all,
            &title,
            [
                &|| handed_over(by_hand, Some(by_hand), gigabytes),
                &|| handed_over(core, None, gigabytes),
                &|| handed_over(cudarc, None, gigabytes),
            ],
        )?;
    }
    megabytes(
        all,
        "Capturing and replaying 64 temporaries of 64 MB, one at a time",
        [
            &|| unsafe {
                let stream = by_hand.raw(0);
                cuStreamBeginCapture(stream, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
                temporaries(by_hand)?;
                let template = cuStreamEndCapture(stream)?;
                let graph = cuGraphInstantiate(template, CUgraphInstantiate_flags(0))?;
                cuGraphLaunch(graph, stream)?;
                let free = by_hand.synchronize(0).and(free_bytes());
                cuGraphExecDestroy(graph).and(cuGraphDestroy(template))?;
                free
            },
            &|| {
                let (mut graph, ()) = stream.capture(|| temporaries(core))?;
                unsafe { graph.launch(stream) }?;
                core.synchronize(0).and(free_bytes())
            },
            &|| {
                // cudarc can capture only without its events.
                unsafe { cudarc.context.disable_event_tracking() };
                let stream = &cudarc.streams[0];
                stream
                    .begin_capture(theirs::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
                temporaries(cudarc)?;
                let flag = theirs::CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
                let graph = stream.end_capture(flag)?.ok_or("there is no graph")?;
                graph.launch()?;
                cudarc.synchronize(0).and(free_bytes())
            },
        ],
    )
}

/// Prints how much memory each contender holds. It starts with empty pools, and gives the fewest
/// bytes that it saw free.
fn megabytes(all: &Contenders, title: &str, rounds: [&dyn Fn() -> Outcome<usize>; 3]) -> Outcome {
    println!("\n{title}");
    for (name, round) in ["by hand", "ctk-core", "cudarc"].into_iter().zip(rounds) {
        let gpu = &all.core.gpu;
        gpu.synchronize().and(gpu.trim_pool())?;
        unsafe { cuMemPoolTrimTo(all.by_hand.pool, 0).and(cuDeviceGraphMemTrim(gpu.raw())) }?;
        let before = free_bytes()?;
        match round() {
            Ok(free) => println!("{name:26}{:9} MB", before.saturating_sub(free) / MB),
            Err(error) => {
                println!("{name:26}fails: {}", error.to_string().lines().next().unwrap_or(""))
            }
        }
    }
    Ok(())
}

fn free_bytes() -> Outcome<usize> {
    Ok(cuMemGetInfo()?.0)
}

fn allocate(api: &impl Owners) -> Outcome<f64> {
    let round = || api.zeros(0, 256 * MB).map(drop).and(api.synchronize(0));
    round().and(time(round))
}

fn after_a_large_drop(api: &impl Owners) -> Outcome<usize> {
    let hundredth = free_bytes()? / 100;
    api.spin(0, &api.zeros(0, 60 * hundredth)?, 50 * MS)?;
    api.zeros(0, 75 * hundredth).and_then(|_kept| free_bytes())
}

fn behind_a_long_kernel(
    api: &impl Owners,
    events: Option<&ByHand>,
    runs_ahead: bool,
) -> Outcome<usize> {
    let share = |home, bytes, nanoseconds| {
        let buffer = api.zeros(home, bytes)?;
        follow(events, 1, home)?;
        api.spin(1, &buffer, MS).and(api.spin(home, &buffer, nanoseconds))?;
        follow(events, home, 1)
    };
    share(2, 4096, 500 * MS)?;
    let mut fewest = usize::MAX;
    for _ in 0..40 {
        share(0, 1024 * MB, 0)?;
        fewest = fewest.min(free_bytes()?);
        if !runs_ahead {
            api.synchronize(0).and(api.synchronize(1))?;
        }
    }
    api.synchronize_all().and(Ok(fewest))
}

fn handed_over(api: &impl Owners, events: Option<&ByHand>, gigabytes: usize) -> Outcome<usize> {
    for _ in 0..20 {
        let buffer = api.zeros(0, gigabytes * 1024 * MB)?;
        follow(events, 1, 0).and(api.spin(1, &buffer, 20 * MS)).and(follow(events, 0, 1))?;
    }
    free_bytes().and_then(|free| api.synchronize_all().and(Ok(free)))
}

fn follow(events: Option<&ByHand>, later: usize, earlier: usize) -> Outcome {
    events.map_or(Ok(()), |events| events.record(earlier, 0).and(events.wait(later, 0)))
}

fn temporaries(api: &impl Owners) -> Outcome {
    (0..64).try_for_each(|_| api.spin(0, &api.zeros(0, 64 * MB)?, 0))
}
