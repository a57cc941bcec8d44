//! Captures of a program's own streams, beside other threads and other libraries' captures.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use ctk_core::sys::driver::checked::*;
use ctk_core::sys::driver::{CUstream, CUstreamCaptureMode};
use ctk_core::{Buffer, DevicePtr, Error, ErrorKind, Result, Stream};

use crate::fake::{fake, launch, on_another_thread};
use crate::memory::refused;

#[track_caller]
pub fn kept_out<T: std::fmt::Debug>(result: Result<T>) {
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Capturing);
}

/// Runs `meanwhile` while another library captures a stream with these flags, as PyTorch does.
pub fn in_foreign_capture(flags: u32, meanwhile: impl FnOnce() -> Result<()>) -> Result<()> {
    unsafe {
        let theirs = cuStreamCreate(ctk_core::sys::driver::CUstream_flags(flags as _))?;
        cuStreamBeginCapture(theirs, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
        let outcome = meanwhile();
        let ended = cuStreamEndCapture(theirs).and_then(|graph| cuGraphDestroy(graph));
        cuStreamDestroy(theirs)?;
        outcome.and(Ok(ended?))
    }
}

#[test]
fn the_fake_notices_each_mistake_about_captures() -> Result<()> {
    let fake = fake();
    let ([a, b], write) = (fake.streams(), fake.kernel("w"));
    assert!(in_foreign_capture(1, || Ok(unsafe { cuStreamQuery(a.raw()) }.map(drop)?)).is_err());
    assert_eq!(fake.complaints(), ["cuStreamQuery invalidates a capture"]);
    assert!(
        in_foreign_capture(0, || Ok(unsafe { cuStreamSynchronize(CUstream::default()) }?)).is_err()
    );
    assert_eq!(fake.complaints(), ["cuStreamSynchronize invalidates a capture"]);
    assert!(a.capture(|| Ok::<_, Error>(unsafe { cuCtxSynchronize() }?)).is_err());
    assert_eq!(fake.complaints(), ["cuCtxSynchronize may crash during a capture"]);

    let x = a.zeros::<u8>(1)?;
    a.capture(|| {
        b.wait(&a.record()?)?;
        [&a, &b]
            .into_iter()
            .try_for_each(|stream| launch(&write, stream, DevicePtr::<u8>::from_raw(x.raw())))
    })?;
    assert_eq!(fake.complaints(), ["two nodes of a graph race"]);
    Ok(())
}

#[test]
fn a_capture_takes_the_programs_stream_and_returns_its_output() -> Result<()> {
    #[derive(Debug)]
    struct Own(Option<Error>);
    impl From<Error> for Own {
        fn from(error: Error) -> Self {
            Self(Some(error))
        }
    }
    let fake = fake();
    let [stream] = fake.streams();
    let (models, x) = (stream.clone(), stream.upload(&[7u8])?);
    let (mut graph, y) = stream.capture(|| models.upload(&x))?;
    assert_eq!(stream.download(&y)?, [0]);
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&y)?, [7]);

    assert!(stream.capture(|| Err::<(), _>(Own(None))).unwrap_err().0.is_none());
    refused(stream.capture(|| stream.capture(|| Result::<_>::Ok(()))), "already being captured");
    kept_out(stream.with_pointers(&x, |_| stream.capture(|| Result::<_>::Ok(()))));
    refused(fake.gpus[0].default_stream().capture(|| Result::<_>::Ok(())), "cannot be captured");
    let borrowed = unsafe { Stream::borrow_raw(&fake.gpus[0], stream.raw()) }?;
    refused(borrowed.capture(|| Result::<_>::Ok(())), "cannot be captured");
    fake.gpus[0].synchronize()
}

#[test]
fn streams_fork_and_join_by_events_and_buffers_stay_ordered_in_the_graph() -> Result<()> {
    let fake = fake();
    let [main, side, late] = fake.streams();
    let (x, mut y, mut z) = (main.upload(&[7u8])?, side.zeros(1)?, side.zeros(1)?);
    let (mut graph, fork) = main.capture(|| {
        let fork = main.record()?;
        side.wait(&fork)?;
        side.copy(&x, &mut y)?;
        // No event orders this, and nothing joins the last copy.
        let temporary = main.upload(&y)?;
        side.copy(&temporary, &mut z)?;
        drop(temporary);
        main.zeros::<u8>(1)?;

        refused(fork.synchronize(), "part of a graph");
        refused(fork.is_done(), "part of a graph");
        refused(fake.gpus[0].default_stream().wait(&fork), "cannot be captured");
        refused(fake.gpus[1].stream()?.wait(&fork), "another device");
        refused(late.capture(|| late.wait(&fork)), "another capture");
        kept_out(on_another_thread(|| late.wait(&fork)));
        kept_out(on_another_thread(|| side.synchronize()));
        refused(main.upload(&fake.gpus[1].stream()?.zeros::<u8>(1)?), "between two devices");
        Result::<_>::Ok(fork)
    })?;
    refused(late.wait(&fork), "has ended");
    assert_eq!(side.download(&z)?, [0]);
    unsafe { graph.launch(&late) }?;
    assert_eq!(side.download(&z)?, [7]);
    Ok(())
}

