//! Uses memory in its several forms: pitched, sampled, pooled, mapped and tiled.

use super::gpu::read;
use super::prelude::*;
use crate::reference::N;

/// The row-major indices of a rectangle within rows of `pitch` elements.
fn rectangle((x, y): (u32, u32), (width, height): (u32, u32), pitch: u32) -> Vec<u32> {
    (y..y + height).flat_map(|row| (x..x + width).map(move |column| row * pitch + column)).collect()
}

/// One assignment serves both the plain `id` of 13.1 and the anonymous union of 13.2.
#[allow(clippy::field_reassign_with_default)]
fn location(device: CUdevice) -> CUmemLocation {
    let mut location = CUmemLocation::default();
    location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
    location.id = device.0;
    location
}

#[test]
#[ignore = "needs a GPU"]
fn a_2d_copy_moves_one_rectangle() -> Outcome {
    let _gpu = Gpu::first()?;
    let source: Vec<u32> = (0..37 * 20).collect();
    unsafe {
        let (target, pitch) = cu::cuMemAllocPitch(50 * 4, 16, 4)?;
        let row = pitch / 4;
        cu::cuMemsetD32(target, 0, row * 16)?;
        cu::cuMemcpy2D(&CUDA_MEMCPY2D {
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
            srcHost: source.as_ptr().cast(),
            srcPitch: 37 * 4,
            srcXInBytes: 3 * 4,
            srcY: 2,
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
            dstDevice: target,
            dstPitch: pitch,
            dstXInBytes: 11 * 4,
            dstY: 5,
            WidthInBytes: 13 * 4,
            Height: 7,
            ..Default::default()
        })?;

        let mut expected = vec![0; row * 16];
        let places = rectangle((11, 5), (13, 7), row as u32);
        for (place, value) in places.into_iter().zip(rectangle((3, 2), (13, 7), 37)) {
            expected[place as usize] = value;
        }
        assert_same(&read(target, row * 16)?, &expected);
        Ok(cu::cuMemFree(target)?)
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_texture_filters_and_has_a_border() -> Outcome {
    const WIDTH: usize = 24;
    const HEIGHT: usize = 5;
    const BORDER: f32 = -64.0;
    let gpu = Gpu::first()?;
    let texels: Vec<f32> = (0..WIDTH * HEIGHT).map(|i| (i * i % 101) as f32).collect();
    let out = Buffer::<f32>::zeroed(texels.len())?;
    unsafe {
        let array = cu::cuArrayCreate(&CUDA_ARRAY_DESCRIPTOR {
            Width: WIDTH,
            Height: HEIGHT,
            Format: CUarray_format::CU_AD_FORMAT_FLOAT,
            NumChannels: 1,
        })?;
        cu::cuMemcpy2D(&CUDA_MEMCPY2D {
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
            srcHost: texels.as_ptr().cast(),
            srcPitch: WIDTH * 4,
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_ARRAY,
            dstArray: array,
            WidthInBytes: WIDTH * 4,
            Height: HEIGHT,
            ..Default::default()
        })?;

        let kind = CUresourcetype::CU_RESOURCE_TYPE_ARRAY;
        let mut resource = CUDA_RESOURCE_DESC { resType: kind, ..Default::default() };
        resource.res.array.hArray = array;
        let sampling = CUDA_TEXTURE_DESC {
            addressMode: [CUaddress_mode::CU_TR_ADDRESS_MODE_BORDER; 3],
            filterMode: CUfilter_mode::CU_TR_FILTER_MODE_LINEAR,
            borderColor: [BORDER, 0.0, 0.0, 0.0],
            ..Default::default()
        };
        let texture = cu::cuTexObjectCreate(&resource, &sampling, None)?;
        assert_eq!(cu::cuTexObjectGetResourceDesc(texture)?.res.array.hArray, array);

        let (kernel, shape) = (gpu.kernel(c"sample")?, (HEIGHT as u32, WIDTH as u32));
        let mut arguments = [argument(&texture), argument(&out.address)];
        launch(kernel, shape, CUstream::default(), &mut arguments)?;
        cu::cuCtxSynchronize()?;
        cu::cuTexObjectDestroy(texture)?;
        cu::cuArrayDestroy(array)?;
    }
    let left = |i| if i % WIDTH == 0 { BORDER } else { texels[i - 1] };
    let expected: Vec<_> = (0..texels.len()).map(|i| (left(i) + texels[i]) / 2.0).collect();
    assert_same(&out.read()?, &expected);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_pool_lends_memory_and_counts_it() -> Outcome {
    let gpu = Gpu::first()?;
    gpu.require(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)?;
    let (saxpy, stream) = (Saxpy::from_ptx()?, CUstream::default());
    unsafe {
        let pool = cu::cuMemPoolCreate(&CUmemPoolProps {
            allocType: CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            location: location(gpu.device),
            ..Default::default()
        })?;
        let used = || {
            let (mut bytes, what) = (0u64, CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_CURRENT);
            cu::cuStreamSynchronize(stream)?;
            cu::cuMemPoolGetAttribute(pool, what, (&raw mut bytes).cast()).map(|()| bytes as usize)
        };

        let y = cu::cuMemAllocFromPoolAsync(Saxpy::BYTES, pool, stream)?;
        cu::cuMemcpyDtoDAsync(y, saxpy.y.address, Saxpy::BYTES, stream)?;
        saxpy.launch_into(y, stream)?;
        assert_same(&read(y, N as usize)?, &reference::on_cpu(&reference::y(), 1));
        assert!(used()? >= Saxpy::BYTES);
        cu::cuMemFreeAsync(y, stream)?;
        assert_eq!(used()?, 0);
        Ok(cu::cuMemPoolDestroy(pool)?)
    }
}

#[test]
#[ignore = "needs a GPU"]
fn virtual_memory_maps_one_allocation_twice() -> Outcome {
    let gpu = Gpu::first()?;
    gpu.require(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)?;
    let (saxpy, location) = (Saxpy::from_ptx()?, location(gpu.device));
    let type_ = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
    let properties = CUmemAllocationProp { type_, location, ..Default::default() };
    let flags = CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    unsafe {
        let minimum = CUmemAllocationGranularity_flags::CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        let granule = cu::cuMemGetAllocationGranularity(&properties, minimum)?;
        let size = Saxpy::BYTES.next_multiple_of(granule);
        let allocation = cu::cuMemCreate(size, &properties, 0)?;
        let told = cu::cuMemGetAllocationPropertiesFromHandle(allocation)?.location;
        assert_eq!((told.type_, told.id), (location.type_, gpu.device.0));

        let first = cu::cuMemAddressReserve(2 * size, 0, CUdeviceptr(0), 0)?;
        let second = CUdeviceptr(first.0 + size as u64);
        cu::cuMemMap(first, size, 0, allocation, 0)?;
        cu::cuMemMap(second, size, 0, allocation, 0)?;
        cu::cuMemSetAccess(first, 2 * size, &[CUmemAccessDesc { location, flags }])?;
        assert_eq!(cu::cuMemGetAccess(&location, second)?, u64::from(flags.0));

        cu::cuMemcpyDtoD(first, saxpy.y.address, Saxpy::BYTES)?;
        saxpy.launch_into(first, CUstream::default())?;
        assert_same(&read(second, N as usize)?, &reference::on_cpu(&reference::y(), 1));

        cu::cuMemUnmap(first, size)?;
        cu::cuMemUnmap(second, size)?;
        cu::cuMemRelease(allocation)?;
        Ok(cu::cuMemAddressFree(first, 2 * size)?)
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_tensor_map_fetches_one_box() -> Outcome {
    let gpu = Gpu::first()?;
    gpu.require(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED)?;
    let tensor = Buffer::new(&(0..64 * 32).collect::<Vec<u32>>())?;
    let (out, x, y) = (Buffer::zeroed(16 * 8)?, 20, 9);
    unsafe {
        let map: CUtensorMap = cu::cuTensorMapEncodeTiled(
            CUtensorMapDataType::CU_TENSOR_MAP_DATA_TYPE_UINT32,
            tensor.address.0 as *mut _,
            &[64, 32],
            [64 * 4].as_ptr(),
            &[16, 8],
            &[1, 1],
            CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
            CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_NONE,
            CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_NONE,
            CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )?;
        let mut arguments = [argument(&map), argument(&x), argument(&y), argument(&out.address)];
        launch(gpu.kernel(c"fetch_box")?, (1, 1), CUstream::default(), &mut arguments)?;
    }
    assert_same(&out.read()?, &rectangle((x, y), (16, 8), 64));
    Ok(())
}
