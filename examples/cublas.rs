//! Multiplies two matrices with cuBLAS, in buffers of `ctk-core`. It needs the feature `cublas` of
//! `ctk-bindings`.

use ctk_bindings::v13_4::cublas::{self, prelude::*};
use ctk_core::Device;

fn main() -> ctk_core::Result<()> {
    let gpu = Device::new(0)?;
    let stream = gpu.stream()?;
    // Column by column: A is 2 by 3, B is 3 by 2, and C = A B is 2 by 2.
    let a = stream.upload(&[1.0f32, 4.0, 2.0, 5.0, 3.0, 6.0])?;
    let b = stream.upload(&[7.0f32, 9.0, 11.0, 8.0, 10.0, 12.0])?;
    let mut c = stream.zeros::<f32>(4)?;

    stream.with_pointers((&a, &b, &mut c), |(a, b, c)| {
        let (a, b, c, plain) =
            (a.as_ptr(), b.as_ptr(), c.as_mut_ptr(), cublasOperation_t::CUBLAS_OP_N);
        // SAFETY: the sizes are the buffers', and cuBLAS works on the stream that lent them.
        unsafe {
            let blas = cublasCreate()?;
            cublasSetStream(blas, stream.raw())?;
            cublasSgemm(blas, plain, plain, 2, 2, 3, &1.0, a, 2, b, 3, &0.0, c, 2)?;
            Ok(cublasDestroy(blas)?)
        }
    })?;

    let c = stream.download(&c)?;
    assert_eq!(c, [58.0, 139.0, 64.0, 154.0]);
    println!("{c:?} from {}", cublas::LIBRARY);
    Ok(())
}
