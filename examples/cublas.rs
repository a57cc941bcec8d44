//! Multiplies two matrices with cuBLAS. It needs the feature `cublas`.

use ctk_bindings::Error;
use ctk_bindings::v13_3::cublas::{checked::*, cublasOperation_t};
use ctk_bindings::v13_3::runtime::{checked::*, cudaMemcpyKind};

fn main() -> Result<(), Error> {
    // Column by column: A is 2 by 3, B is 3 by 2, and C = A B is 2 by 2.
    let a = [1.0f32, 4.0, 2.0, 5.0, 3.0, 6.0];
    let b = [7.0f32, 9.0, 11.0, 8.0, 10.0, 12.0];
    let mut c = [0.0f32; 4];
    let (plain, copy) = (cublasOperation_t::CUBLAS_OP_N, cudaMemcpyKind::cudaMemcpyDefault);

    unsafe {
        let memory = cudaMalloc(size_of::<[f32; 16]>())?.cast::<f32>();
        let (gpu_a, gpu_b, gpu_c) = (memory, memory.wrapping_add(6), memory.wrapping_add(12));
        cudaMemcpy(gpu_a.cast(), a.as_ptr().cast(), size_of_val(&a), copy)?;
        cudaMemcpy(gpu_b.cast(), b.as_ptr().cast(), size_of_val(&b), copy)?;

        let blas = cublasCreate()?;
        cublasSgemm(blas, plain, plain, 2, 2, 3, &1.0, gpu_a, 2, gpu_b, 3, &0.0, gpu_c, 2)?;
        cudaMemcpy(c.as_mut_ptr().cast(), gpu_c.cast(), size_of_val(&c), copy)?;
        cublasDestroy(blas)?;
        cudaFree(memory.cast())?;
    }

    assert_eq!(c, [58.0, 139.0, 64.0, 154.0]);
    println!("{c:?} from {}", ctk_bindings::v13_3::cublas::LIBRARY);
    Ok(())
}
