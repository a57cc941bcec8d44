//! Uses each released item of `ctk-core`'s features `cublas`, `curand` and `nvtx`, and what they use
//! of `ctk-bindings`. It is compiled and never run.

#![allow(unused)]

use std::fmt::Debug;

use ctk_bindings::attribute::{Key, ReadOnly, ReadWrite, Readable, Writable, WriteOnly};
use ctk_bindings::{Destroy, Owned};
use ctk_core::half::{bf16, f16};
use ctk_core::{Activation, Blas, BlasElement, Buffer, Gemm, Matrix, NvtxRange, Random};
use ctk_core::{RandomElement, Result, Stream, View};

fn main() {}

const A: Matrix = Matrix::row_major(2usize, 3usize).stride(4usize).batches(2usize, 8usize);
const B: Matrix = Matrix::column_major(2usize, 3usize).transposed();
const PRODUCT: Gemm = Gemm::new(A, B).output(A).alpha(1f64).beta(0f64);

fn products<T: BlasElement>(stream: &Stream, a: View<T>, b: &Buffer<T>, c: &mut Buffer<T>) -> Result<()> {
    let blas: Blas = Blas::new(stream)?;
    let _: (&Stream, [Activation; 2]) = (blas.stream(), [Activation::Identity, Activation::Gelu]);
    blas.gemm(PRODUCT, a, b, c.view_mut())?;
    blas.linear(PRODUCT, a, b, b, Activation::Relu, c)
}

fn numbers<T: RandomElement>(stream: &Stream, x: &mut Buffer<T>, value: T) -> Result<()> {
    let _: NvtxRange = NvtxRange::new("numbers");
    let mut random: Random = Random::new(stream, 1u64)?;
    random.uniform(x.view_mut())?;
    random.normal(x, value, value)
}

fn owned<T: Destroy>(handle: T) -> Result<(), ctk_bindings::Error> {
    let [first, second]: [Owned<T>; 2] = unsafe { [Owned::new(handle), Owned::new(handle)] };
    let _: [T; 2] = [*first, first.into_raw()];
    second.close()
}

fn keys<E: Copy>(key: Key<E, [u8], ReadOnly>) -> E {
    fn access() where ReadWrite: Readable + Writable, ReadOnly: Readable, WriteOnly: Writable {}
    key.with_length(4usize).raw()
}

fn traits() {
    fn shared<T: Debug + Send + Sync>() {}
    fn plain<T: Copy + Debug + PartialEq + Send + Sync>() {}
    (shared::<Blas>, shared::<Random>, shared::<NvtxRange>);
    (plain::<Matrix>, plain::<Gemm>, plain::<Activation>);
    (products::<f32>, products::<f64>, products::<f16>, products::<bf16>);
    (numbers::<f32>, numbers::<f64>);
}
