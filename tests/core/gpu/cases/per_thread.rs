//! In `per_thread`, the null stream is the calling thread's own.

use super::cuda::runtime::{self, checked as rt, cudaStreamLegacy, cudaStreamPerThread, dim3};
use super::graphs;
use super::prelude::*;
use crate::reference::{BLOCKS, THREADS};

const NULL: CUstream = CUstream(null_mut());

#[test]
#[ignore = "needs a GPU"]
fn the_null_stream_has_the_threads_id() -> Outcome {
    let gpu = Gpu::first()?;
    let context = gpu.context;
    let ids = move || -> Result<_, ctk_bindings::Error> {
        unsafe {
            cu::cuCtxSetCurrent(context)?;
            let legacy = cu::cuStreamGetId(CU_STREAM_LEGACY)?;
            assert_eq!(cu::cuStreamGetId(NULL)?, legacy);
            assert_eq!(rt::cudaStreamGetId(NULL)?, legacy);
            assert_eq!(rt::per_thread::cudaStreamGetId(cudaStreamLegacy)?, legacy);

            let own = cu::cuStreamGetId(CU_STREAM_PER_THREAD)?;
            assert_eq!(cu::per_thread::cuStreamGetId(NULL)?, own);
            assert_eq!(rt::per_thread::cudaStreamGetId(NULL)?, own);
            assert_eq!(rt::cudaStreamGetId(cudaStreamPerThread)?, own);

            let mut raw = [0; 2];
            driver::per_thread::cuStreamGetId(NULL, &mut raw[0]).result()?;
            runtime::per_thread::cudaStreamGetId(NULL, &mut raw[1]).result()?;
            assert_eq!(raw, [own; 2]);
            Ok((legacy, own))
        }
    };
    let (legacy, own) = ids()?;
    let (their_legacy, their_own) = std::thread::spawn(ids).join().expect("the checks hold")?;
    assert_eq!(their_legacy, legacy);
    assert!(own != legacy && their_own != legacy && their_own != own);
    Ok(())
}

/// A launch lands in a capture of the thread's stream only if it went to that stream.
#[test]
#[ignore = "needs a GPU"]
fn launches_go_to_the_threads_stream() -> Outcome {
    let _gpu = Gpu::first()?;
    let saxpy = Saxpy::from_ptx()?;
    let mut arguments = saxpy.arguments(&saxpy.y.address);
    let (arguments, extra) = (arguments.as_mut_ptr(), null_mut());
    let [grid, block] = [BLOCKS, THREADS].map(|x| dim3 { x, y: 1, z: 1 });
    unsafe {
        let ptx = SAXPY_PTX.as_ptr().cast();
        let library = rt::cudaLibraryLoadData(ptx, &[], &mut [], &[], &mut [])?;
        let (function, kernel) = (saxpy.kernel, rt::cudaLibraryGetKernel(library, c"saxpy")?.0);

        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        cu::cuStreamBeginCapture(CU_STREAM_PER_THREAD, mode)?;
        use cu::per_thread::cuLaunchKernel;
        let launched =
            cuLaunchKernel(function, BLOCKS, 1, 1, THREADS, 1, 1, 0, NULL, arguments, extra)
                .and(rt::per_thread::cudaLaunchKernel(kernel, grid, block, arguments, 0, NULL));
        let graph = cu::cuStreamEndCapture(CU_STREAM_PER_THREAD)?;
        launched?;

        assert_eq!(cu::cuGraphGetNodes(graph)?.len(), 2);
        saxpy.check(0)?;
        graphs::run(graph, 1)?;
        rt::cudaLibraryUnload(library)?;
    }
    saxpy.check(2)
}
