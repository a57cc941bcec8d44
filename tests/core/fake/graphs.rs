//! A graph keeps what it uses, and a capture that goes wrong leaves nothing behind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ctk_core::{Copy2d, Error, LaunchConfig, Result};

use crate::fake::{fake, launch};
use crate::memory::refused;

#[test]
fn a_graph_runs_after_all_that_it_uses_was_dropped() -> Result<()> {
    let fake = fake();
    let ([first, second], kernel) = (fake.streams(), fake.kernel("rw"));
    let (x, mut y, mut out) = (first.upload(&[7u8])?, first.zeros(1)?, fake.gpus[0].pinned(1)?);
    let mut graph = fake.gpus[0].capture(|stream| {
        launch(&kernel, stream, (&x, &mut y))?;
        stream.copy(&x, &mut y)?;
        stream.copy(&y, &mut out)
    })?;
    drop((x, y, kernel));
    assert_eq!(out.as_slice()?, [0], "the capture ran its work");
    for stream in [&first, &second, &first] {
        unsafe { graph.launch(stream) }?;
    }
    drop(graph);
    fake.host_uses(out.as_slice()?, false);
    assert_eq!(out.as_slice()?, [7]);
    Ok(())
}

#[test]
fn a_buffer_that_a_capture_made_is_zero_until_a_replay() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let (x, mut made) = (stream.upload(&[7u8])?, None);
    let mut graph = fake.gpus[0].capture(|stream| stream.upload(&x).map(|it| made = Some(it)))?;
    let made = made.unwrap();
    assert_eq!(stream.download(&made)?, [0]);
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&made)?, [7]);
    Ok(())
}

#[test]
fn a_capture_may_fail_or_panic_half_way() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let mut x = stream.upload(&[7u8])?;
    let failed = fake.gpus[0].capture(|it| it.fill_zero(&mut x).and(Err(Error::stale("half-way"))));
    assert_eq!(failed.unwrap_err().to_string(), "half-way");
    let panics = || {
        fake.gpus[0].capture(|it| {
            let _temporary = it.upload(&x)?;
            it.fill_zero(&mut x)?;
            panic!("half-way")
        })
    };
    assert!(catch_unwind(AssertUnwindSafe(panics)).is_err());
    assert_eq!(stream.download(&x)?, [7]);
    Ok(())
}

#[test]
fn what_a_graph_cannot_hold_is_refused_and_other_streams_go_on() -> Result<()> {
    let fake = fake();
    let [live] = fake.streams();
    let (mut x, event) = (live.upload(&[7u8])?, live.record()?);
    let global = fake.module(0)?.global::<u8>("table")?;
    let mut other = fake.gpus[0].capture(|_| Ok(()))?;
    fake.gpus[0].capture(|stream| {
        let words = "cannot be part of a graph";
        refused(stream.upload(&[1u8]), words);
        refused(stream.download(&x), words);
        refused(stream.fill_zero(&mut [1u8]), words);
        refused(global.read(stream), words);
        refused(stream.synchronize(), words);
        refused(stream.is_done(), words);
        refused(stream.wait(&event), words);
        refused(unsafe { other.launch(stream) }, words);
        stream.fill_zero(&mut x)?;
        assert_eq!(live.download(&x)?, [7]);
        Ok(())
    })?;
    Ok(())
}

#[test]
fn an_update_is_made_in_place_only_if_the_driver_would_apply_all_of_it() -> Result<()> {
    let fake = fake();
    let ([stream], kernels) = (fake.streams(), [fake.kernel("w"), fake.kernel("clustered")]);
    let (x, mut y) = (stream.zeros::<u8>(4)?, stream.zeros::<u8>(8)?);
    let mut step = |kernel: usize, cluster: u32, start: usize| {
        let config = LaunchConfig::new(8, 1);
        let config = if cluster > 1 { config.cluster(cluster) } else { config };
        let rows = Copy2d { width: 2, height: 2, source_stride: 2, destination_stride: 2 };
        stream.copy_2d(&x, y.slice_mut(start..)?, rows)?;
        match kernel {
            0 => unsafe { kernels[0].launch(&stream, config, &mut y) },
            _ => unsafe { kernels[1].launch(&stream, config, ()) },
        }
    };
    let (mut graph, ()) = stream.capture(|| step(0, 2, 0))?;
    for (kernel, cluster, start, is_in_place) in
        [(0, 2, 4, true), (0, 4, 0, false), (0, 1, 0, false), (1, 1, 0, false), (1, 1, 4, true)]
    {
        let handle = graph.raw();
        graph.update(&stream, || step(kernel, cluster, start))?;
        assert_eq!(graph.raw() == handle, is_in_place, "kernel {kernel} in clusters of {cluster}");
    }
    Ok(())
}
