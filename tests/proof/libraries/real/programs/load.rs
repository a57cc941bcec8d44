//! Loads the library that the argument names, and prints the version that it reports, the one in
//! its header, and the files that the process then has mapped.

use ctk_bindings::RELEASE::*;
use ctk_bindings::{Error, Version};

macro_rules! version {
    ($module:ident: $($part:ident)*) => {
        Some(Version::new($($module::$part as u16),*))
    };
}

fn main() -> Result<(), Error> {
    let blas = version!(cublas: CUBLAS_VER_MAJOR CUBLAS_VER_MINOR CUBLAS_VER_PATCH);
    let solver = version!(cusolver: CUSOLVER_VER_MAJOR CUSOLVER_VER_MINOR CUSOLVER_VER_PATCH);
    let name = std::env::args().nth(1).unwrap();
    let (library, expected) = match &*name {
        "cublas" => (&cublas::LIBRARY, blas),
        "cublaslt" => (&cublaslt::LIBRARY, blas),
        "cufft" => (&cufft::LIBRARY, version!(cufft: CUFFT_VER_MAJOR CUFFT_VER_MINOR CUFFT_VER_PATCH)),
        "curand" => {
            (&curand::LIBRARY, version!(curand: CURAND_VER_MAJOR CURAND_VER_MINOR CURAND_VER_PATCH))
        }
        "cusparse" => (
            &cusparse::LIBRARY,
            version!(cusparse: CUSPARSE_VER_MAJOR CUSPARSE_VER_MINOR CUSPARSE_VER_PATCH),
        ),
        "cusolver" => (&cusolver::LIBRARY, solver),
        "cusolversp" => (&cusolversp::LIBRARY, solver),
        "cusolverrf" => (&cusolverrf::LIBRARY, solver),
        "nvjpeg" => {
            (&nvjpeg::LIBRARY, version!(nvjpeg: NVJPEG_VER_MAJOR NVJPEG_VER_MINOR NVJPEG_VER_PATCH))
        }
        "nccl" => (&nccl::LIBRARY, version!(nccl: NCCL_MAJOR NCCL_MINOR NCCL_PATCH)),
        "cudnn" => (&cudnn::LIBRARY, version!(cudnn: CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL)),
        "cutensor" => {
            (&cutensor::LIBRARY, version!(cutensor: CUTENSOR_MAJOR CUTENSOR_MINOR CUTENSOR_PATCH))
        }
        "nvshmem" => (
            &nvshmem::LIBRARY,
            version!(nvshmem: NVSHMEM_VENDOR_MAJOR_VERSION NVSHMEM_VENDOR_MINOR_VERSION
                NVSHMEM_VENDOR_PATCH_VERSION),
        ),
        "cusolvermg" => (&cusolvermg::LIBRARY, None),
        "cupti" => (&cupti::LIBRARY, None),
        "nvtx" => (&nvtx::LIBRARY, None),
        _ => panic!("no library {name}"),
    };
    library.load()?;
    println!("{:?}\n{expected:?}", library.version());
    match &*name {
        "cusolvermg" => cusolvermg::symbols::cusolverMgCreate.load()?,
        "cupti" => cupti::symbols::cuptiGetVersion.load()?,
        "nvtx" => unsafe { nvtx::nvtxMarkA(c"loaded".as_ptr()) }?,
        "cublas" => assert_eq!(cublas::checked::cublasGetCudartVersion()? / 1000, cublaslt::checked::cublasLtGetCudartVersion()? / 1000),
        "nccl" => assert!(nccl::checked::ncclGetVersion()? > 20_000),
        "cudnn" => {
            // Each of these is in a sub-library.
            unsafe { cudnn::cudnnOpsVersionCheck() }.result()?;
            unsafe { cudnn::cudnnCnnVersionCheck() }.result()?;
        }
        _ => {}
    }
    println!("{}", std::fs::read_to_string("/proc/self/maps").unwrap());
    Ok(())
}
