//! Nothing waits for more than it must.

use ctk_core::Result;

use crate::fake::{fake, launch};

#[test]
fn a_pipeline_overlaps_however_its_kernels_get_the_buffers() -> Result<()> {
    for (way, launches) in [("launch", 1), ("library", 1), ("launch", 50)] {
        let fake = fake();
        let ([copies, kernels], read) = (fake.streams(), fake.kernel("r"));
        let mut staged = [fake.gpus[0].pinned::<u8>(8)?, fake.gpus[0].pinned(8)?];
        let mut buffers = [copies.zeros::<u8>(8)?, copies.zeros(8)?];
        for round in 0..100 {
            let (staged, buffer) = (&mut staged[round % 2], &mut buffers[round % 2]);
            fake.host_uses(staged.as_mut_slice()?, true);
            assert!(!copies.is_done()?, "the host waited for the other copy in round {round}");
            copies.copy(&*staged, &mut *buffer)?;
            // A buffer that many kernels use takes two rounds to learn how many events it needs.
            let is_learning = round < if launches == 1 { 1 } else { 4 };
            assert!(
                is_learning || !fake.follows(&copies, &kernels),
                "{way}: round {round} does not overlap"
            );
            (0..launches).try_for_each(|_| match way {
                "launch" => launch(&read, &kernels, &*buffer),
                _ => kernels.with_pointers(&*buffer, |pointer| launch(&read, &kernels, pointer)),
            })?;
        }
    }
    Ok(())
}

#[test]
fn a_large_upload_crosses_the_bus_before_it_waits_for_a_lent_pointer() -> Result<()> {
    let fake = fake();
    let ([copies, kernels], read) = (fake.streams(), fake.kernel("r"));
    let (mut host, mut x) = (fake.gpus[0].pinned::<u8>(1 << 20)?, copies.zeros::<u8>(1 << 20)?);
    launch(&read, &kernels, x.ptr(&kernels)?)?;
    host.as_mut_slice()?.fill(7);
    fake.calls();
    copies.copy(&host, &mut x)?;
    let mut calls = fake.calls();
    calls.retain(|call| call == "cuMemcpyAsync" || call == "cuStreamWaitEvent");
    assert_eq!(calls, ["cuMemcpyAsync", "cuStreamWaitEvent", "cuMemcpyAsync"]);
    assert!(copies.download(&x)? == host.as_slice()?);
    Ok(())
}

#[test]
fn each_layer_is_used_as_soon_as_it_has_arrived() -> Result<()> {
    for from_host in [true, false] {
        let fake = fake();
        let ([loads, kernels], read) = (fake.streams(), fake.kernel("r"));
        let host = fake.gpus[0].pinned::<u8>(256 << 10)?;
        let load = |_| match from_host {
            true => loads.upload(&host),
            false => loads.zeros(8).and_then(|layer| loads.record().and(Ok(layer))),
        };
        for (index, layer) in (0..40).map(load).collect::<Result<Vec<_>>>()?.iter().enumerate() {
            launch(&read, &kernels, layer)?;
            assert_eq!(fake.follows(&kernels, &loads), index == 39, "layer {index}");
        }
    }
    Ok(())
}

#[test]
fn a_buffer_that_the_host_has_waited_for_makes_no_stream_wait() -> Result<()> {
    let fake = fake();
    let ([first, second], read) = (fake.streams(), fake.kernel("r"));
    let waits: [&dyn Fn() -> Result<()>; 3] =
        [&|| first.synchronize(), &|| first.record()?.synchronize(), &|| {
            fake.gpus[0].synchronize()
        }];
    for wait in waits {
        let weights = first.zeros::<u8>(4)?;
        wait()?;
        let _busy = first.zeros::<u8>(4)?;
        fake.calls();
        launch(&read, &second, &weights)?;
        assert_eq!(fake.calls(), ["cuLaunchKernel"]);
    }
    Ok(())
}

#[test]
fn a_small_upload_returns_at_once_and_its_slice_may_then_change() -> Result<()> {
    let fake = fake();
    let ([stream, other], mut pinned) = (fake.streams(), fake.gpus[0].pinned::<u8>(64 << 10)?);
    let (mut pageable, mut uploads) = (vec![0u8; 50_000], Vec::new());
    for value in 0..20 {
        for slice in [pinned.as_mut_slice()?, &mut pageable] {
            fake.host_uses(slice, true);
            slice.fill(value);
            uploads.push((stream.upload(&*slice)?, vec![value; slice.len()]));
        }
        if value == 10 {
            assert!(!fake.calls().iter().any(|call| call.contains("Synchronize")));
            stream.synchronize()?;
        }
    }
    drop(stream);
    let _another = fake.streams::<1>();
    for (buffer, elements) in uploads {
        assert!(other.download(&buffer)? == elements);
    }
    let _too_large_to_stage = other.upload(&vec![0u8; (64 << 10) + 1])?;
    assert!(other.is_done()?);
    Ok(())
}

#[test]
fn a_loan_of_one_part_outlasts_the_uses_of_another() -> Result<()> {
    let fake = fake();
    let ([library, other], write) = (fake.streams(), fake.kernel("w"));
    let mut x = other.zeros::<u8>(2)?;
    let (mut left, right) = x.split_at_mut(1)?;
    let pointer = left.ptr_mut(&library)?;
    other.fill_zero(right)?;
    // The fake judges whole allocations, so it must be shown that these two are apart.
    library.wait(&other.record()?)?;
    launch(&write, &library, pointer)?;
    other.download(&x).map(drop)
}
