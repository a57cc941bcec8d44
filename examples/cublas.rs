//! Multiplies two matrices with cuBLAS. It needs the feature `cublas` of `ctk-core`.

use ctk_core::{Blas, Device, Gemm, Matrix};

fn main() -> ctk_core::Result<()> {
    let stream = Device::new(0)?.stream()?;
    let blas = Blas::new(&stream)?;
    let a = stream.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let b = stream.upload(&[7.0f32, 8.0, 9.0, 10.0, 11.0, 12.0])?;
    let mut c = stream.zeros(4)?;

    blas.gemm(Gemm::new(Matrix::row_major(2, 3), Matrix::row_major(3, 2)), &a, &b, &mut c)?;

    let c = stream.download(&c)?;
    assert_eq!(c, [58.0, 64.0, 139.0, 154.0]);
    println!("{c:?} from {}", ctk_core::sys::cublas::LIBRARY);
    Ok(())
}
