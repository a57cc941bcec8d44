//! Work on one buffer keeps its order across streams, threads and the host.

use std::{mem, thread};

use ctk_core::sys::driver::checked::*;
use ctk_core::sys::driver::{CUcontext, CUstream};
use ctk_core::{Buffer, DevicePtr, Result, Stream};

use crate::fake::{fake, launch};

#[test]
fn the_fake_notices_each_kind_of_mistake() -> Result<()> {
    let fake = fake();
    let ([a, b], read, write) = (fake.streams(), fake.kernel("r"), fake.kernel("w"));
    let untracked = |buffer: &Buffer<u8>| DevicePtr::<u8>::from_raw(buffer.raw());

    let mut x = a.zeros::<u8>(4)?;
    launch(&read, &b, untracked(&x))?;
    assert_eq!(fake.complaints(), ["a use races with a write"]);
    launch(&write, &a, &mut x)?;
    assert_eq!(fake.complaints(), ["a write races with a read"]);
    fake.gpus[0].synchronize()?;

    let dangling = untracked(&x);
    drop(x);
    launch(&read, &a, dangling)?;
    assert_eq!(fake.complaints(), ["a use after free"]);

    let mut slice = [0u8; 4];
    let y = a.zeros::<u8>(4)?;
    unsafe {
        cuMemcpyAsync(
            ctk_core::sys::driver::CUdeviceptr(slice.as_mut_ptr() as u64),
            y.raw(),
            4,
            a.raw(),
        )
    }?;
    assert!(!fake.slices_are_free());
    let mut source = std::hint::black_box([1u8; 4]);
    let address = ctk_core::sys::driver::CUdeviceptr(source.as_mut_ptr() as u64);
    unsafe { cuMemcpyAsync(y.raw(), address, 4, a.raw()) }?;
    unsafe { address.as_mut_ptr::<u8>().write_volatile(2) };
    fake.gpus[1].make_current()?;
    unsafe { cuStreamSynchronize(a.raw()) }?;
    assert_eq!(
        fake.complaints(),
        ["a source changes before its copy is done", "cuStreamSynchronize in the wrong context"]
    );
    Ok(())
}

#[test]
fn a_write_and_a_drop_wait_for_every_stream_that_reads() -> Result<()> {
    let fake = fake();
    let ([home, first, second, third], read) = (fake.streams(), fake.kernel("r"));
    let mut x = home.zeros::<f32>(4)?;
    for _ in 0..20 {
        for reader in [&first, &second, &third] {
            launch(&read, reader, &x)?;
        }
        assert!(!fake.follows(&second, &first), "reads wait for each other");
        home.fill_zero(&mut x)?;
        assert!([&first, &second, &third].iter().all(|reader| fake.follows(&home, reader)));
    }
    for reader in [&first, &second, &third] {
        launch(&read, reader, &x)?;
    }
    fake.calls();
    drop(x);
    let calls = fake.calls();
    assert!(!calls.iter().any(|call| call.contains("Synchronize")), "the host waited: {calls:?}");
    assert!(!fake.follows(&home, &third), "the drop delayed one of the user's streams");
    [first, second, third].iter().try_for_each(Stream::synchronize)?;
    assert_eq!(fake.pooled_bytes(), 0);
    Ok(())
}

#[test]
fn one_stream_needs_no_event_from_start_to_end() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    {
        let kernel = fake.kernel("rw");
        let (x, mut y) = (stream.upload(&[1, 2])?, stream.zeros::<i32>(2)?);
        launch(&kernel, &stream, (&x, &mut y))?;
        stream.copy(&x, &mut y)?;
        y.ptr_mut(&stream)?;
        assert_eq!(stream.download(&y)?, [1, 2]);
    }
    assert_eq!(fake.calls().iter().find(|call| call.contains("Event")), None);
    Ok(())
}

#[test]
fn events_stop_once_a_buffer_has_settled_on_another_stream() -> Result<()> {
    let fake = fake();
    let ([first, second], write) = (fake.streams(), fake.kernel("w"));
    let mut x = first.zeros::<u8>(1)?;
    (0..20).try_for_each(|_| launch(&write, &second, &mut x))?;
    fake.calls();
    launch(&write, &second, &mut x)?;
    assert_eq!(fake.calls(), ["cuLaunchKernel"]);
    Ok(())
}

