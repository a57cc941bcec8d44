//! The default and per-thread streams, borrowed streams, events, and threads that wait.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Duration;

use ctk_core::sys::driver::CUstream;
use ctk_core::sys::driver::checked::cuEventRecord;
use ctk_core::{Buffer, EventOptions, Result, Stream};

use crate::captures::{in_foreign_capture, kept_out};
use crate::fake::{eventually, fake, launch, on_another_thread};
use crate::memory::refused;

#[test]
fn work_on_the_default_stream_is_not_taken_for_done_while_a_blocking_stream_captures() -> Result<()>
{
    let fake = fake();
    let (gpu, [ours], write) = (&fake.gpus[0], fake.streams(), fake.kernel("w"));
    let default = unsafe { Stream::borrow_raw(gpu, CUstream::default()) }?;
    let (x, dropped, mut pinned) =
        (default.upload(&[7u8])?, default.zeros::<u8>(1)?, gpu.pinned::<u8>(1)?);
    launch(&write, &default, pinned.ptr_mut(&default)?)?;
    let mut theirs = ours.zeros::<u8>(1)?;
    let mut borrowed = unsafe { Buffer::borrow_raw(&ours, theirs.ptr_mut(&ours)?, 1) }?;
    (0..40).try_for_each(|_| launch(&write, &default, &mut borrowed))?;
    let late = default.zeros::<u8>(1)?;
    in_foreign_capture(0, || {
        drop((default, dropped, borrowed));
        kept_out(ours.download(&late));
        kept_out(pinned.as_slice());
        ours.fill_zero(&mut theirs)
    })?;
    assert_eq!(ours.download(&x)?, [7]);
    fake.host_uses(pinned.as_slice()?, false);
    Ok(())
}

#[test]
fn a_per_thread_stream_stays_on_its_thread_and_its_buffers_do_not() -> Result<()> {
    let fake = fake();
    let (gpu, [other]) = (&fake.gpus[0], fake.streams());
    let (escaped, y) = on_another_thread(|| {
        let stream = gpu.per_thread_stream()?;
        let (x, dropped) = (stream.upload(&[7u8])?, stream.zeros::<u8>(1)?);
        assert_eq!(fake.calls().iter().find(|call| call.contains("Event")), None);
        let shared: &Stream = &stream;
        on_another_thread(|| {
            refused(shared.synchronize(), "another thread's per-thread stream");
            drop(dropped);
            assert_eq!(gpu.per_thread_stream()?.download(&x)?, [7]);
            Result::<_>::Ok(())
        })?;
        // The thread ends while its stream is busy.
        Result::<_>::Ok((shared.clone(), stream.upload(&x)?))
    })?;
    refused(escaped.zeros::<u8>(1), "another thread's per-thread stream");
    drop(escaped);
    assert_eq!(other.download(&y)?, [7]);
    Ok(())
}

#[test]
fn a_capture_of_the_per_thread_stream_keeps_the_default_stream_out() -> Result<()> {
    let fake = fake();
    let (gpu, [other]) = (&fake.gpus[0], fake.streams());
    let (x, dropped) = (gpu.default_stream().upload(&[7u8])?, gpu.default_stream().zeros::<u8>(1)?);
    on_another_thread(|| {
        let stream = gpu.per_thread_stream()?;
        let (mut graph, y) = stream.capture(|| {
            kept_out(gpu.default_stream().synchronize());
            kept_out(on_another_thread(|| gpu.default_stream().zeros::<u8>(1)));
            drop(dropped);
            assert_eq!(other.download(&x)?, [7]);
            gpu.per_thread_stream()?.upload(&x)
        })?;
        assert_eq!(gpu.default_stream().download(&y)?, [0]);
        unsafe { graph.launch(&stream) }?;
        assert_eq!(gpu.default_stream().download(&y)?, [7]);
        Ok(())
    })
}

