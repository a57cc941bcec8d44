//! Measures how many bytes the real libraries write for each attribute, and compares the keys' types.
//!
//! With the argument `gpu` it also asks what needs a device. The test writes the macro `each!` below.

// EACH

use std::ffi::c_void;
use std::ptr::null_mut;

use ctk_bindings::attribute::{Key, Value};
use ctk_bindings::v13_5::*;
use ctk_bindings::{Error, Owned};

/// What the annotations say has confirmed a key.
#[derive(PartialEq)]
enum Claim {
    Host,
    Gpu,
    Other,
}

/// How many bytes `get` writes if it is told `size`.
fn written(size: usize, get: &dyn Fn(*mut c_void, usize) -> bool) -> Option<usize> {
    let last = |fill: u8| {
        let mut bytes = [u64::from_ne_bytes([fill; 8]); 16];
        get(bytes.as_mut_ptr().cast(), size).then_some(())?;
        let bytes = bytes.map(u64::to_ne_bytes).concat();
        Some(bytes.iter().rposition(|&byte| byte != fill).map_or(0, |at| at + 1))
    };
    Some(last(0xAA)?.max(last(0x55)?)).filter(|&count| count > 0)
}

fn judge<E: Copy, T: Value + ?Sized, A>(
    (name, number, claim): (&str, u32, Claim),
    _: Key<E, T, A>,
    is_read: bool,
    get: &dyn Fn(*mut c_void, usize) -> bool,
) {
    let (ours, has_gpu) = (size_of::<T::Output>(), std::env::args().len() > 1);
    if std::any::type_name::<T::Output>().starts_with("alloc::") {
        return println!("{name} {number} list {is_read}");
    }
    // A library that takes any size shows its own when it is offered more.
    let theirs = [64, ours, 1, 2, 4, 8].into_iter().find_map(|size| written(size, get));
    // A struct's last bytes may be padding.
    let has_fields = ours > 8;
    let theirs = theirs.map(|bytes| if has_fields { bytes.next_multiple_of(align_of::<T::Output>()) } else { bytes });
    println!("{name} {number} {ours} {theirs:?}");
    let is_claimed = claim == Claim::Host || claim == Claim::Gpu && has_gpu;
    // The GPU's host may have an older library, which lacks the attribute.
    let may_lack = !is_claimed || claim == Claim::Host && has_gpu;
    if theirs.map_or(!may_lack, |theirs| theirs != ours || !is_read) {
        println!("WRONG: {name}");
    }
}

/// Judges the keys of an enum. The two closures read one through `typed`, and through the raw function.
macro_rules! keys {
    ($library:ident::$enum:ident, |$key:ident| $typed:expr, |$attr:ident, $to:ident, $size:ident| $raw:expr) => {{
        macro_rules! one {
            ($name:ident, $claim:ident) => {{
                use $library::{typed::*};
                let ($key, $attr) = ($name, $name.raw());
                let raw = |$to: *mut c_void, #[allow(unused_mut)] mut $size: usize| unsafe { $raw }.result().is_ok();
                judge((stringify!($name), $attr.0, Claim::$claim), $name, unsafe { $typed }.is_ok(), &raw);
            }};
        }
        each!($enum, one);
    }};
}

macro_rules! cublaslt {
    ($enum:ident, $get:ident, $object:expr) => {
        keys!(cublaslt::$enum, |key| cublaslt::typed::$get($object, key), |attr, to, size| cublaslt::$get($object, attr, to, size, &mut 0))
    };
}

