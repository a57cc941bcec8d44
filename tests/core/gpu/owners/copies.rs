//! Fills, copies of rows, disjoint views, and the ways for memory to change streams.

use std::thread;

use ctk_core::{Copy2d, EventOptions, Result};

use super::{Gpu, N};

#[test]
#[ignore = "needs a GPU"]
fn fills_and_copies_of_rows_reach_exactly_their_elements() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    let (mut wide, mut odd) = (stream.zeros::<f64>(N)?, stream.zeros::<[u8; 3]>(5)?);
    let (mut graph, ()) = stream.capture(|| stream.fill(&mut wide, 0.1))?;
    unsafe { graph.launch(&stream) }?;
    stream.fill(odd.slice_mut(1..4)?, [1, 2, 3])?;
    assert_eq!(stream.download(&wide)?, [0.1; N]);
    assert_eq!(stream.download(&odd)?, [[0; 3], [1, 2, 3], [1, 2, 3], [1, 2, 3], [0; 3]]);

    let shape = |source_stride, destination_stride| Copy2d {
        width: 2,
        height: 2,
        source_stride,
        destination_stride,
    };
    let (mut x, mut y, mut out) = (stream.zeros::<u16>(6)?, stream.zeros::<u16>(4)?, [9; 5]);
    let mut pinned = gpu.device.pinned_write_combined::<u16>(5)?;
    stream.fill(&mut pinned, 0x0102)?;
    stream.copy_2d(&[1, 2, 3, 4], x.slice_mut(1..)?, shape(2, 3))?;
    stream.copy_2d(x.slice(1..)?, &mut y, shape(3, 2))?;
    stream.copy_2d(&y, &mut pinned, shape(2, 3))?;
    stream.copy_2d(&pinned, &mut out, shape(3, 3))?;
    stream.copy_within(&mut x, 4.., 0)?;
    stream.record_with(EventOptions::new().blocking().interprocess())?.synchronize()?;
    assert_eq!((pinned.as_slice()?, out), (&[1, 2, 0x0102, 3, 4][..], [1, 2, 9, 3, 4]));
    assert_eq!(stream.download(&x)?, [3, 4, 2, 0, 3, 4]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn threads_write_disjoint_pages_on_their_own_streams() -> Result<()> {
    let gpu = Gpu::open()?;
    let (device, kernel, stream) =
        (&gpu.device, gpu.module.kernel("slow_copy")?, gpu.device.stream()?);
    let mut cache = stream.zeros::<i32>(4 * N)?;
    for round in 0..5 {
        let write = |page, value: i32| {
            let (own, config) =
                (device.per_thread_stream()?, ctk_core::LaunchConfig::for_elements(N));
            unsafe {
                kernel.launch(
                    &own,
                    config,
                    (5 * value, &own.upload(&[round + value; N])?, page, N as i32),
                )
            }
        };
        thread::scope(|scope| {
            let pages = cache.chunks_mut(N)?.zip(0..);
            let writers: Vec<_> =
                pages.map(|(page, value)| scope.spawn(move || write(page, value))).collect();
            writers.into_iter().try_for_each(|writer| writer.join().unwrap())
        })?;
        assert_eq!(stream.download(&cache)?, [0, 1, 2, 3].map(|value| [round + value; N]).concat());
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn another_thread_waits_for_the_per_thread_stream() -> Result<()> {
    let gpu = Gpu::open()?;
    let (own, other) = (gpu.device.per_thread_stream()?, gpu.device.stream()?);
    let mut y = own.zeros::<i32>(N)?;
    gpu.run("slow_copy", &own, (100, &own.upload(&[7; N])?, &mut y))?;
    assert_eq!(thread::spawn(move || other.download(&y)).join().unwrap()?, [7; N]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_large_upload_leaves_a_lent_buffer_alone_until_its_stream_is_done() -> Result<()> {
    let gpu = Gpu::open()?;
    let (copies, library) = (gpu.device.stream()?, gpu.device.stream()?);
    let (mut x, mut seen) = (copies.zeros::<i32>(1 << 20)?, library.zeros::<i32>(N)?);
    let mut host = gpu.device.pinned::<i32>(1 << 20)?;
    for value in 1..4 {
        host.as_mut_slice()?.fill(value);
        gpu.run("slow_copy", &library, (50, x.ptr(&library)?, &mut seen))?;
        copies.copy(&host, &mut x)?;
        assert_eq!(library.download(&seen)?, [value - 1; N]);
    }
    assert!(copies.download(&x)? == host.as_slice()?);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn rows_are_copied_at_an_odd_stride_and_at_one_beyond_the_largest_pitch() -> Result<()> {
    let gpu = Gpu::open()?;
    let stream = gpu.device.stream()?;
    for stride in [3, (1 << 31) + 1] {
        let gather = Copy2d { width: 2, height: 2, source_stride: stride, destination_stride: 2 };
        let scatter = Copy2d { source_stride: 2, destination_stride: stride, ..gather };
        let (mut x, mut y) = (stream.zeros::<u8>(stride + 2)?, stream.zeros::<u8>(4)?);
        stream.copy_2d(&[1, 2, 3, 4], &mut x, scatter)?;
        stream.copy_2d(&x, &mut y, gather)?;
        assert_eq!(stream.download(x.slice(stride - 1..)?)?, [0, 3, 4]);
        assert_eq!(stream.download(&y)?, [1, 2, 3, 4]);
    }
    Ok(())
}
