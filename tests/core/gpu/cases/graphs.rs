//! Runs graphs that are captured from a stream, or built node by node.

use super::major::add_node;
use super::prelude::*;
use crate::reference::{BLOCKS, N, THREADS};

/// Launches the graph so many times, waits, and destroys it.
pub unsafe fn run(graph: CUgraph, times: usize) -> Outcome {
    unsafe {
        let executable = cu::cuGraphInstantiate(graph, CUgraphInstantiate_flags(0))?;
        for _ in 0..times {
            cu::cuGraphLaunch(executable, CUstream::default())?;
        }
        cu::cuCtxSynchronize()?;
        cu::cuGraphExecDestroy(executable)?;
        Ok(cu::cuGraphDestroy(graph)?)
    }
}

#[test]
#[ignore = "needs a GPU"]
fn captured() -> Outcome {
    const LAUNCHES: usize = 129;
    let _gpu = Gpu::first()?;
    let saxpy = Saxpy::from_ptx()?;
    unsafe {
        let stream = cu::cuStreamCreate(CUstream_flags::CU_STREAM_NON_BLOCKING)?;
        cu::cuStreamBeginCapture(stream, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
        for _ in 0..LAUNCHES {
            saxpy.launch(stream)?;
        }
        let graph = cu::cuStreamEndCapture(stream)?;
        cu::cuStreamDestroy(stream)?;
        saxpy.check(0)?;

        let nodes = cu::cuGraphGetNodes(graph)?;
        assert_eq!(nodes.len(), LAUNCHES);
        assert_eq!(cu::cuGraphGetEdges(graph)?.0.len(), LAUNCHES - 1);
        let last = cu::cuGraphKernelNodeGetParams(nodes[LAUNCHES - 1])?;
        assert_eq!((last.func, last.gridDimX, last.blockDimX), (saxpy.kernel, BLOCKS, THREADS));
        run(graph, 2)?;
    }
    saxpy.check(2 * LAUNCHES)
}

#[test]
#[ignore = "needs a GPU"]
fn built_node_by_node() -> Outcome {
    const START: f32 = 2.75;
    let gpu = Gpu::first()?;
    let saxpy = Saxpy::from_ptx()?;
    let node = |type_| CUgraphNodeParams { type_, ..Default::default() };

    let mut fill = node(CUgraphNodeType::CU_GRAPH_NODE_TYPE_MEMSET);
    fill.memset = CUDA_MEMSET_NODE_PARAMS_v2 {
        dst: saxpy.y.address,
        pitch: Saxpy::BYTES,
        value: START.to_bits(),
        elementSize: 4,
        width: N as usize,
        height: 1,
        ctx: gpu.context,
    };

    let mut arguments = saxpy.arguments(&saxpy.y.address);
    let mut compute = node(CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL);
    compute.kernel = CUDA_KERNEL_NODE_PARAMS_v3 {
        func: saxpy.kernel,
        gridDimX: BLOCKS,
        gridDimY: 1,
        gridDimZ: 1,
        blockDimX: THREADS,
        blockDimY: 1,
        blockDimZ: 1,
        kernelParams: arguments.as_mut_ptr(),
        ..Default::default()
    };

    unsafe {
        let graph = cu::cuGraphCreate(0)?;
        let first = add_node(graph, &[], &mut fill)?;
        let second = add_node(graph, &[first], &mut compute)?;
        let edges = cu::cuGraphGetEdges(graph)?;
        assert_eq!((edges.0, edges.1), (vec![first], vec![second]));
        run(graph, 3)?;
    }
    let result: Vec<_> = saxpy.y.read()?.into_iter().map(f32::to_bits).collect();
    assert_same(&result, &reference::on_cpu(&[START; N as usize], 1));
    Ok(())
}