#[test]
fn another_threads_calls_on_a_captured_stream_fail_and_its_other_work_goes_on() -> Result<()> {
    let fake = fake();
    let ([stream, other], write) = (fake.streams(), fake.kernel("w"));
    let (mut x, dropped) = (stream.upload(&[7u8])?, stream.zeros::<u8>(1)?);
    launch(&write, &stream, x.ptr_mut(&stream)?)?;
    let (mut graph, ()) = stream.capture(|| {
        kept_out(fake.gpus[0].synchronize());
        on_another_thread(|| {
            kept_out(stream.fill_zero(&mut x));
            kept_out(launch(&write, &stream, &mut x));
            kept_out(stream.zeros::<u8>(1));
            kept_out(stream.record());
            kept_out(stream.synchronize());
            kept_out(x.ptr(&stream));
            kept_out(stream.capture(|| Result::<_>::Ok(())));
            kept_out(fake.gpus[0].synchronize());
            drop(dropped);
            assert_eq!(other.download(&x)?, [7]);
            Result::<_>::Ok(())
        })
    })?;
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&x)?, [7]);
    Ok(())
}

#[test]
fn threads_may_work_and_synchronise_while_captures_begin_and_end() -> Result<()> {
    let fake = fake();
    let ([stream], stop) = (fake.streams(), AtomicBool::new(false));
    let repeat = |step: &mut dyn FnMut() -> Result<()>| {
        while !stop.load(Relaxed) {
            step().unwrap_or_else(|error| kept_out::<()>(Err(error)));
            thread::yield_now();
        }
    };
    let mut x = stream.zeros::<u8>(1)?;
    thread::scope(|scope| {
        scope.spawn(|| repeat(&mut || fake.gpus[0].synchronize()));
        scope.spawn(|| {
            let mut value = 0u8;
            repeat(&mut || {
                value = value.wrapping_add(1);
                stream.fill(&mut x, value)?;
                assert_eq!(stream.download(&x)?, [value], "a call was recorded");
                Ok(())
            })
        });
        let captured = (0..300).try_for_each(|_| {
            thread::yield_now();
            stream.capture(|| stream.record()).map(drop)
        });
        stop.store(true, Relaxed);
        captured
    })
}

#[test]
fn a_capture_uses_the_memory_of_its_dropped_buffers_again() -> Result<()> {
    let fake = fake();
    let [stream, live] = fake.streams();
    let (_graph, kept) = stream.capture(|| {
        (0..64).try_for_each(|_| stream.zeros::<u8>(1024).map(drop))?;
        assert_eq!(fake.pooled_bytes(), 1024);
        // A small buffer must not keep the large block, and one that holds other than zeros is spent.
        let (small, mut written) = (stream.zeros::<u8>(8)?, stream.zeros::<u8>(1024)?);
        live.fill(&mut written, 1)?;
        drop(written);
        Result::<_>::Ok((small, stream.zeros::<u8>(1000)?))
    })?;
    assert_eq!(fake.pooled_bytes(), 2 * 1024 + 8);
    assert_eq!(stream.download(&kept.1)?, [0; 1000]);
    Ok(())
}

#[test]
fn an_update_changes_the_work_and_the_memory_that_a_graph_keeps() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let (first, second, mut out) =
        (stream.upload(&[1u8])?, stream.upload(&[2u8])?, stream.zeros(1)?);
    let (mut graph, ()) = stream.capture(|| stream.copy(&first, &mut out))?;
    unsafe { graph.launch(&stream) }?;
    let handle = graph.raw();
    graph.update(&stream, || stream.copy(&second, &mut out))?;
    drop((first, second));
    stream.synchronize()?;
    assert_eq!((graph.raw(), fake.pooled_bytes()), (handle, 2));
    assert!(graph.update(&stream, || Err::<(), _>(Error::stale("half-way"))).is_err());
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&out)?, [2]);

    let made: Buffer<u8> =
        graph.update(&stream, || stream.fill(&mut out, 3).and(stream.upload(&out)))?;
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&made)?, [3]);
    Ok(())
}

#[test]
fn a_stream_that_another_library_captures_gets_no_free_or_event_behind_the_users_back() -> Result<()>
{
    let fake = fake();
    let [lent, other] = fake.streams();
    let (x, dropped) = (lent.upload(&[7u8])?, lent.zeros::<u8>(1)?);
    unsafe {
        cuStreamBeginCapture(lent.raw(), CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)
    }?;
    drop(dropped);
    kept_out(other.download(&x));
    unsafe { cuGraphDestroy(cuStreamEndCapture(lent.raw())?) }?;
    assert_eq!(other.download(&x)?, [7]);
    Ok(())
}

#[test]
fn no_call_or_drop_invalidates_another_librarys_capture() -> Result<()> {
    for gpu in [0, 2] {
        let fake = fake();
        let gpu = &fake.gpus[gpu];
        gpu.make_current()?;
        in_foreign_capture(1, || {
            on_another_thread(|| {
                let (first, second) = (gpu.stream()?, gpu.stream()?);
                let kernel = fake.module(gpu.ordinal())?.kernel("rw")?;
                let (mut x, mut pinned) = (first.upload(&[1u8])?, gpu.pinned::<u8>(1)?);
                let start = first.record()?;
                launch(&kernel, &second, (&pinned, &mut x))?;
                let (mut graph, ()) = first.capture(|| first.copy(&x, &mut pinned))?;
                unsafe { graph.launch(&first) }?;
                first.is_done()?;
                start.is_done()?;
                assert_eq!(pinned.as_slice()?, [1]);
                second.record()?.duration_since(&start)?;
                drop((x, pinned, kernel, graph, first, second));
                gpu.trim_pool()
            })
        })?;
        fake.gpus[0].make_current()?;
    }
    Ok(())
}
