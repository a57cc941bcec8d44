//! Matrix products with cuBLAS.

use std::ffi::c_void;
use std::sync::Mutex;

use bytemuck::Pod;

use super::shapes::{Gemm, Matrix};
use crate::order::Access;
use crate::sys::cublas::checked::*;
use crate::sys::cublas::{cublasComputeType_t, cublasGemmAlgo_t, cublasHandle_t};
use crate::sys::cublas::{cublasMath_t, cublasOperation_t};
use crate::sys::cublaslt::checked::cublasLtCreate;
use crate::sys::cublaslt::cublasLtHandle_t;
use crate::sys::runtime::cudaDataType_t;
use crate::{Buffer, Result, Stream, View, ViewMut, lock};

/// Matrix products on one stream, through cuBLAS and cuBLASLt. It is `Send` and `Sync`.
///
/// A product is ordered like a launch, can be captured, and fails without being queued unless every
/// element that it names is within its memory. It owns a workspace of 32 MB, or of 4 MB before
/// compute capability 9.0. Make one for each stream, and keep it.
///
/// ```no_run
/// # use ctk_core::*;
/// # let stream = Device::new(0)?.stream()?;
/// let blas = Blas::new(&stream)?;
/// let (a, b) = (stream.upload(&[1.0f32, 2.0, 3.0, 4.0])?, stream.upload(&[1.0f32, 10.0])?);
/// let mut c = stream.zeros(2)?;
/// blas.gemm(Gemm::new(Matrix::row_major(2, 2), Matrix::row_major(2, 1)), &a, &b, &mut c)?;
/// assert_eq!(stream.download(&c)?, [21.0, 43.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[doc(alias = "cublasCreate", alias = "cublasHandle_t")]
pub struct Blas {
    pub(super) stream: Stream,
    /// They are set to `stream` and `workspace`, and are used only under the latter's lock.
    pub(super) handles: Handles,
    workspace: Mutex<Buffer<u8>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Handles {
    blas: cublasHandle_t,
    pub(super) lt: cublasLtHandle_t,
}

/// The handles that no `Blas` has, by device. Destroying one would synchronise the device, which
/// waits for unrelated work, and crashes the driver while any thread captures a graph.
static IDLE: Mutex<Vec<(usize, Handles)>> = Mutex::new(Vec::new());

/// The element of a matrix: `f32` or `f64`, and with the feature `half` also `f16` or `bf16`.
///
/// Sums are kept in `f64` for `f64`, and otherwise in `f32`. TF32 is never used.
pub trait BlasElement: Pod + sealed::Element {}

pub(super) mod sealed {
    pub trait Element {
        const TYPE: super::cudaDataType_t;
        /// The type of `alpha` and `beta`.
        const SCALE_TYPE: super::cudaDataType_t;
        const COMPUTE_TYPE: super::cublasComputeType_t;
        type Scale;

        fn scale(factor: f64) -> Self::Scale;
    }
}

macro_rules! elements {
    ($($type:ty: $name:ident, $scale:ty, $compute:ident;)*) => {$(
        impl BlasElement for $type {}

        impl sealed::Element for $type {
            const TYPE: cudaDataType_t = cudaDataType_t::$name;
            const SCALE_TYPE: cudaDataType_t = <$scale>::TYPE;
            const COMPUTE_TYPE: cublasComputeType_t = cublasComputeType_t::$compute;
            type Scale = $scale;

            fn scale(factor: f64) -> $scale {
                factor as _
            }
        }
    )*};
}

elements! {
    f32: CUDA_R_32F, f32, CUBLAS_COMPUTE_32F;
    f64: CUDA_R_64F, f64, CUBLAS_COMPUTE_64F;
}
#[cfg(feature = "half")]
elements! {
    half::f16: CUDA_R_16F, f32, CUBLAS_COMPUTE_32F;
    half::bf16: CUDA_R_16BF, f32, CUBLAS_COMPUTE_32F;
}

impl Blas {
    /// Loads cuBLAS if necessary, and prepares it for this stream.
    pub fn new(stream: &Stream) -> Result<Self> {
        let (work, device) = (stream.work()?, stream.device());
        // These are the sizes that cuBLAS recommends.
        let bytes = if device.capability()?.0 >= 9 { 32 << 20 } else { 4 << 20 };
        let workspace: Buffer<u8> = work.allocate(bytes, false)?;
        let (address, workspace) = (workspace.raw().as_mut_ptr(), Mutex::new(workspace));
        let idle = lock(&IDLE).extract_if(.., |(ordinal, _)| *ordinal == device.ordinal()).next();
        // SAFETY: the context is current, and only the result has these handles, stream and workspace.
        unsafe {
            let handles = match idle {
                Some((_, handles)) => handles,
                None => Handles { lt: cublasLtCreate()?, blas: cublasCreate()? },
            };
            let this = Self { stream: stream.clone(), handles, workspace };
            // Otherwise partial sums of halves may be added up as halves.
            let mode = cublasMath_t::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
            cublasSetMathMode(handles.blas, mode)?;
            cublasSetStream(handles.blas, stream.raw())?;
            cublasSetWorkspace(handles.blas, address, bytes)?;
            Ok(this)
        }
    }

