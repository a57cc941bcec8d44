//! Runs each library on a GPU, and compares what it computes with the CPU's result. Every call
//! goes through `checked`.

use std::ffi::c_void;
use std::process::ExitCode;
use std::ptr::{from_ref, null_mut};

use ctk_bindings::Library;
use ctk_bindings::v13_3::runtime::{self, cudaDataType, cudaMemcpyKind};
use ctk_bindings::v13_3::{cublas, cublaslt, cudnn, cufft, curand, cusolver, cusparse};
use ctk_bindings::v13_3::{driver, nccl, nvtx};

/// What the GPU gave, and what it should have given.
type Outcome = Result<(Vec<f64>, Vec<f64>), ctk_bindings::Error>;
type Case = unsafe fn(driver::CUstream) -> Outcome;

const F32: cudaDataType = cudaDataType::CUDA_R_32F;
const ONE: *const c_void = from_ref(&1f32).cast();
const ZERO: *const c_void = from_ref(&0f32).cast();
/// The product is M by K times K by N. They differ, so that swapped arguments show.
const M: usize = 24;
const N: usize = 16;
const K: usize = 40;

fn main() -> Result<ExitCode, ctk_bindings::Error> {
    let cases: [(&str, &'static Library, Case, f64); 10] = [
        ("cuBLAS product", &cublas::LIBRARY, blas, 0.0),
        ("cuBLAS half-precision product", &cublas::LIBRARY, blas_half, 0.0),
        ("cuBLASLt product", &cublaslt::LIBRARY, blas_lt, 0.0),
        ("cuFFT spectrum and round trip", &cufft::LIBRARY, fft, 1e-3),
        ("cuRAND against its host generator", &curand::LIBRARY, random, 0.0),
        ("cuSPARSE product", &cusparse::LIBRARY, sparse, 0.0),
        ("cuSOLVER Cholesky factor", &cusolver::LIBRARY, cholesky, 1e-9),
        ("cuDNN softmax", &cudnn::LIBRARY, softmax, 1e-6),
        ("NCCL all-reduce of one rank, with a config", &nccl::LIBRARY, all_reduce, 0.0),
        ("NVTX range around a product", &nvtx::LIBRARY, range, 0.0),
    ];
    // Every library gets this stream of the driver's, with no cast.
    runtime::checked::cudaSetDevice(0)?;
    let stream =
        unsafe { driver::checked::cuStreamCreate(driver::CUstream_flags::CU_STREAM_DEFAULT) }?;

    let mut status = ExitCode::SUCCESS;
    for (name, library, case, tolerance) in cases {
        let verdict = unsafe { case(stream) }.map_err(|error| error.to_string()).and_then(
            |(got, expected)| {
                let errors = || got.iter().zip(&expected).map(|(a, b)| (a - b).abs());
                let worst = errors().fold(0.0, f64::max);
                let report = format!("{} values, largest error {worst:.1e}", got.len());
                let agrees = got.len() == expected.len() && errors().all(|it| it <= tolerance);
                if agrees { Ok(report) } else { Err(report) }
            },
        );
        match verdict {
            Ok(report) => println!("ok      {name}: {report}; {library}"),
            Err(report) => {
                println!("FAILED  {name}: {report}");
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

/// A copy in GPU memory, which lasts until the program ends.
unsafe fn upload<T>(values: &[T]) -> Result<*mut T, ctk_bindings::Error> {
    let size = size_of_val(values);
    let kind = cudaMemcpyKind::cudaMemcpyHostToDevice;
    unsafe {
        let device = runtime::checked::cudaMalloc(size.max(1))?;
        runtime::checked::cudaMemcpy(device, values.as_ptr().cast(), size, kind)?;
        Ok(device.cast())
    }
}

unsafe fn download<T: Copy + Default + Into<f64>>(
    device: *const T,
    count: usize,
) -> Result<Vec<f64>, ctk_bindings::Error> {
    let (mut values, size) = (vec![T::default(); count], count * size_of::<T>());
    let kind = cudaMemcpyKind::cudaMemcpyDeviceToHost;
    unsafe {
        runtime::checked::cudaDeviceSynchronize()?;
        runtime::checked::cudaMemcpy(values.as_mut_ptr().cast(), device.cast(), size, kind)?;
    }
    Ok(widened(&values))
}

fn widened<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

/// Whole numbers from -3 to 3, whose sums of products are exact even in half precision.
fn numbers(count: usize, seed: usize) -> Vec<f32> {
    (0..count).map(|at| ((at * at + seed * at + seed) % 101 % 7) as f32 - 3.0).collect()
}

/// Two column-major matrices and their product.
fn product() -> (Vec<f32>, Vec<f32>, Vec<f64>) {
    let (a, b) = (numbers(M * K, 1), numbers(K * N, 2));
    let entry = |at| (0..K).map(|k| f64::from(a[at % M + k * M] * b[k + at / M * K])).sum();
    let c = (0..M * N).map(entry).collect();
    (a, b, c)
}

unsafe fn blas(stream: driver::CUstream) -> Outcome {
    use cublas::{checked::*, cublasOperation_t};
    let (a, b, expected) = product();
    let ([m, n, k], op) = ([M, N, K].map(|size| size as i32), cublasOperation_t::CUBLAS_OP_N);
    unsafe {
        let (a, b, c) = (upload(&a)?, upload(&b)?, upload(&[0f32; M * N])?);
        let handle = cublasCreate()?;
        cublasSetStream(handle, stream)?;
        cublasSgemm(handle, op, op, m, n, k, &1.0, a, m, b, k, &0.0, c, m)?;
        Ok((download(c, M * N)?, expected))
    }
}

/// The bits of a small whole number in half precision.
fn half_bits(value: f32) -> u16 {
    let bits = value.to_bits();
    let magnitude = ((bits & 0x7fff_ffff) >> 13).saturating_sub((127 - 15) << 10);
    (bits >> 16 & 0x8000 | magnitude) as u16
}

unsafe fn blas_half(stream: driver::CUstream) -> Outcome {
    use cublas::{__half, checked::*, cublasOperation_t};
    let half = |value: f32| __half { x: half_bits(value) };
    let (a, b, expected) = product();
    let [a, b] = [a, b].map(|values| Vec::from_iter(values.into_iter().map(half)));
    let ([m, n, k], op) = ([M, N, K].map(|size| size as i32), cublasOperation_t::CUBLAS_OP_N);
    unsafe {
        let (a, b, c) = (upload(&a)?, upload(&b)?, upload(&[half(0.0); M * N])?);
        let handle = cublasCreate()?;
        cublasSetStream(handle, stream)?;
        cublasHgemm(handle, op, op, m, n, k, &half(1.0), a, m, b, k, &half(0.0), c, m)?;
        let expected = expected.into_iter().map(|value| half_bits(value as f32).into());
        Ok((download(c.cast::<u16>(), M * N)?, expected.collect()))
    }
}

unsafe fn blas_lt(stream: driver::CUstream) -> Outcome {
    use cublaslt::checked::*;
    let (a, b, expected) = product();
    unsafe {
        let (a, b, c) = (upload(&a)?.cast(), upload(&b)?.cast(), upload(&[0f32; M * N])?.cast());
        let handle = cublasLtCreate()?;
        let precision = cublas::cublasComputeType_t::CUBLAS_COMPUTE_32F;
        let plan = cublasLtMatmulDescCreate(precision, F32)?;
        let layout = |rows: usize, columns: usize| {
            cublasLtMatrixLayoutCreate(F32, rows as _, columns as _, rows as _)
        };
        let ([la, lb, lc], algo, work) =
            ([layout(M, K)?, layout(K, N)?, layout(M, N)?], None, null_mut());
        cublasLtMatmul(handle, plan, ONE, a, la, b, lb, ZERO, c, lc, c, lc, algo, work, 0, stream)?;
        Ok((download(c.cast::<f32>(), M * N)?, expected))
    }
}

unsafe fn fft(stream: driver::CUstream) -> Outcome {
    use cufft::{CUFFT_FORWARD, CUFFT_INVERSE, checked::*, cufftType};
    const SIZE: usize = 60;
    let signal = numbers(2 * SIZE, 3);
    let frequency = |k: usize| {
        signal.chunks(2).enumerate().fold([0.0; 2], |[re, im], (at, point)| {
            let (sin, cos) = (-std::f64::consts::TAU * (k * at) as f64 / SIZE as f64).sin_cos();
            let (x, y) = (f64::from(point[0]), f64::from(point[1]));
            [re + x * cos - y * sin, im + x * sin + y * cos]
        })
    };
    let expected = (0..SIZE).flat_map(frequency).chain(widened(&signal)).collect();
    unsafe {
        let data = upload(&signal)?;
        let plan = cufftPlan1d(SIZE as i32, cufftType::CUFFT_C2C, 1)?;
        cufftSetStream(plan, stream)?;
        cufftExecC2C(plan, data.cast(), data.cast(), CUFFT_FORWARD)?;
        let mut got = download(data, 2 * SIZE)?;
        cufftExecC2C(plan, data.cast(), data.cast(), CUFFT_INVERSE)?;
        got.extend(download(data, 2 * SIZE)?.iter().map(|value| value / SIZE as f64));
        Ok((got, expected))
    }
}

unsafe fn random(stream: driver::CUstream) -> Outcome {
    use curand::{checked::*, curandRngType_t};
    let kind = curandRngType_t::CURAND_RNG_PSEUDO_XORWOW;
    let mut expected = [0u32; 1000];
    unsafe {
        let data = upload(&[1u32; 1000])?;
        let gpu = curandCreateGenerator(kind)?;
        curandSetStream(gpu, stream)?;
        let host = curandCreateGeneratorHost(kind)?;
        for (generator, into) in [(gpu, data), (host, expected.as_mut_ptr())] {
            curandSetPseudoRandomGeneratorSeed(generator, 0x1234_5678_9abc)?;
            curandGenerate(generator, into, 1000)?;
        }
        Ok((download(data, 1000)?, widened(&expected)))
    }
}

unsafe fn sparse(stream: driver::CUstream) -> Outcome {
    use cusparse::{
        checked::*, cusparseIndexBase_t, cusparseIndexType_t, cusparseOperation_t,
        cusparseSpMVAlg_t,
    };
    let (dense, x) = (numbers(M * K, 4), numbers(K, 5));
    let (mut starts, mut columns, mut values, mut expected) = (vec![0], vec![], vec![], vec![]);
    for row in dense.chunks(K) {
        for (column, &value) in (0i32..).zip(row).filter(|(_, value)| **value != 0.0) {
            columns.push(column);
            values.push(value);
        }
        starts.push(values.len() as i32);
        expected.push(row.iter().zip(&x).map(|(a, b)| f64::from(a * b)).sum());
    }
    let (int, base) =
        (cusparseIndexType_t::CUSPARSE_INDEX_32I, cusparseIndexBase_t::CUSPARSE_INDEX_BASE_ZERO);
    let op = cusparseOperation_t::CUSPARSE_OPERATION_NON_TRANSPOSE;
    let alg = cusparseSpMVAlg_t::CUSPARSE_SPMV_ALG_DEFAULT;
    let [m, k, count] = [M, K, values.len()].map(|size| size as i64);
    unsafe {
        let (starts, columns) = (upload(&starts)?.cast(), upload(&columns)?.cast());
        let (values, y) = (upload(&values)?.cast(), upload(&[0f32; M])?);
        let handle = cusparseCreate()?;
        cusparseSetStream(handle, stream)?;
        let a = cusparseCreateCsr(m, k, count, starts, columns, values, int, int, base, F32)?;
        let vx = cusparseCreateDnVec(k, upload(&x)?.cast(), F32)?;
        let vy = cusparseCreateDnVec(m, y.cast(), F32)?;
        let size = cusparseSpMV_bufferSize(handle, op, ONE, a, vx, ZERO, vy, F32, alg)?;
        let work = upload(&vec![0u8; size])?.cast();
        cusparseSpMV(handle, op, ONE, a, vx, ZERO, vy, F32, alg, work)?;
        Ok((download(y, M)?, expected))
    }
}

/// Factors a matrix that the CPU made from a known factor.
unsafe fn cholesky(stream: driver::CUstream) -> Outcome {
    use cusolver::checked::*;
    let below = widened(&numbers(N * N, 6));
    let factor = |row: usize, column: usize| match row.cmp(&column) {
        std::cmp::Ordering::Less => 0.0,
        std::cmp::Ordering::Equal => 9.0,
        std::cmp::Ordering::Greater => below[row + column * N],
    };
    let entry = |at| (0..N).map(|k| factor(at % N, k) * factor(at / N, k)).sum();
    let matrix: Vec<f64> = (0..N * N).map(entry).collect();
    let lower = || (0..N * N).filter(|at| at % N >= at / N);
    let n = N as i32;
    let fill = cublas::cublasFillMode_t::CUBLAS_FILL_MODE_LOWER;
    unsafe {
        let (a, info) = (upload(&matrix)?, upload(&[-1])?);
        let handle = cusolverDnCreate()?;
        cusolverDnSetStream(handle, stream)?;
        let size = cusolverDnDpotrf_bufferSize(handle, fill, n, a, n)?;
        let work = upload(&vec![0.0; size as usize])?;
        cusolverDnDpotrf(handle, fill, n, a, n, work, size, info)?;
        let all = download(a, N * N)?;
        let got = lower().map(|at| all[at]).chain(download(info, 1)?);
        Ok((got.collect(), lower().map(|at| factor(at % N, at / N)).chain([0.0]).collect()))
    }
}

/// Beyond making a handle, this has cuDNN open one of its sub-libraries.
unsafe fn softmax(stream: driver::CUstream) -> Outcome {
    use cudnn::{
        checked::*, cudnnDataType_t, cudnnSoftmaxAlgorithm_t, cudnnSoftmaxMode_t,
        cudnnTensorFormat_t,
    };
    let x = numbers(K, 7);
    let powers = || x.iter().map(|&value| f64::from(value).exp());
    let expected = powers().map(|power| power / powers().sum::<f64>()).collect();
    let (format, float) =
        (cudnnTensorFormat_t::CUDNN_TENSOR_NCHW, cudnnDataType_t::CUDNN_DATA_FLOAT);
    let algo = cudnnSoftmaxAlgorithm_t::CUDNN_SOFTMAX_ACCURATE;
    let mode = cudnnSoftmaxMode_t::CUDNN_SOFTMAX_MODE_CHANNEL;
    unsafe {
        let (x, y) = (upload(&x)?.cast(), upload(&[0f32; K])?);
        let handle = cudnnCreate()?;
        cudnnSetStream(handle, stream)?;
        let tensor = cudnnCreateTensorDescriptor()?;
        cudnnSetTensor4dDescriptor(tensor, format, float, 1, K as i32, 1, 1)?;
        cudnnSoftmaxForward(handle, algo, mode, ONE, tensor, x, ZERO, tensor, y.cast())?;
        Ok((download(y, K)?, expected))
    }
}

/// The id is a struct of 128 bytes that goes by value. NCCL rejects a config of zeros, so the
/// initializer's fields are seen to arrive.
unsafe fn all_reduce(stream: driver::CUstream) -> Outcome {
    use nccl::{NCCL_CONFIG_INITIALIZER, checked::*, ncclConfig_t, ncclDataType_t, ncclRedOp_t};
    let sent = numbers(1000, 8);
    let (float, sum) = (ncclDataType_t::ncclFloat32, ncclRedOp_t::ncclSum);
    let (mut group, config) =
        (Default::default(), ncclConfig_t { blocking: 1, ..NCCL_CONFIG_INITIALIZER });
    unsafe {
        let (from, to) = (upload(&sent)?, upload(&[9f32; 1000])?);
        let zeros =
            ncclCommInitRankConfig(&mut group, 1, ncclGetUniqueId()?, 0, Some(&Default::default()));
        assert_eq!(zeros.unwrap_err().name(), Some("ncclInvalidArgument"));
        ncclCommInitRankConfig(&mut group, 1, ncclGetUniqueId()?, 0, Some(&config))?;
        ncclAllReduce(from.cast(), to.cast(), 1000, float, sum, group, stream)?;
        let got = download(to, 1000)?;
        ncclCommDestroy(group)?;
        Ok((got, widened(&sent)))
    }
}

/// Without a profiler attached, NVTX keeps no stack of ranges and says so.
unsafe fn range(stream: driver::CUstream) -> Outcome {
    use nvtx::{NVTX_NO_PUSH_POP_TRACKING, checked::*};
    unsafe {
        let pushed = nvtxRangePushA(c"product")?;
        let (mut got, mut expected) = blas(stream)?;
        got.extend(widened(&[pushed, nvtxRangePop()?]));
        expected.extend(widened(&[NVTX_NO_PUSH_POP_TRACKING; 2]));
        Ok((got, expected))
    }
}
