//! A matrix product with a bias and an activation, as one cuBLASLt call.

use ctk_bindings::Owned;

use super::blas::{Blas, BlasElement, address_of, operation};
use super::shapes::{Gemm, Matrix};
use crate::sys::cublaslt::checked::{
    cublasLtMatmul, cublasLtMatmulAlgoGetHeuristic, cublasLtMatmulDescCreate,
    cublasLtMatmulPreferenceCreate, cublasLtMatrixLayoutCreate,
};
use crate::sys::cublaslt::typed::*;
use crate::sys::cublaslt::{cublasLtEpilogue_t, cublasLtMatrixLayout_t, cublasLtReductionScheme_t};
use crate::sys::runtime::cudaDataType_t;
use crate::{Error, ErrorKind, Result, View, ViewMut};

/// What [`Blas::linear`] applies to each element of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activation {
    /// The element as it is.
    Identity,
    /// `max(x, 0)`.
    Relu,
    /// GELU in its `tanh` approximation, which GPT-2 uses.
    Gelu,
}

impl Blas {
    /// Queues `C = activation(alpha * A * B + beta * C + bias)`, for each batch.
    ///
    /// `C` must be row-major, and `bias` has one element for each of its columns. The error has the
    /// kind [`Unavailable`](ErrorKind::Unavailable) if cuBLASLt has no kernel for the combination.
    #[doc(alias = "cublasLtMatmul")]
    pub fn linear<'a, T: BlasElement>(
        &self,
        gemm: Gemm,
        a: impl Into<View<'a, T>>,
        b: impl Into<View<'a, T>>,
        bias: impl Into<View<'a, T>>,
        activation: Activation,
        c: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, bias, c) = (a.into(), b.into(), bias.into(), c.into());
        let has_elements = gemm.check([a.len(), b.len(), c.len()])?;
        if !gemm.c.is_row_major || bias.len() != gemm.c.columns || gemm.a.columns == 0 {
            return Err(Error::invalid(format!(
                "`linear` needs a row-major C, a bias for each of its columns, and an A that has \
                 columns. C is {:?}, the bias has {} elements, and A has {} columns",
                gemm.c,
                bias.len(),
                gemm.a.columns
            )));
        }
        if !has_elements {
            return Ok(());
        }
        let (gemm, [a, b]) = gemm.for_cublas([a, b]);
        let (alpha, beta) = (T::scale(gemm.alpha), T::scale(gemm.beta));
        let epilogue = match activation {
            Activation::Identity => cublasLtEpilogue_t::CUBLASLT_EPILOGUE_BIAS,
            Activation::Relu => cublasLtEpilogue_t::CUBLASLT_EPILOGUE_RELU_BIAS,
            Activation::Gelu => cublasLtEpilogue_t::CUBLASLT_EPILOGUE_GELU_BIAS,
        };
        // SAFETY: each descriptor is new, and is destroyed after the call that uses it. `check` has
        // kept every element within the views, and `run` orders their use.
        self.run(&[a, b, bias], &c, |workspace| unsafe {
            let product = Owned::new(cublasLtMatmulDescCreate(T::COMPUTE_TYPE, T::SCALE_TYPE)?);
            cublasLtMatmulDescSetAttribute(
                *product,
                CUBLASLT_MATMUL_DESC_TRANSA,
                operation(gemm.a),
            )?;
            cublasLtMatmulDescSetAttribute(
                *product,
                CUBLASLT_MATMUL_DESC_TRANSB,
                operation(gemm.b),
            )?;
            cublasLtMatmulDescSetAttribute(*product, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue)?;
            cublasLtMatmulDescSetAttribute(
                *product,
                CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                bias.raw().as_ptr(),
            )?;
            let layout = |matrix| layout(matrix, T::TYPE, gemm.c.batches);
            let (of_a, of_b, of_c) = (layout(gemm.a)?, layout(gemm.b)?, layout(gemm.c)?);

            let wishes = Owned::new(cublasLtMatmulPreferenceCreate()?);
            let (space, bytes) = (workspace.raw().as_mut_ptr(), workspace.len());
            cublasLtMatmulPreferenceSetAttribute(
                *wishes,
                CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                bytes as u64,
            )?;
            // A kernel may assume 256 bytes of alignment unless it is told less. It assumes as much of
            // the bias as of the result.
            let alignment = |addresses: u64| 1 << (addresses | 256).trailing_zeros();
            let in_compute_type = cublasLtReductionScheme_t::CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
            for (key, value) in [
                (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment(a.raw().0)),
                (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment(b.raw().0)),
                (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment(c.raw().0 | bias.raw().0)),
                (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment(c.raw().0 | bias.raw().0)),
                (CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, in_compute_type.0),
            ] {
                cublasLtMatmulPreferenceSetAttribute(*wishes, key, value)?;
            }

            let (lt, mut best) = (self.handles.lt, [Default::default()]);
            let found = cublasLtMatmulAlgoGetHeuristic(
                lt, *product, *of_a, *of_b, *of_c, *of_c, *wishes, &mut best,
            );
            if !matches!(found, Ok(1..)) {
                let message =
                    "cuBLASLt has no kernel for this product; use `gemm` and a kernel of your own";
                let error = found.map_or_else(Error::from, |_| Error::invalid(""));
                return Err(error.with_message(ErrorKind::Unavailable, message.to_owned()));
            }
            #[rustfmt::skip]
            let outcome = cublasLtMatmul(
                lt, *product, address_of(&alpha), a.raw().as_ptr(), *of_a, b.raw().as_ptr(), *of_b,
                address_of(&beta), c.raw().as_ptr(), *of_c, c.raw().as_mut_ptr(), *of_c,
                Some(&best[0].algo), space, bytes, self.stream.raw(),
            );
            Ok(outcome?)
        })
    }
}

fn layout(
    matrix: Matrix,
    ty: cudaDataType_t,
    batches: usize,
) -> Result<Owned<cublasLtMatrixLayout_t>> {
    let (rows, columns) = matrix.lines();
    // SAFETY: the layout is new, and only describes numbers.
    unsafe {
        let layout =
            cublasLtMatrixLayoutCreate(ty, rows as u64, columns as u64, matrix.stride as i64)?;
        let (layout, step) = (Owned::new(layout), matrix.batch_stride as i64);
        cublasLtMatrixLayoutSetAttribute(
            *layout,
            CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
            batches as i32,
        )?;
        cublasLtMatrixLayoutSetAttribute(
            *layout,
            CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
            step,
        )?;
        Ok(layout)
    }
}
