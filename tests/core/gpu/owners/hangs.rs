//! Captures beside other threads, in the ways that could hang or race.

use std::sync::mpsc;
use std::thread;

use ctk_core::{Buffer, ErrorKind, Result};

use super::Gpu;

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
}

fn on_another_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
#[ignore = "needs a GPU"]
fn a_per_thread_stream_cannot_join_a_capture_that_other_threads_may_use() -> Result<()> {
    let gpu = Gpu::open()?;
    let (device, stream) = (&gpu.device, gpu.device.stream()?);
    let mut x = stream.zeros::<u8>(1)?;
    let mut graph = device.capture(|captured| {
        let fork = captured.record()?;
        let join = || device.per_thread_stream()?.wait(&fork);
        for joined in [join(), on_another_thread(join)] {
            refused(joined, "a per-thread stream cannot join");
        }
        captured.fill(&mut x, 7)
    })?;
    unsafe { graph.launch(&stream) }?;
    assert_eq!(device.default_stream().download(&x)?, [7]);

    // A capture that stays on one thread takes it.
    let own = device.per_thread_stream()?;
    graph.update(&stream, || own.wait(&stream.record()?).and_then(|()| own.fill(&mut x, 8)))?;
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&x)?, [8]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_per_thread_capture_may_drop_a_borrowed_buffer_that_another_thread_used() -> Result<()> {
    let gpu = Gpu::open()?;
    let (device, stream) = (&gpu.device, gpu.device.stream()?);
    let mut theirs = stream.zeros::<u8>(1)?;
    let mut borrowed = unsafe { Buffer::borrow_raw(&stream, theirs.ptr_mut(&stream)?, 1) }?;
    let (sender, receiver) = mpsc::channel();
    let (finish, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let own = device.per_thread_stream()?;
            refused(borrowed.ptr(&own), "use `Stream::with_pointers`");
            refused(borrowed.ptr_mut(&own), "use `Stream::with_pointers`");
            own.fill(&mut borrowed, 7)?;
            sender.send((borrowed, own.zeros::<u8>(1)?)).unwrap();
            // The end of this thread would finish its work.
            let _ = finished.recv();
            Result::<_>::Ok(())
        });
        let (borrowed, unfinished) = receiver.recv().unwrap();
        borrowed.ptr(&device.default_stream())?;
        device.per_thread_stream()?.capture(|| {
            drop(borrowed);
            let error = stream.download(&unfinished).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Capturing);
            assert!(error.to_string().contains("another thread's per-thread stream"), "{error}");
            Result::<_>::Ok(())
        })?;
        drop(finish);
        worker.join().unwrap()
    })?;
    assert_eq!(stream.download(&theirs)?, [7]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn no_capture_waits_for_a_closure_of_with_pointers() -> Result<()> {
    let gpu = Gpu::open()?;
    let (device, stream) = (&gpu.device, gpu.device.stream()?);
    let (x, side) = (stream.zeros::<u8>(1)?, device.stream()?);
    let nothing = || Result::<_>::Ok(());
    let own = || device.per_thread_stream()?.capture(nothing).map(drop);
    let join = || side.capture(|| stream.wait(&side.record()?)).map(drop);
    let captures: [(_, &(dyn Fn() -> Result<()> + Sync)); 3] = [
        (stream.clone(), &|| stream.capture(nothing).map(drop)),
        (stream.clone(), &join),
        (device.default_stream(), &own),
    ];
    for (lender, capture) in captures {
        // The closure waits for the capturing thread, as it would for a lock of that thread's.
        let error = lender.with_pointers(&x, |_| on_another_thread(capture)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Capturing, "{error}");
        on_another_thread(capture)?;
    }
    // The end of a capture would have to wait too.
    device.capture(|captured| {
        let lend = || captured.with_pointers(&x, |_| nothing());
        refused(on_another_thread(lend), "only the thread that began it");
        lend()
    })?;
    Ok(())
}