    /// The stream that its products are queued on.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Queues `C = alpha * A * B + beta * C`, for each batch.
    #[doc(alias = "cublasSgemm", alias = "cublasDgemm", alias = "cublasHgemm", alias = "matmul")]
    #[doc(alias = "cublasGemmEx", alias = "cublasGemmStridedBatchedEx")]
    pub fn gemm<'a, T: BlasElement>(
        &self,
        gemm: Gemm,
        a: impl Into<View<'a, T>>,
        b: impl Into<View<'a, T>>,
        c: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, c) = (a.into(), b.into(), c.into());
        if !gemm.check([a.len(), b.len(), c.len()])? {
            return Ok(());
        }
        let (gemm, [a, b]) = gemm.for_cublas([a, b]);
        let (alpha, beta) = (T::scale(gemm.alpha), T::scale(gemm.beta));
        let [m, n, k, batches] =
            [gemm.c.rows, gemm.c.columns, gemm.a.columns, gemm.c.batches].map(|size| size as i32);
        let [lda, ldb, ldc] = [gemm.a, gemm.b, gemm.c].map(|matrix| matrix.stride.max(1) as i32);
        let [step_a, step_b, step_c] =
            [gemm.a, gemm.b, gemm.c].map(|matrix| matrix.batch_stride as i64);
        self.run(&[a, b], &c, |_| {
            // SAFETY: `check` has kept every element within the views, and `run` orders their use.
            #[rustfmt::skip]
            let outcome = unsafe {
                cublasGemmStridedBatchedEx(
                    self.handles.blas, operation(gemm.a), operation(gemm.b), m, n, k, address_of(&alpha),
                    a.raw().as_ptr(), T::TYPE, lda, step_a,
                    b.raw().as_ptr(), T::TYPE, ldb, step_b, address_of(&beta),
                    c.raw().as_mut_ptr(), T::TYPE, ldc, step_c,
                    batches, T::COMPUTE_TYPE, cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
                )
            };
            Ok(outcome?)
        })
    }

    /// Calls `queue` with the workspace, for work that reads `inputs` and writes `output`.
    pub(super) fn run<T>(
        &self,
        inputs: &[View<T>],
        output: &ViewMut<T>,
        queue: impl FnOnce(&Buffer<u8>) -> Result<()>,
    ) -> Result<()> {
        let (work, workspace) = (self.stream.work()?, lock(&self.workspace));
        let written =
            [output.view().used_for(Access::Write), workspace.view().used_for(Access::Write)];
        let read = inputs.iter().map(|input| input.used_for(Access::Read));
        work.run(read.chain(written), || queue(&workspace))
    }
}

/// cuBLAS takes a row-major matrix as the transpose of a column-major one.
pub(super) fn operation(matrix: Matrix) -> cublasOperation_t {
    if matrix.is_row_major {
        cublasOperation_t::CUBLAS_OP_T
    } else {
        cublasOperation_t::CUBLAS_OP_N
    }
}

pub(super) fn address_of<T>(value: &T) -> *const c_void {
    std::ptr::from_ref(value).cast()
}

impl Drop for Blas {
    fn drop(&mut self) {
        lock(&IDLE).push((self.stream.device().ordinal(), self.handles));
    }
}