fn on_the_host() -> Result<(), Error> {
    use cublaslt::checked as lt;
    let (float, compute) = (runtime::cudaDataType_t::CUDA_R_32F, cublas::cublasComputeType_t::CUBLAS_COMPUTE_32F);
    let product = unsafe { Owned::new(lt::cublasLtMatmulDescCreate(compute, float)?) };
    let layout = unsafe { Owned::new(lt::cublasLtMatrixLayoutCreate(float, 4, 4, 4)?) };
    let wishes = unsafe { Owned::new(lt::cublasLtMatmulPreferenceCreate()?) };
    let transform = unsafe { Owned::new(lt::cublasLtMatrixTransformDescCreate(float)?) };
    let emulation = unsafe { Owned::new(lt::cublasLtEmulationDescCreate()?) };
    let algorithm = cublaslt::cublasLtMatmulAlgo_t::default();
    cublaslt!(cublasLtMatmulDescAttributes_t, cublasLtMatmulDescGetAttribute, *product);
    cublaslt!(cublasLtMatrixLayoutAttribute_t, cublasLtMatrixLayoutGetAttribute, *layout);
    cublaslt!(cublasLtMatmulPreferenceAttributes_t, cublasLtMatmulPreferenceGetAttribute, *wishes);
    cublaslt!(cublasLtMatrixTransformDescAttributes_t, cublasLtMatrixTransformDescGetAttribute, *transform);
    cublaslt!(cublasLtEmulationDescAttributes_t, cublasLtEmulationDescGetAttribute, *emulation);
    cublaslt!(cublasLtMatmulAlgoConfigAttributes_t, cublasLtMatmulAlgoConfigGetAttribute, &algorithm);
    unsafe {
        use cublaslt::typed::*;
        let transposed = cublas::cublasOperation_t::CUBLAS_OP_T;
        cublasLtMatmulDescSetAttribute(*product, CUBLASLT_MATMUL_DESC_TRANSA, transposed)?;
        assert_eq!(cublasLtMatmulDescGetAttribute(*product, CUBLASLT_MATMUL_DESC_TRANSA)?, transposed);
    }

    let (index, base) = (cusparse::cusparseIndexType_t::CUSPARSE_INDEX_32I, Default::default());
    let null = null_mut();
    let matrix = unsafe { cusparse::checked::cusparseCreateCsr(2, 2, 0, null, null, null, index, index, base, float) }?;
    let matrix = unsafe { Owned::new(matrix) };
    keys!(cusparse::cusparseSpMatAttribute_t, |key| cusparseSpMatGetAttribute(*matrix, key),
        |attr, to, size| cusparse::cusparseSpMatGetAttribute(*matrix, attr, to, size));
    product.close()
}

