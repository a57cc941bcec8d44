//! Fills, copies of rows, copies within a buffer, and disjoint views.

use ctk_core::bytemuck::Pod;
use ctk_core::{Copy2d, Result, Stream};

use crate::fake::{fake, launch};
use crate::memory::refused;

fn fills<T: Pod + PartialEq + std::fmt::Debug>(stream: &Stream, value: T) -> Result<()> {
    for len in [2, 3, 7, 66] {
        let (mut x, mut expected) = (stream.zeros::<T>(len)?, vec![T::zeroed(); len]);
        stream.fill(x.slice_mut(1..len - 1)?, value)?;
        expected[1..len - 1].fill(value);
        assert_eq!(stream.download(&x)?, expected);
        stream.fill(&mut expected, value)?;
        assert_eq!(expected, vec![value; len]);
    }
    Ok(())
}

#[test]
fn a_fill_sets_elements_of_any_size_and_alignment() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    fills(&stream, 7u8)?;
    fills(&stream, 0x0102u16)?;
    fills(&stream, 1.5f32)?;
    fills(&stream, 1.5f64)?;
    fills(&stream, -1i64)?;
    fills(&stream, [1u8, 2, 3])?;
    fills(&stream, [1u16, 2, 3])?;
    fills(&stream, ())?;
    let mut bytes = stream.zeros::<u8>(9)?;
    stream.fill(bytes.slice_mut(1..)?.cast()?, [1u8, 2, 3, 4])?;
    assert_eq!(stream.download(&bytes)?, [0, 1, 2, 3, 4, 1, 2, 3, 4]);
    Ok(())
}

#[test]
fn rows_are_copied_between_all_kinds_of_memory_and_stay_in_range() -> Result<()> {
    let fake = fake();
    let ([stream, other], mut pinned) = (fake.streams(), fake.gpus[0].pinned::<u16>(5)?);
    let shape = |source_stride, destination_stride| Copy2d {
        width: 2,
        height: 2,
        source_stride,
        destination_stride,
    };
    let (mut x, mut y, mut out) = (stream.zeros::<u16>(6)?, stream.zeros::<u16>(4)?, [9; 5]);
    stream.copy_2d(&[1, 2, 3, 4], x.slice_mut(1..)?, shape(2, 3))?;
    assert_eq!(stream.download(&x)?, [0, 1, 2, 0, 3, 4]);
    other.copy_2d(x.slice(1..)?, &mut y, shape(3, 2))?;
    stream.copy_2d(&y, &mut pinned, shape(2, 3))?;
    other.copy_2d(&pinned, &mut out, shape(3, 3))?;
    assert_eq!(out, [1, 2, 9, 3, 4]);

    refused(stream.copy_2d(&x, &mut y, shape(5, 2)), "do not fit in the source's 6 elements");
    refused(stream.copy_2d(&x, &mut y, shape(2, 3)), "do not fit in the destination's 4");
    refused(stream.copy_2d(&x, &mut y, shape(usize::MAX, 2)), "do not fit");
    refused(stream.copy_2d(&x, &mut y, shape(2, 1)), "less than the width");
    stream.copy_2d(&x, &mut y, Copy2d { height: 1, ..shape(usize::MAX, usize::MAX) })?;
    stream.copy_2d(&x, &mut y, Copy2d { height: 0, ..shape(0, 0) })?;
    assert_eq!(stream.download(&y)?, [0, 1, 3, 4]);
    Ok(())
}

#[test]
fn rows_are_copied_one_by_one_if_the_driver_refuses_their_stride() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    for stride in [3, 2000] {
        let gather = Copy2d { width: 2, height: 2, source_stride: stride, destination_stride: 2 };
        let scatter = Copy2d { source_stride: 2, destination_stride: stride, ..gather };
        let (mut x, mut y) = (stream.zeros::<u8>(stride + 2)?, stream.zeros::<u8>(4)?);
        stream.copy_2d(&[1, 2, 3, 4], &mut x, scatter)?;
        assert!(fake.slices_are_free());
        stream.copy_2d(&x, &mut y, gather)?;
        assert_eq!(stream.download(x.slice(stride - 1..)?)?, [0, 3, 4]);
        assert_eq!(stream.download(&y)?, [1, 2, 3, 4]);
    }

    // The first row is queued, and the second fails.
    let (x, mut out) = (stream.upload(&[7u8; 2002])?, [0; 4]);
    let gather = Copy2d { width: 2, height: 2, source_stride: 2000, destination_stride: 2 };
    fake.fail_in(1);
    assert!(stream.copy_2d(&x, &mut out, gather).is_err());
    assert!(fake.slices_are_free());
    assert_eq!(out, [7, 7, 0, 0]);
    Ok(())
}

#[test]
fn a_copy_within_a_buffer_may_not_overlap() -> Result<()> {
    let fake = fake();
    let [stream] = fake.streams();
    let mut x = stream.upload(&[1, 2, 3, 4, 5])?;
    stream.copy_within(&mut x, 0..2, 2)?;
    stream.copy_within(x.slice_mut(1..)?, 3.., 0)?;
    stream.copy_within(&mut x, 2..2, 2)?;
    assert_eq!(stream.download(&x)?, [1, 5, 1, 2, 5]);
    refused(stream.copy_within(&mut x, 0..2, 1), "0..2 and 1..3 overlap");
    refused(stream.copy_within(&mut x, 1..3, 0), "overlap");
    refused(stream.copy_within(&mut x, 0..2, 4), "not a part");
    refused(stream.copy_within(&mut x, 0..2, usize::MAX), "not a part");
    Ok(())
}

#[test]
fn disjoint_views_go_to_one_launch_or_to_several_streams() -> Result<()> {
    let fake = fake();
    let (streams, kernel) = (fake.streams::<2>(), fake.kernel("www"));
    let mut qkv = unsafe { streams[0].uninit::<u8>(5) }?;
    assert!(!fake.calls().iter().any(|call| call.contains("Memset")));
    let (q, mut kv) = qkv.split_at_mut(1)?;
    launch(&kernel, &streams[1], (q, kv.split_at_mut(2)?))?;
    for (index, page) in qkv.chunks_mut(2)?.enumerate() {
        streams[index % 2].fill(page, index as u8)?;
    }
    assert_eq!(streams[1].download(&qkv)?, [0, 0, 1, 1, 2]);
    assert_eq!(qkv.chunks_mut(usize::MAX)?.map(|chunk| chunk.len()).collect::<Vec<_>>(), [5]);
    refused(qkv.split_at_mut(6), "not a part");
    refused(qkv.chunks_mut(0).map(drop), "at least one");
    Ok(())
}
