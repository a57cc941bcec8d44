//! Wraps the calls and fields that CUDA 13 has in another form than CUDA 12.

use ctk_bindings::Error;

use super::cases::fields::{Field, Numbers, fields};
use super::cuda::driver::*;
use super::cuda::runtime::cudaDeviceProp;

pub unsafe fn create_context(device: CUdevice) -> Result<CUcontext, Error> {
    unsafe { checked::cuCtxCreate(None, CUctx_flags::CU_CTX_SCHED_AUTO, device) }
}

pub unsafe fn add_node(
    graph: CUgraph,
    after: &[CUgraphNode],
    node: &mut CUgraphNodeParams,
) -> Result<CUgraphNode, Error> {
    unsafe { checked::cuGraphAddNode(graph, after, None, node) }
}

pub fn own_fields(properties: &cudaDeviceProp) -> Vec<Field> {
    fields! { properties:
        deviceNumaConfig = NUMA_CONFIG;
        deviceNumaId = NUMA_ID;
        gpuPciDeviceID = GPU_PCI_DEVICE_ID;
        gpuPciSubsystemID = GPU_PCI_SUBSYSTEM_ID;
        hostNumaId = HOST_NUMA_ID;
        hostNumaMultinodeIpcSupported = HOST_NUMA_MULTINODE_IPC_SUPPORTED;
        mpsEnabled = MPS_ENABLED;
    }
}
