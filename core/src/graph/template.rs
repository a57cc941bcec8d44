//! Begins and ends the driver's capture of a stream, which gives a graph to instantiate.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use crate::stream::{Capture, CapturedUse};
use crate::sys::driver::checked::*;
use crate::sys::driver::{
    CUfunction, CUfunction_attribute, CUgraph, CUgraphNode, CUgraphNodeType, CUkernel,
    CUlaunchAttributeID, CUstreamCaptureMode,
};
use crate::{Device, Error, Result, Stream};

/// The work of a capture, before it is instantiated.
pub(super) struct Template {
    pub(super) device: Device,
    pub(super) raw: CUgraph,
    pub(super) memory: Vec<CapturedUse>,
}

/// What must stay the same for an update in place to be right.
///
/// The driver reports success for an update that changes a cluster's size, and keeps the old size. A
/// kernel may have a size of its own, and the edges decide which nodes the driver pairs. This is read
/// from the graph, so it covers the launches of other libraries too.
#[derive(PartialEq)]
pub(super) struct Structure {
    /// For each node, its launch if it is one.
    nodes: Vec<Option<Launch>>,
    /// The index of the node at each end of each edge.
    ends: Vec<Option<usize>>,
    /// Each edge's type and ports, which say whether a launch may start early.
    edge_kinds: Vec<[u8; 3]>,
}

#[derive(PartialEq)]
struct Launch {
    /// The driver fills in either kind of handle.
    kernel: (CUfunction, CUkernel),
    cluster: [u32; 3],
    /// The kernel's own cluster size, which `Kernel::set_attribute` can change between two captures.
    required_cluster: [Option<i32>; 3],
}

/// Captures what `work` queues on the stream from `thread`, or with `None` from any thread.
pub(super) fn capture<T, E: From<Error>>(
    stream: &Stream,
    thread: Option<u64>,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<(Template, T), E> {
    let capture = begin(stream, thread)?;
    // The capture ends even if `work` fails or panics.
    let output = catch_unwind(AssertUnwindSafe(work));
    let template = end(stream, &capture);
    let output = output.unwrap_or_else(|payload| resume_unwind(payload))?;
    Ok((template?, output))
}

#[inline]
fn begin(stream: &Stream, thread: Option<u64>) -> Result<Arc<Capture>> {
    let device = stream.device();
    let _current = device.enter()?;
    device.0.synchronizing.close();
    let capture = Capture::start();
    // The stricter modes forbid allocating and freeing meanwhile, which a drop cannot avoid.
    let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
    // SAFETY: the capture has taken the stream over, so no other call uses its handle.
    let begin = |_: &_| Ok(unsafe { cuStreamBeginCapture(stream.raw(), mode) }?);
    if let Err(error) = capture.add(stream, thread, begin) {
        capture.finish();
        device.0.synchronizing.open();
        return Err(error);
    }
    Ok(capture)
}

#[inline]
fn end(stream: &Stream, capture: &Arc<Capture>) -> Result<Template> {
    let device = stream.device().clone();
    let current = device.enter()?;
    let joined = capture.close();
    // SAFETY: no captured call is left, and the stream is still ours. Even if this fails, the driver
    // stops capturing every stream that took part.
    let ended = unsafe { cuStreamEndCapture(stream.raw()) }.map_err(Error::from);
    device.0.synchronizing.open();
    drop(current);
    let memory = capture.finish();
    let template = Template { device, raw: ended?, memory };
    joined.and(Ok(template))
}

impl Template {
    /// It fails on a driver before 12.3, which cannot list all edges. The context must be current.
    #[inline]
    pub(super) fn structure(&self) -> Result<Structure> {
        // SAFETY: the graph is ours.
        let ((from, to, kinds), nodes) =
            unsafe { (cuGraphGetEdges(self.raw)?, cuGraphGetNodes(self.raw)?) };
        let indices: HashMap<_, _> = nodes.iter().zip(0..).collect();
        Ok(Structure {
            // SAFETY: the nodes are the graph's, and `memory` keeps its kernels loaded.
            nodes: nodes.iter().map(|&node| unsafe { Launch::of(node) }).collect::<Result<_>>()?,
            ends: from.iter().chain(&to).map(|node| indices.get(node).copied()).collect(),
            edge_kinds: kinds
                .iter()
                .map(|edge| [edge.type_, edge.from_port, edge.to_port])
                .collect(),
        })
    }
}

impl Launch {
    /// `node` and its kernel must be alive, in the current context.
    #[inline]
    unsafe fn of(node: CUgraphNode) -> Result<Option<Self>> {
        let cluster_id = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        let required = [
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
        ];
        // SAFETY: the caller vouches for the handles, and the attribute's id selects that field.
        unsafe {
            if cuGraphNodeGetType(node)? != CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL {
                return Ok(None);
            }
            let launch = cuGraphKernelNodeGetParams(node)?;
            let size = cuGraphKernelNodeGetAttribute(node, cluster_id)?.clusterDim;
            let function = Some(launch.func).filter(|function| !function.is_null());
            Ok(Some(Self {
                kernel: (launch.func, launch.kern),
                cluster: [size.x, size.y, size.z],
                required_cluster: required.map(|side| cuFuncGetAttribute(side, function?).ok()),
            }))
        }
    }
}

impl Drop for Template {
    #[inline]
    fn drop(&mut self) {
        if let Ok(_current) = self.device.enter() {
            // SAFETY: the graph is ours, and its instances do not need it.
            let _ = unsafe { cuGraphDestroy(self.raw) };
        }
    }
}
