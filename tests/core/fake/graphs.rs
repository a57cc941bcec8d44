//! A graph keeps what it uses, and a capture that goes wrong leaves nothing behind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ctk_core::{Error, Result};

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
