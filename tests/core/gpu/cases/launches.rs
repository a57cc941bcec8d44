//! Launches in each way, with a struct argument and a grid whose every dimension differs.

use super::cuda::runtime::{self, checked as rt, cudaMemcpyKind, dim3, float4};
use super::prelude::*;

const GRID: [u32; 3] = [4, 3, 2];
const BLOCK: [u32; 3] = [5, 7, 3];
const NO_CLUSTER: [u32; 3] = [1, 1, 1];

#[repr(C)]
struct Stamp {
    tag: u8,
    weights: float4,
    offsets: [i16; 3],
    scale: f64,
}

/// Every sum of these is exact, so rounding plays no part.
static STAMP: Stamp = Stamp {
    tag: 201,
    weights: float4 { x: 0.5, y: 0.25, z: -0.125, w: 8.0 },
    offsets: [-3000, 17, 12345],
    scale: 1.5,
};

#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq)]
struct Record {
    block: [u32; 3],
    thread: [u32; 3],
    cluster_rank: u32,
    value: f32,
}

fn points([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..x * y * z).map(move |i| [i % x, i / x % y, i / x / y])
}

fn expected([width, height, depth]: [u32; 3]) -> Vec<Record> {
    let Stamp { tag, weights: float4 { x, y, z, w }, offsets, scale } = STAMP;
    let places = points(GRID).flat_map(|block| points(BLOCK).map(move |thread| (block, thread)));
    let record = |(i, (block, thread)): (usize, ([u32; 3], _))| Record {
        block,
        thread,
        cluster_rank: (block[2] % depth * height + block[1] % height) * width + block[0] % width,
        value: (scale * i as f64) as f32 + tag as f32 + offsets[i % 3] as f32 + [x, y, z, w][i % 4],
    };
    places.enumerate().map(record).collect()
}

#[test]
#[ignore = "needs a GPU"]
fn by_the_driver() -> Outcome {
    let gpu = Gpu::first()?;
    let (kernel, expected) = (gpu.kernel(c"record")?, expected(NO_CLUSTER));
    let out = Buffer::zeroed(expected.len())?;
    let mut arguments = [argument(&STAMP), argument(&out.address)];
    let ([gx, gy, gz], [bx, by, bz]) = (GRID, BLOCK);
    let (stream, arguments) = (CUstream::default(), arguments.as_mut_ptr());
    unsafe {
        cu::cuLaunchKernel(kernel, gx, gy, gz, bx, by, bz, 0, stream, arguments, null_mut())
    }?;
    assert_same(&out.read()?, &expected);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn in_clusters() -> Outcome {
    let gpu = Gpu::first()?;
    gpu.require(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH)?;
    let cluster @ [x, y, z] = [4, 1, 2];
    let (kernel, expected) = (gpu.kernel(c"record")?, expected(cluster));
    let out = Buffer::zeroed(expected.len())?;

    // The cluster comes second, so that the driver finds it only if the array's stride is right.
    let mut attributes = [CUlaunchAttribute::default(); 2];
    attributes[0].id = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PRIORITY;
    attributes[1].id = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attributes[1].value.clusterDim = CUlaunchAttributeValue_clusterDim { x, y, z };
    let config = CUlaunchConfig {
        gridDimX: GRID[0],
        gridDimY: GRID[1],
        gridDimZ: GRID[2],
        blockDimX: BLOCK[0],
        blockDimY: BLOCK[1],
        blockDimZ: BLOCK[2],
        attrs: attributes.as_mut_ptr(),
        numAttrs: 2,
        ..Default::default()
    };
    let mut arguments = [argument(&STAMP), argument(&out.address)];
    unsafe { cu::cuLaunchKernelEx(&config, kernel, arguments.as_mut_ptr(), null_mut()) }?;
    assert_same(&out.read()?, &expected);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn by_the_runtime() -> Outcome {
    let gpu = Gpu::first()?;
    let (cubin, expected) = (gpu.compile(KERNELS)?, expected(NO_CLUSTER));
    let size = size_of_val(&expected[..]);
    let [grid, block] = [GRID, BLOCK].map(|[x, y, z]| dim3 { x, y, z });
    unsafe {
        let library = rt::cudaLibraryLoadData(cubin.as_ptr().cast(), &[], &mut [], &[], &mut [])?;
        let kernel = rt::cudaLibraryGetKernel(library, c"record")?.0;
        for raw in [false, true] {
            let out = rt::cudaMalloc(size)?;
            rt::cudaMemset(out, 0, size)?;
            let mut arguments = [argument(&STAMP), argument(&out)];
            let (arguments, stream) = (arguments.as_mut_ptr(), CUstream::default());
            if raw {
                runtime::cudaLaunchKernel(kernel, grid, block, arguments, 0, stream).result()?;
            } else {
                rt::cudaLaunchKernel(kernel, grid, block, arguments, 0, stream)?;
            }
            let mut records = vec![Record::default(); expected.len()];
            let host = records.as_mut_ptr().cast();
            rt::cudaMemcpy(host, out, size, cudaMemcpyKind::cudaMemcpyDeviceToHost)?;
            rt::cudaFree(out)?;
            assert_same(&records, &expected);
        }
        rt::cudaLibraryUnload(library)?;
    }
    Ok(())
}