fn on_a_gpu() -> Result<(), Error> {
    use driver::checked as cu;
    cu::cuInit(0)?;
    let device = cu::cuDeviceGet(0)?;
    let (pool, memory, managed) = unsafe {
        cu::cuCtxSetCurrent(cu::cuDevicePrimaryCtxRetain(device)?)?;
        let mut managed = Default::default();
        driver::cuMemAllocManaged(&mut managed, 4096, 1).result()?;
        (cu::cuDeviceGetDefaultMemPool(device)?, cu::cuMemAlloc(4096)?, managed)
    };
    keys!(driver::CUcoredumpSettings, |key| cuCoredumpGetAttribute(key),
        |attr, to, size| driver::cuCoredumpGetAttribute(attr, to, &mut size));
    keys!(driver::CUgraphMem_attribute, |key| cuDeviceGetGraphMemAttribute(device, key),
        |attr, to, _size| driver::cuDeviceGetGraphMemAttribute(device, attr, to));
    keys!(driver::CUmemPool_attribute, |key| cuMemPoolGetAttribute(pool, key),
        |attr, to, _size| driver::cuMemPoolGetAttribute(pool, attr, to));
    keys!(driver::CUmem_range_attribute, |key| cuMemRangeGetAttribute(key, managed, 4096),
        |attr, to, size| driver::cuMemRangeGetAttribute(to, size, attr, managed, 4096));
    // Device memory has no host pointer, and managed memory lacks some other attributes.
    let of = |attr| if attr == driver::CUpointer_attribute::CU_POINTER_ATTRIBUTE_HOST_POINTER { managed } else { memory };
    keys!(driver::CUpointer_attribute, |key| cuPointerGetAttribute(key, of(key.raw())),
        |attr, to, _size| driver::cuPointerGetAttribute(to, attr, of(attr)));
    keys!(runtime::cudaGraphMemAttributeType, |key| cudaDeviceGetGraphMemAttribute(0, key),
        |attr, to, _size| runtime::cudaDeviceGetGraphMemAttribute(0, attr, to));
    keys!(runtime::cudaMemPoolAttr, |key| cudaMemPoolGetAttribute(pool, key),
        |attr, to, _size| runtime::cudaMemPoolGetAttribute(pool, attr, to));
    keys!(runtime::cudaMemRangeAttribute, |key| cudaMemRangeGetAttribute(key, managed.as_ptr(), 4096),
        |attr, to, size| runtime::cudaMemRangeGetAttribute(to, size, attr, managed.as_ptr(), 4096));
    keys!(cupti::CUpti_ActivityAttribute, |key| cuptiActivityGetAttribute(key),
        |attr, to, size| cupti::cuptiActivityGetAttribute(attr, &mut size, to));
    keys!(cupti::CUpti_DeviceAttribute, |key| cuptiDeviceGetAttribute(device, key),
        |attr, to, size| cupti::cuptiDeviceGetAttribute(device, attr, &mut size, to));

    let (float, compute) = (runtime::cudaDataType_t::CUDA_R_32F, cublas::cublasComputeType_t::CUBLAS_COMPUTE_32F);
    let (lt, mut ids) = (unsafe { Owned::new(cublaslt::checked::cublasLtCreate()?) }, [0]);
    let algorithm = unsafe {
        cublaslt::checked::cublasLtMatmulAlgoGetIds(*lt, compute, float, float, float, float, float, &mut ids)?;
        cublaslt::checked::cublasLtMatmulAlgoInit(*lt, compute, float, float, float, float, float, ids[0])?
    };
    cublaslt!(cublasLtMatmulAlgoCapAttributes_t, cublasLtMatmulAlgoCapGetAttribute, &algorithm);

    // cuDNN refuses a value whose element type is not the attribute's.
    use cudnn::{cudnnBackendAttributeName_t as Name, typed::*};
    unsafe {
        let kind = cudnn::cudnnBackendDescriptorType_t::CUDNN_BACKEND_TENSOR_DESCRIPTOR;
        let descriptor = Owned::new(cudnn::checked::cudnnBackendCreateDescriptor(kind)?);
        cudnnBackendSetAttribute(*descriptor, Name::CUDNN_ATTR_TENSOR_DATA_TYPE, &[cudnn::cudnnDataType_t::CUDNN_DATA_FLOAT])?;
        cudnnBackendSetAttribute(*descriptor, Name::CUDNN_ATTR_TENSOR_DIMENSIONS, &[2i64, 3, 4])?;
        cudnnBackendSetAttribute(*descriptor, Name::CUDNN_ATTR_TENSOR_STRIDES, &[12i64, 4, 1])?;
        cudnnBackendSetAttribute(*descriptor, Name::CUDNN_ATTR_TENSOR_UNIQUE_ID, &[1i64])?;
        cudnnBackendSetAttribute(*descriptor, Name::CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, &[16i64])?;
        assert!(cudnnBackendSetAttribute(*descriptor, Name::CUDNN_ATTR_TENSOR_UNIQUE_ID, &[1.0f32]).is_err());
        cudnn::cudnnBackendFinalize(*descriptor).result()?;
        let mut sizes = [0i64; 4];
        let count = cudnnBackendGetAttribute(*descriptor, Name::CUDNN_ATTR_TENSOR_DIMENSIONS, &mut sizes)?;
        assert_eq!((count, sizes), (3, [2, 3, 4, 0]));
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    if std::env::args().len() > 1 {
        on_a_gpu()?;
    }
    on_the_host()
}
