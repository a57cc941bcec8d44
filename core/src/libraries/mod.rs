//! Safe calls of cuBLAS, cuBLASLt, cuRAND and NVTX, each behind a feature.

#[cfg(feature = "cublas")]
pub(crate) mod blas;
#[cfg(feature = "cublas")]
pub(crate) mod fused;
#[cfg(feature = "nvtx")]
pub(crate) mod nvtx;
#[cfg(feature = "curand")]
pub(crate) mod random;
#[cfg(feature = "cublas")]
pub(crate) mod shapes;
