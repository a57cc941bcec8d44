//! Wraps the calls and fields that CUDA 12 has in another form than CUDA 13.

use ctk_bindings::Error;

use super::cases::fields::{Field, Numbers, fields};
use super::cuda::driver::*;
use super::cuda::runtime::cudaDeviceProp;

pub unsafe fn create_context(device: CUdevice) -> Result<CUcontext, Error> {
    unsafe { checked::cuCtxCreate(CUctx_flags::CU_CTX_SCHED_AUTO, device) }
}

pub unsafe fn add_node(
    graph: CUgraph,
    after: &[CUgraphNode],
    node: &mut CUgraphNodeParams,
) -> Result<CUgraphNode, Error> {
    unsafe { checked::cuGraphAddNode(graph, after, node) }
}

pub fn own_fields(properties: &cudaDeviceProp) -> Vec<Field> {
    fields! { properties:
        clockRate = CLOCK_RATE;
        computeMode = COMPUTE_MODE;
        cooperativeMultiDeviceLaunch = COOPERATIVE_MULTI_DEVICE_LAUNCH;
        deviceOverlap = GPU_OVERLAP;
        kernelExecTimeoutEnabled = KERNEL_EXEC_TIMEOUT;
        maxTexture1DLinear = MAXIMUM_TEXTURE1D_LINEAR_WIDTH;
        memoryClockRate = MEMORY_CLOCK_RATE;
        singleToDoublePrecisionPerfRatio = SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO;
    }
}