#[test]
fn the_host_waits_before_it_reads_writes_or_frees_pinned_memory() -> Result<()> {
    let fake = fake();
    let [first, second] = fake.streams();
    let (x, mut pinned) = (first.upload(&[1u8, 2])?, fake.gpus[0].pinned::<u8>(2)?);
    // More copies than get an event each.
    for copies in [1, 40] {
        (0..copies).try_for_each(|_| first.copy(&x, &mut pinned))?;
        assert!(!first.is_done()?, "the copy was not overlapped");
        fake.host_uses(pinned.as_slice()?, false);
        assert_eq!(pinned.as_slice()?, [1, 2]);

        let _readers = [first.upload(&pinned)?, second.upload(pinned.slice(1..)?)?];
        fake.host_uses(pinned.as_mut_slice()?, true);
    }
    second.copy(&x, &mut pinned)?;
    drop(pinned);
    Ok(())
}

#[test]
fn a_pointer_for_a_library_is_ordered_like_our_own_work() -> Result<()> {
    let fake = fake();
    let ([home, blas], read, write) = (fake.streams(), fake.kernel("r"), fake.kernel("w"));
    let mut x = home.zeros::<f32>(4)?;
    let pointer = x.ptr(&blas)?;
    // Work of ours between the two must not end the use early.
    launch(&read, &blas, &x)?;
    launch(&read, &blas, pointer)?;
    home.fill_zero(&mut x)?;
    launch(&write, &blas, x.ptr_mut(&blas)?)?;
    home.download(&x)?;
    Ok(())
}

#[test]
fn everything_can_be_dropped_in_any_order_on_any_thread() -> Result<()> {
    for order in 0..720 {
        let fake = fake();
        let (gpu, elsewhere) = (&fake.gpus[order % 2 * 2], &fake.gpus[1]);
        let (first, second) = (gpu.stream()?, gpu.stream()?);
        let kernel = fake.module(gpu.ordinal())?.kernel("rw")?;
        let (mut x, pinned) = (first.zeros::<u8>(4)?, gpu.pinned::<u8>(4)?);
        let mut graph = gpu.capture(|stream| launch(&kernel, stream, (&pinned, &mut x)))?;
        unsafe { graph.launch(&second) }?;
        launch(&kernel, &first, (&pinned, &mut x))?;

        let mut owners: Vec<Box<dyn Send>> =
            vec![Box::new(first), Box::new(second), Box::new(kernel)];
        owners.extend([Box::new(x) as Box<dyn Send>, Box::new(pinned), Box::new(graph)]);
        let drop_all = || {
            let context = [CUcontext::default(), elsewhere.raw_context()][order / 2 % 2];
            unsafe { cuCtxSetCurrent(context) }.unwrap();
            (1..=6).rev().fold(order, |order, left| {
                drop(owners.remove(order % left));
                order / left
            });
            assert_eq!(cuCtxGetCurrent().unwrap(), context, "a drop changed the thread's context");
        };
        thread::scope(|scope| scope.spawn(drop_all).join().unwrap());
    }
    Ok(())
}

#[test]
fn forgetting_only_leaks() -> Result<()> {
    let mut fake = fake();
    let [first, second] = fake.streams();
    let (mut x, mut pinned) = (first.upload(&[1u8, 2])?, fake.gpus[0].pinned::<u8>(2)?);
    first.copy(&x, &mut pinned)?;
    mem::forget(first);
    #[allow(clippy::forget_non_drop)]
    mem::forget(x.view_mut());
    second.fill_zero(&mut x)?;
    fake.host_uses(pinned.as_slice()?, false);
    mem::forget(x);
    fake.calls();
    drop((pinned, second));
    // The stream and the buffer.
    fake.leaks = 2;
    Ok(())
}

