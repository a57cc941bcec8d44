//! What becomes of memory and modules after their drop.

use std::sync::Arc;

use ctk_core::{Buffer, ErrorKind, Result};

use crate::fake::{fake, launch};

const MB: usize = 1 << 20;

#[test]
fn the_limit_is_on_idle_memory_however_much_is_in_use() -> Result<()> {
    let fake = fake();
    let (gpu, [stream]) = (&fake.gpus[0], fake.streams());
    assert_eq!(gpu.pool_idle_limit(), gpu.total_memory()? / 16);
    gpu.set_pool_idle_limit(3 * MB)?;
    // Another test may have leaked a few bytes.
    assert_eq!(fake.threshold() / MB, 3);
    let weights = unsafe { stream.uninit::<u8>(20 * MB) }?;
    assert_eq!(fake.threshold() / MB, 23);
    drop(weights);
    assert_eq!((fake.threshold() / MB, gpu.pool_idle_bytes()?), (3, 20 * MB));
    gpu.trim_pool()?;
    assert_eq!(gpu.pool_idle_bytes()?, 0);
    gpu.set_pool_idle_limit(gpu.total_memory()? / 16)
}

#[test]
fn an_allocation_waits_for_pending_frees_before_it_fails() -> Result<()> {
    let fake = fake();
    let ([stream, first, second], read) = (fake.streams(), fake.kernel("r"));
    fake.set_capacity(100);
    for readers in [&[][..], &[&first], &[&first, &second]] {
        let x = stream.zeros::<u8>(60)?;
        readers.iter().try_for_each(|reader| launch(&read, reader, &x))?;
        assert_eq!(stream.zeros::<u8>(75).unwrap_err().kind(), ErrorKind::OutOfMemory);
        drop(x);
        stream.zeros::<u8>(75)?;
    }
    drop(fake.gpus[0].stream()?.zeros::<u8>(60)?);
    stream.zeros::<u8>(75).map(drop)
}

#[test]
fn a_buffer_that_a_long_kernel_uses_holds_up_no_other_free() -> Result<()> {
    let fake = fake();
    let ([home, slow, first, second], read) = (fake.streams(), fake.kernel("r"));
    let share = |bytes, readers: [_; 2]| {
        let x = home.zeros::<u8>(bytes)?;
        readers.into_iter().try_for_each(|reader| launch(&read, reader, &x))
    };
    share(1, [&slow, &first])?;
    for _ in 0..10 {
        share(1000, [&first, &second])?;
        first.synchronize().and(second.synchronize())?;
        assert_eq!(fake.pooled_bytes(), 1);
    }
    assert!(!slow.is_done()? && !fake.follows(&home, &slow) && !fake.follows(&first, &slow));
    Ok(())
}

#[test]
fn a_host_that_runs_ahead_holds_no_more_dropped_memory_than_the_limit() -> Result<()> {
    let fake = fake();
    let (gpu, [home, first, second], read) = (&fake.gpus[0], fake.streams(), fake.kernel("r"));
    gpu.set_pool_idle_limit(3 * MB)?;
    for readers in [&[&first][..], &[&first, &second]] {
        let mut ends = Vec::new();
        for round in 0..6 {
            let x = unsafe { home.uninit::<u8>(MB) }?;
            let waited = ends.iter().filter(|end| fake.follows_event(&home, end)).count();
            assert_eq!(waited, round.max(2) - 2);
            readers.iter().try_for_each(|reader| launch(&read, reader, &x))?;
            ends.push(first.record()?);
        }
        gpu.synchronize()?;
    }
    gpu.set_pool_idle_limit(gpu.total_memory()? / 16)
}

#[test]
fn dropped_pinned_memory_and_modules_wait_for_a_call_that_may_block() -> Result<()> {
    let fake = fake();
    let (gpu, [stream], kernel) = (&fake.gpus[0], fake.streams(), fake.kernel("w"));
    let frees = || {
        let mut calls = fake.calls();
        calls.retain(|call| {
            ["FreeHost", "Unload", "Synchronize"].iter().any(|word| call.contains(word))
        });
        calls
    };
    let (mut idle, mut busy) = (gpu.pinned::<u8>(100)?, gpu.pinned::<u8>(100)?);
    idle.as_mut_slice()?.fill(7);
    launch(&kernel, &stream, &mut busy)?;
    let addresses = [busy.raw(), idle.raw()];
    drop((busy, idle, kernel));

    let combined = gpu.pinned_write_combined::<u8>(100)?;
    assert!(fake.calls().contains(&"pinned flags 7".into()));
    let (reused, new) = (gpu.pinned::<u8>(90)?, gpu.pinned::<u8>(100)?);
    assert_eq!((reused.raw(), reused.as_slice()?), (addresses[1], &[0; 90][..]));
    assert!(!addresses.contains(&new.raw()) && !addresses.contains(&combined.raw()));
    assert_eq!(frees(), [""; 0]);
    gpu.synchronize()?;
    assert_eq!(frees(), ["cuCtxSynchronize", "cuMemFreeHost", "cuModuleUnload"]);

    drop((fake.module(0)?, gpu.pinned::<u8>(gpu.pool_idle_limit() + 1)?));
    fake.module(0)?;
    assert_eq!(frees(), ["cuMemFreeHost", "cuModuleUnload"]);
    Ok(())
}

#[test]
fn a_foreign_buffer_keeps_its_owner_until_its_work_and_graphs_are_gone() -> Result<()> {
    let fake = fake();
    let [theirs, ours] = fake.streams();
    let mut memory = theirs.upload(&[7u8])?;
    let (start, owner) = (memory.ptr_mut(&theirs)?, Arc::new(memory));
    let alive = Arc::downgrade(&owner);
    let buffer = unsafe { Buffer::from_owner(&theirs, start, 1, owner) }?;
    let (mut graph, copy) = ours.capture(|| ours.upload(&buffer))?;
    drop((buffer, theirs));
    unsafe { graph.launch(&ours) }?;
    assert!(alive.upgrade().is_some());
    drop(graph);
    assert!(alive.upgrade().is_none());
    assert_eq!(ours.download(&copy)?, [7]);
    Ok(())
}

#[test]
fn a_small_upload_takes_the_memory_of_a_dropped_one_only_on_its_own_stream() -> Result<()> {
    let fake = fake();
    let [stream, other] = fake.streams();
    let address = stream.upload(&[1u8; 64])?.raw();
    assert_ne!(other.upload(&[2u8; 64])?.raw(), address);
    let again = stream.upload(&[3u8; 64])?;
    assert_eq!((again.raw(), other.download(&again)?), (address, vec![3; 64]));
    // Another stream has used it now.
    drop(again);
    assert_ne!(stream.upload(&[4u8; 64])?.raw(), address);
    stream.synchronize()?;
    assert_eq!(fake.pooled_bytes(), 0);

    drop((0..100).map(|_| stream.upload(&[5u8; 64])).collect::<Result<Vec<_>>>()?);
    assert_eq!(fake.pooled_bytes(), 16 * 64);
    fake.gpus[0].trim_pool()?;
    assert_eq!(fake.pooled_bytes(), 0);
    Ok(())
}
