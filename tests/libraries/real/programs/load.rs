//! Calls the library that the argument names, and prints the version that it reports, the
//! one in its header, and the files that the process then has mapped.

use ctk_bindings::RELEASE::runtime::libraryPropertyType;
use ctk_bindings::RELEASE::*;

fn main() -> Result<(), ctk_bindings::Error> {
    let (major, mut got) = (libraryPropertyType::MAJOR_VERSION, 0);
    macro_rules! call {
        ($status:expr => $expected:expr) => {{
            unsafe { $status }.result()?;
            $expected
        }};
    }
    let expected = match &*std::env::args().nth(1).unwrap() {
        "cublas" => call!(cublas::cublasGetProperty(major, &mut got) => cublas::CUBLAS_VER_MAJOR),
        "cublaslt" => {
            call!(cublaslt::cublasLtGetProperty(major, &mut got) => cublas::CUBLAS_VER_MAJOR)
        }
        "cufft" => call!(cufft::cufftGetProperty(major, &mut got) => cufft::CUFFT_VER_MAJOR),
        "curand" => call!(curand::curandGetProperty(major, &mut got) => curand::CURAND_VER_MAJOR),
        "cusparse" => {
            call!(cusparse::cusparseGetProperty(major, &mut got) => cusparse::CUSPARSE_VER_MAJOR)
        }
        "cusolver" => {
            call!(cusolver::cusolverGetProperty(major, &mut got) => cusolver::CUSOLVER_VER_MAJOR)
        }
        "nvjpeg" => call!(nvjpeg::nvjpegGetProperty(major, &mut got) => nvjpeg::NVJPEG_VER_MAJOR),
        "cupti" => match unsafe { cupti::cuptiGetVersion((&raw mut got).cast()) } {
            // Without a driver, this is 13.3's answer to every call.
            cupti::CUptiResult::CUPTI_ERROR_UNKNOWN => 0,
            status => status.result().map(|()| cupti::CUPTI_API_VERSION)?,
        },
        "nccl" => call!(nccl::ncclGetVersion(&mut got) => nccl::NCCL_VERSION_CODE),
        "cudnn" => {
            // Each of these is in a sub-library.
            unsafe { cudnn::cudnnOpsVersionCheck() }.result()?;
            unsafe { cudnn::cudnnCnnVersionCheck() }.result()?;
            call!(cudnn::cudnnGetProperty(major, &mut got) => cudnn::CUDNN_MAJOR)
        }
        _ => {
            unsafe { nvshmem::nvshmemx_vendor_get_version_info(&mut got, &mut 0, &mut 0) }?;
            nvshmem::NVSHMEM_VENDOR_MAJOR_VERSION
        }
    };
    println!("{got}\n{expected}\n{}", std::fs::read_to_string("/proc/self/maps").unwrap());
    Ok(())
}
