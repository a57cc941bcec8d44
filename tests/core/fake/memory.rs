//! Lengths, views and devices that do not fit are errors.

use std::ops::Bound;

use ctk_core::bytemuck::{Pod, Zeroable};
use ctk_core::sys::driver::CUresult;
use ctk_core::{ErrorKind, Result, half};

use crate::fake::{fake, launch};

#[track_caller]
pub fn refused<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn every_kind_of_copy_moves_the_elements() -> Result<()> {
    let fake = fake();
    for (here, there) in [(0, 1), (2, 0)] {
        let (stream, peer) = (fake.gpus[here].stream()?, fake.gpus[there].stream()?);
        let mut pinned = fake.gpus[there].pinned(4)?;
        assert_eq!(pinned.as_slice()?, [half::f16::ZERO; 4]);
        let values = [1.0, 2.0, 3.0, 4.0].map(half::f16::from_f32);

        let (x, mut y) = (stream.upload(&values)?, stream.zeros(4)?);
        assert!(fake.slices_are_free());
        stream.copy(x.slice(2..)?, y.slice_mut(..2)?)?;
        stream.copy(&values[..1], y.slice_mut(3..=3)?)?;
        let mut pulled = peer.upload(&y)?;
        stream.copy(x.slice(1..2)?, pulled.slice_mut(2..3)?)?;
        peer.copy(&pulled, &mut pinned)?;
        let mut out = vec![half::f16::ZERO; 4];
        stream.copy(&pinned, &mut out)?;
        assert!(fake.slices_are_free());
        assert_eq!(out, [values[2], values[3], values[1], values[0]]);

        stream.fill_zero(y.slice_mut(1..)?)?;
        stream.fill_zero(&mut out[..3])?;
        assert_eq!(stream.download(y.view().cast::<u32>()?)?, [values[2].to_bits().into(), 0]);
        assert_eq!(out[2..], [half::f16::ZERO, values[0]]);
    }
    Ok(())
}

#[test]
fn nothing_is_allocated_or_copied_for_no_bytes() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let (empty, mut pinned) = (stream.upload(&[0u64; 0])?, fake.gpus[0].pinned::<u64>(0)?);
    stream.copy(&empty, &mut pinned)?;
    assert_eq!((stream.download(&empty)?, pinned.as_mut_slice()?.len()), (vec![], 0));
    assert_eq!(stream.download(&stream.zeros::<()>(usize::MAX)?)?.len(), usize::MAX);
    assert_eq!(fake.calls().iter().find(|call| call.starts_with("cuMem")), None);
    Ok(())
}

#[test]
fn a_size_that_overflows_is_refused_and_one_too_large_is_out_of_memory() {
    let fake = fake();
    let [stream] = fake.streams();
    for len in [usize::MAX, usize::MAX / 8 + 2, usize::MAX / 16 + 1] {
        refused(stream.zeros::<u64>(len), "exceed the address space");
        refused(fake.gpus[0].pinned::<u64>(len), "exceed the address space");
    }
    let error = stream.zeros::<u8>(2 << 30).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert_eq!(error.status(), Some(CUresult::CUDA_ERROR_OUT_OF_MEMORY));
    assert_eq!(error.log(), Some("the fake has 1 GB"));
    let (explanation, hint) = (error.call().unwrap().explanation().unwrap(), error.hint().unwrap());
    ctk_testkit::assert_has(
        &format!("{error:?}"),
        &["cuMemAllocFromPoolAsync", explanation, "1 GB", hint],
    );
}

#[test]
fn an_error_has_no_log_line_of_an_earlier_call() {
    let fake = fake();
    let [stream] = fake.streams();
    assert!(
        unsafe { ctk_core::sys::driver::cuMemAlloc(&mut Default::default(), 2 << 30) }
            .result()
            .is_err()
    );
    fake.fail_in(0);
    assert_eq!(stream.record().unwrap_err().log(), None);
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn a_view_stays_in_range() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let mut x = stream.zeros::<u16>(4)?;
    refused(x.slice(..5), "0..5 is not a part of 4 elements");
    refused(x.slice(5..), "not a part");
    refused(x.slice(3..2), "not a part");
    refused(x.slice_mut(..=usize::MAX), "not a part");
    refused(x.slice((Bound::Excluded(usize::MAX), Bound::Unbounded)), "not a part");
    refused(x.slice(1..3)?.slice(1..3), "not a part of 2");
    assert!(x.slice(4..)?.is_empty());
    refused(x.slice(..3)?.cast::<u32>(), "are not whole u32s");
    refused(x.slice_mut(1..3)?.cast::<u32>(), "are not whole u32s");
    refused(x.view().cast::<()>(), "are not whole");
    Ok(())
}

#[test]
fn a_type_that_the_driver_does_not_align_is_refused() {
    #[derive(Clone, Copy)]
    #[repr(C, align(512))]
    struct Wide([u8; 512]);
    unsafe impl Zeroable for Wide {}
    unsafe impl Pod for Wide {}
    refused(fake().gpus[0].pinned::<Wide>(1), "not aligned to 512");
}

#[test]
fn copies_of_unequal_lengths_are_refused() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let (x, mut y) = (stream.zeros::<u8>(3)?, stream.zeros(4)?);
    refused(stream.copy(&x, &mut y), "cannot copy 3 elements to a place for 4");
    refused(stream.copy(&[0; 5], &mut y), "cannot copy 5");
    refused(stream.copy(&x, &mut [0; 2]), "for 2");
    refused(stream.copy(&x, &mut fake.gpus[0].pinned(2)?), "for 2");
    Ok(())
}

#[test]
fn the_wrong_device_is_refused() -> Result<()> {
    let fake = fake();
    let ([home], other) = (fake.streams(), fake.gpus[1].stream()?);
    let (mut x, y) = (home.zeros::<u8>(1)?, home.zeros::<u8>(1)?);
    let words = "of GPU 0 was used on a stream of GPU 1";
    refused(other.download(&x), words);
    refused(other.fill_zero(&mut x), words);
    refused(other.copy(&y, &mut x), words);
    refused(other.copy(&fake.gpus[2].stream()?.zeros(1)?, &mut x), "on a stream of GPU 1");
    refused(x.ptr(&other), words);
    refused(launch(&fake.module(1)?.kernel("r")?, &other, &x), words);
    refused(launch(&fake.kernel("i"), &other, 1), words);
    refused(fake.module(0)?.global::<u8>("table")?.read(&other), words);
    refused(
        unsafe { fake.gpus[0].capture(|it| it.fill_zero(&mut x))?.launch(&other) },
        "cannot run on GPU 1",
    );
    refused(home.record()?.duration_since(&other.record()?), "no common clock");
    Ok(())
}

#[test]
fn peer_access_covers_the_pool_too() -> Result<()> {
    let fake = fake();
    assert!(fake.gpus[0].enable_peer_access(&fake.gpus[1])?);
    assert!(!fake.gpus[0].enable_peer_access(&fake.gpus[2])?);
    assert!(!fake.gpus[1].enable_peer_access(&fake.gpus[0])?);
    assert_eq!(fake.calls(), ["context of 1 for 0", "pool of 1 for 0"]);
    Ok(())
}