#[test]
fn threads_may_read_one_buffer_through_shared_and_own_streams() -> Result<()> {
    let fake = fake();
    let (streams, read) = (fake.streams::<3>(), fake.kernel("r"));
    let mut x = streams[0].zeros::<u8>(4)?;
    for _ in 0..200 {
        thread::scope(|scope| {
            for stream in [1, 1, 1, 2].map(|index| &streams[index]) {
                let (x, read) = (&x, &read);
                scope.spawn(move || (0..3).for_each(|_| launch(read, stream, x).unwrap()));
            }
        });
        streams[0].fill_zero(&mut x)?;
    }
    Ok(())
}

#[test]
fn a_buffer_forgets_streams_that_are_gone_and_done() -> Result<()> {
    let fake = fake();
    let ([home], read) = (fake.streams(), fake.kernel("r"));
    let x = home.zeros::<u8>(4)?;
    for _ in 0..100 {
        let [stream] = fake.streams();
        launch(&read, &stream, &x)?;
        drop(stream);
        fake.gpus[0].synchronize()?;
    }
    assert!(fake.objects() < 8, "{} objects", fake.objects());
    Ok(())
}

#[test]
fn borrowed_memory_goes_back_in_order_and_nothing_borrowed_is_freed() -> Result<()> {
    let fake = fake();
    let ([theirs, ours], write) = (fake.streams(), fake.kernel("w"));
    let mut their_memory = theirs.zeros::<u8>(4)?;
    for stream_goes_first in [false, true] {
        let address = their_memory.ptr_mut(&theirs)?;
        let borrowed = unsafe { Stream::borrow_raw(&fake.gpus[0], theirs.raw()) }?;
        let mut buffer = unsafe { Buffer::borrow_raw(&borrowed, address, 4) }?;
        launch(&write, &ours, &mut buffer)?;
        if stream_goes_first {
            drop((borrowed, buffer));
        } else {
            drop((buffer, borrowed));
            assert!(!ours.is_done()?, "the host waited");
        }
        launch(&write, &theirs, address)?;
    }
    Ok(())
}

#[test]
fn the_host_waits_for_borrowed_memory_whose_stream_went_first() -> Result<()> {
    let fake = fake();
    let [theirs, other] = fake.streams();
    let mut their_memory = other.zeros::<u8>(4)?;
    let address = their_memory.ptr_mut(&theirs)?;
    let mut buffer = unsafe { Buffer::borrow_raw(&theirs, address, 4) }?;
    theirs.fill_zero(&mut buffer)?;
    drop((theirs, buffer));
    launch(&fake.kernel("w"), &other, address)?;
    other.synchronize()
}

#[test]
fn a_buffer_outlives_the_borrowed_stream_that_wrote_it() -> Result<()> {
    let fake = fake();
    let [theirs, ours] = fake.streams();
    let borrowed = unsafe { Stream::borrow_raw(&fake.gpus[0], theirs.raw()) }?;
    let x = borrowed.zeros::<u8>(2)?;
    drop((borrowed, theirs));
    assert_eq!(ours.download(&x)?, [0, 0]);

    let refused =
        |gpu, raw: CUstream| unsafe { Stream::borrow_raw(&fake.gpus[gpu], raw) }.unwrap_err();
    assert!(refused(1, ours.raw()).to_string().contains("not of GPU 1"));
    assert!(
        refused(0, ctk_core::sys::driver::CU_STREAM_PER_THREAD).to_string().contains("each thread")
    );
    Ok(())
}

#[test]
fn a_global_is_read_after_the_kernels_of_its_module() -> Result<()> {
    let fake = fake();
    let ([first, second], kernel) = (fake.streams(), fake.kernel("i"));
    let global = kernel.module().global::<u32>("table")?;
    launch(&kernel, &first, 1)?;
    unsafe { global.write(&second, &[3, 4]) }?;
    launch(&kernel, &first, 1)?;
    assert_eq!(global.read(&second)?, [3, 4]);
    assert!(fake.follows(&second, &first));
    assert!(unsafe { global.write(&second, &[3]) }.is_err());
    assert!(kernel.module().global::<[u8; 3]>("table").is_err());
    Ok(())
}
