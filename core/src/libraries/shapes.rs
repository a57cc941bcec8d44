//! Describes the matrices of a product, and checks them against the memory that holds them.

use crate::{Error, Result};

/// How a matrix, or a batch of matrices, lies in memory. All numbers count elements.
///
/// ```
/// # use ctk_core::Matrix;
/// // The weights of a linear layer with 768 inputs and 3,072 outputs, as PyTorch stores them.
/// let weights = Matrix::row_major(3072, 768).transposed();
/// // Twelve heads of 64 columns each, side by side in the rows of a 100 by 768 matrix.
/// let heads = Matrix::row_major(100, 64).stride(768).batches(12, 64);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Matrix {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) is_row_major: bool,
    pub(super) stride: usize,
    pub(super) batches: usize,
    pub(super) batch_stride: usize,
}

/// The shapes and factors of `C = alpha * A * B + beta * C`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Gemm {
    pub(super) a: Matrix,
    pub(super) b: Matrix,
    pub(super) c: Matrix,
    pub(super) alpha: f64,
    pub(super) beta: f64,
}

impl Matrix {
    /// Each row is contiguous, as in C, NumPy and PyTorch.
    pub const fn row_major(rows: usize, columns: usize) -> Self {
        Self { rows, columns, is_row_major: true, stride: columns, batches: 1, batch_stride: 0 }
    }

    /// Each column is contiguous, as in cuBLAS's own interface.
    pub const fn column_major(rows: usize, columns: usize) -> Self {
        Self::row_major(columns, rows).transposed()
    }

    /// The same memory, with rows and columns exchanged.
    pub const fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, is_row_major: !self.is_row_major, ..self }
    }

    /// Sets the distance from one contiguous row or column to the next: cuBLAS's leading dimension.
    pub const fn stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// Makes it `count` matrices, whose starts are `stride` apart. An input with one matrix is used
    /// for every batch.
    pub const fn batches(self, count: usize, stride: usize) -> Self {
        Self { batches: count, batch_stride: if count > 1 { stride } else { 0 }, ..self }
    }

    /// The length of a contiguous row or column, and how many of those a matrix has.
    pub(super) const fn lines(self) -> (usize, usize) {
        if self.is_row_major { (self.columns, self.rows) } else { (self.rows, self.columns) }
    }

    /// Each dimension's length and stride.
    fn dimensions(self) -> [(usize, usize); 3] {
        let (length, count) = self.lines();
        [(length, 1), (count, self.stride), (self.batches, self.batch_stride)]
    }

    /// Fails unless every element is within `len` elements, and cuBLAS can take each number.
    fn check(self, name: &str, len: usize) -> Result<()> {
        let (dimensions, limit) = (self.dimensions(), i32::MAX as usize);
        let problem = if self.stride < self.lines().0 {
            "its stride is less than the length of a row or column".to_owned()
        } else if dimensions.iter().any(|&(count, _)| count > limit) || self.stride > limit {
            format!("cuBLAS takes sizes and strides of at most {limit}")
        } else if dimensions.iter().any(|&(count, _)| count == 0) {
            return Ok(());
        } else {
            // Each product is below 2^95.
            let last = dimensions.map(|(count, stride)| (count - 1) as u128 * stride as u128);
            match last.iter().sum::<u128>() + 1 {
                needed if needed <= len as u128 => return Ok(()),
                needed => format!("it needs {needed} elements, and its memory has {len}"),
            }
        };
        Err(Error::invalid(format!("matrix {name} is {self:?}, but {problem}")))
    }

    /// Whether two batches may share an element. It must have passed [`check`](Self::check).
    fn may_overlap(self) -> bool {
        let [(length, _), lines, batches] = self.dimensions();
        let [inner, outer] = if lines.1 <= batches.1 { [lines, batches] } else { [batches, lines] };
        let mut extent = length;
        [inner, outer].into_iter().filter(|&(count, _)| count > 1).any(|(count, stride)| {
            let overlaps = stride < extent;
            extent += (count - 1) * stride;
            overlaps
        })
    }
}

impl Gemm {
    /// `C = A * B`, where `C` is row-major without gaps, and has as many batches as the inputs.
    pub const fn new(a: Matrix, b: Matrix) -> Self {
        let batches = if a.batches == 1 { b.batches } else { a.batches };
        let c =
            Matrix::row_major(a.rows, b.columns).batches(batches, a.rows.saturating_mul(b.columns));
        Self { a, b, c, alpha: 1.0, beta: 0.0 }
    }

    /// Gives `C` another layout. Its batches must not overlap.
    pub const fn output(self, c: Matrix) -> Self {
        Self { c, ..self }
    }

    /// Multiplies the product by `alpha`.
    pub const fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Adds `beta` times what `C` held before. With the default of 0, `C` is not read.
    pub const fn beta(self, beta: f64) -> Self {
        Self { beta, ..self }
    }

    /// Checks it against the lengths of `A`, `B` and `C`. Returns `false` if `C` has no elements.
    pub(super) fn check(&self, lengths: [usize; 3]) -> Result<bool> {
        let Self { a, b, c, .. } = *self;
        if (a.rows, a.columns, b.columns) != (c.rows, b.rows, c.columns) {
            let [a, b, c] =
                [a, b, c].map(|matrix| format!("{} by {}", matrix.rows, matrix.columns));
            return Err(Error::invalid(format!("{a} times {b} does not give {c}")));
        }
        if [a, b].iter().any(|input| input.batches != 1 && input.batches != c.batches) {
            return Err(Error::invalid(format!(
                "A has {} batches, B {} and C {}; an input needs one, or as many as C",
                a.batches, b.batches, c.batches
            )));
        }
        for ((matrix, name), len) in [(a, "A"), (b, "B"), (c, "C")].into_iter().zip(lengths) {
            matrix.check(name, len)?;
        }
        let has_elements = c.rows > 0 && c.columns > 0 && c.batches > 0;
        if has_elements && c.may_overlap() {
            return Err(Error::invalid(format!("matrix C is {c:?}, whose batches may overlap")));
        }
        Ok(has_elements)
    }

    /// The same product with a column-major `C`, as cuBLAS needs it, and `inputs` in its order.
    pub(super) fn for_cublas<T>(self, [first, second]: [T; 2]) -> (Self, [T; 2]) {
        if !self.c.is_row_major {
            return (self, [first, second]);
        }
        // The transpose of `A * B` is the product of the transposes, in the other order.
        let [a, b, c] = [self.b, self.a, self.c].map(Matrix::transposed);
        (Self { a, b, c, ..self }, [second, first])
    }
}