#[test]
fn borrowed_buffers_that_cross_streams_are_dropped_beside_those_streams() -> Result<()> {
    for _ in 0..300 {
        let fake = fake();
        let theirs = fake.streams::<2>();
        let mut memory = [theirs[0].zeros::<u8>(1)?, theirs[1].zeros(1)?];
        let [a, b] = theirs
            .each_ref()
            .map(|stream| unsafe { Stream::borrow_raw(&fake.gpus[0], stream.raw()) });
        let (a, b) = (a?, b?);
        let mut x = unsafe { Buffer::borrow_raw(&a, memory[0].ptr_mut(&theirs[0])?, 1) }?;
        let mut y = unsafe { Buffer::borrow_raw(&b, memory[1].ptr_mut(&theirs[1])?, 1) }?;
        b.fill_zero(&mut x)?;
        a.fill_zero(&mut y)?;
        let owners: [Box<dyn Send>; 4] = [Box::new(x), Box::new(y), Box::new(a), Box::new(b)];
        let drops = owners.map(|owner| thread::spawn(move || drop(owner)));
        eventually(|| drops.iter().all(|thread| thread.is_finished()));
        theirs.iter().zip(&mut memory).try_for_each(|(stream, buffer)| stream.fill_zero(buffer))?;
    }
    Ok(())
}

#[test]
fn a_thread_that_waits_holds_up_no_call_or_drop() -> Result<()> {
    let fake = fake();
    let ([stream], write) = (fake.streams(), fake.kernel("w"));
    let (mut x, mut pinned) = (stream.zeros::<u8>(1)?, fake.gpus[0].pinned::<u8>(1)?);
    launch(&write, &stream, pinned.ptr_mut(&stream)?)?;
    fake.hold_waits(true);
    let waiter = thread::spawn(move || pinned.as_slice().map(drop));
    eventually(|| fake.held_waits() == 1);
    let others = thread::spawn(move || stream.fill_zero(&mut x));
    eventually(|| others.is_finished());
    fake.hold_waits(false);
    others.join().unwrap().and(waiter.join().unwrap())
}

#[test]
fn an_event_is_awaited_without_an_executors_help() -> Result<()> {
    struct Flag(AtomicBool);
    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, SeqCst);
        }
    }
    let fake = fake();
    let [slow, quick] = fake.streams();
    let _busy = [slow.zeros::<u8>(1)?, quick.zeros(1)?];
    let flags = [(); 2].map(|()| Arc::new(Flag(false.into())));
    let [for_slow, for_quick] = flags.each_ref().map(|flag| Waker::from(flag.clone()));
    {
        let mut first = pin!(slow.record()?.into_future());
        let mut second = pin!(async { quick.record()?.await });
        assert!(first.as_mut().poll(&mut Context::from_waker(&for_slow)).is_pending());
        assert!(second.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        assert!(second.as_mut().poll(&mut Context::from_waker(&for_quick)).is_pending());
        quick.synchronize()?;
        eventually(|| flags[1].0.load(SeqCst));
        assert!(matches!(second.poll(&mut Context::from_waker(&for_quick)), Poll::Ready(Ok(()))));
        assert!(!flags[0].0.load(SeqCst));
    }
    // The polling thread lets go of a future that was dropped.
    eventually(|| flags.iter().all(|flag| Arc::strong_count(flag) == 2));
    Ok(())
}

#[test]
fn events_take_options() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let untimed = stream.record_with(EventOptions::new().without_timing().blocking())?;
    stream.record_with(EventOptions::new().interprocess())?;
    let timed = stream.record()?;
    let flags: Vec<_> = fake.calls().into_iter().filter(|call| call.contains("flags")).collect();
    assert_eq!(flags, ["event flags 3", "event flags 6", "event flags 0"]);
    refused(timed.duration_since(&untimed), "without timing");
    assert_eq!(timed.duration_since(&timed.clone())?, Duration::from_micros(1500));
    Ok(())
}

#[test]
fn an_event_that_its_user_records_again_orders_no_buffer() -> Result<()> {
    let fake = fake();
    let [first, idle, second] = fake.streams();
    let (x, event) = (first.upload(&[7u8])?, first.record()?);
    unsafe { cuEventRecord(event.raw(), idle.raw()) }?;
    event.synchronize()?;
    second.wait(&event)?;
    assert_eq!(second.download(&x)?, [7]);
    Ok(())
}
