//! Descriptors for the tensor memory accelerator (TMA) of compute capability 9.0 and later.

use bytemuck::{Pod, bytes_of};

use super::arguments::argument;
use crate::error::refuse;
use crate::order::Access;
use crate::sys::driver::checked::cuTensorMapEncodeTiled;
use crate::sys::driver::{
    CUtensorMap, CUtensorMapDataType, CUtensorMapFloatOOBfill, CUtensorMapInterleave,
    CUtensorMapL2promotion, CUtensorMapSwizzle,
};
use crate::{Arguments, Result, View, ViewMut};

/// A `CUtensorMap`, with the [`View`] or [`ViewMut`] that it describes. It is `Send` and `Sync`.
///
/// Pass `&map` for a tensor that the kernel loads, and `&mut map` for one that it stores. The launch is
/// then ordered as if it had been given the view.
///
/// ```no_run
/// # use ctk_core::*;
/// # fn run(kernel: &Kernel, stream: &Stream, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<()> {
/// // 1,024 rows of 512 elements, in tiles of 64 rows of 32.
/// let tiles = TensorMapBuilder::tiled([512, 1024], [32, 64]).swizzle(Swizzle::Bytes128);
/// let (input, mut output) = (tiles.build(x.view())?, tiles.build_mut(y.view_mut())?);
/// // SAFETY: the kernel takes two `const __grid_constant__ CUtensorMap`, with such tiles.
/// unsafe { kernel.launch(stream, LaunchConfig::new((16, 16), 128), (&input, &mut output)) }
/// # }
/// ```
#[derive(Debug)]
#[doc(alias("CUtensorMap", "TMA"))]
pub struct TensorMap<V> {
    raw: CUtensorMap,
    view: V,
}

/// The shape of a [`TensorMap`] of `RANK` dimensions, the first of which is contiguous. All sizes count
/// elements. It is `Send` and `Sync`.
///
/// ```
/// # use ctk_core::*;
/// // The first 100 columns of a matrix whose rows are 128 elements apart.
/// let tiles = TensorMapBuilder::tiled([100, 64], [16, 16]).strides([1, 128]).out_of_bounds_nan();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias("cuTensorMapEncodeTiled"))]
#[must_use]
pub struct TensorMapBuilder<const RANK: usize> {
    shape: [usize; RANK],
    tile: [u32; RANK],
    strides: Option<[usize; RANK]>,
    steps: [u32; RANK],
    swizzle: Swizzle,
    promotion: L2Promotion,
    out_of_bounds_nan: bool,
}

/// The span within which a tile's 16-byte chunks are permuted in shared memory.
///
/// ```
/// # use ctk_core::*;
/// let tiles = TensorMapBuilder::tiled([4096, 4096], [64, 64]).swizzle(Swizzle::Bytes128);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Swizzle {
    None = 0,
    Bytes32 = 1,
    Bytes64 = 2,
    Bytes128 = 3,
}

/// The size of the requests with which a tile is fetched into the L2 cache.
///
/// ```
/// # use ctk_core::*;
/// let tiles = TensorMapBuilder::tiled([4096], [64]).l2_promotion(L2Promotion::Bytes256);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum L2Promotion {
    None = 0,
    Bytes64 = 1,
    Bytes128 = 2,
    Bytes256 = 3,
}

/// An element type that a tensor map can describe. [Cast](View::cast) any other to the unsigned integer
/// of its size.
pub trait TensorElement: Pod + sealed::Typed {}

mod sealed {
    pub trait Typed {
        const DATA_TYPE: super::CUtensorMapDataType;
    }
}

macro_rules! elements {
    ($($type:ty: $name:ident),*) => {$(
        impl TensorElement for $type {}

        impl sealed::Typed for $type {
            const DATA_TYPE: CUtensorMapDataType = CUtensorMapDataType::$name;
        }
    )*};
}

elements! {
    u8: CU_TENSOR_MAP_DATA_TYPE_UINT8, u16: CU_TENSOR_MAP_DATA_TYPE_UINT16,
    u32: CU_TENSOR_MAP_DATA_TYPE_UINT32, i32: CU_TENSOR_MAP_DATA_TYPE_INT32,
    u64: CU_TENSOR_MAP_DATA_TYPE_UINT64, i64: CU_TENSOR_MAP_DATA_TYPE_INT64,
    f32: CU_TENSOR_MAP_DATA_TYPE_FLOAT32, f64: CU_TENSOR_MAP_DATA_TYPE_FLOAT64
}
#[cfg(feature = "half")]
elements! { half::f16: CU_TENSOR_MAP_DATA_TYPE_FLOAT16, half::bf16: CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 }

impl<const RANK: usize> TensorMapBuilder<RANK> {
    /// A dense tensor of this `shape`, which a kernel loads or stores one `tile` at a time.
    pub const fn tiled(shape: [usize; RANK], tile: [u32; RANK]) -> Self {
        const { assert!(RANK >= 1 && RANK <= 5, "a tensor map has one to five dimensions") };
        let (swizzle, promotion) = (Swizzle::None, L2Promotion::None);
        Self {
            shape,
            tile,
            strides: None,
            steps: [1; RANK],
            swizzle,
            promotion,
            out_of_bounds_nan: false,
        }
    }

    /// Sets the distance between neighbours along each dimension. The first must be 1, and the others
    /// must come to multiples of 16 bytes.
    pub const fn strides(self, strides: [usize; RANK]) -> Self {
        Self { strides: Some(strides), ..self }
    }

    /// Makes a tile take only every nth element along each dimension. The first step must be 1.
    pub const fn steps(self, steps: [u32; RANK]) -> Self {
        Self { steps, ..self }
    }

    /// Permutes each tile in shared memory, to avoid bank conflicts.
    pub const fn swizzle(self, swizzle: Swizzle) -> Self {
        Self { swizzle, ..self }
    }

    /// Fetches into the L2 cache in larger requests.
    pub const fn l2_promotion(self, promotion: L2Promotion) -> Self {
        Self { promotion, ..self }
    }

    /// Makes floating-point elements outside the tensor load as NaN, and not as zero.
    pub const fn out_of_bounds_nan(self) -> Self {
        Self { out_of_bounds_nan: true, ..self }
    }

    /// A map of a tensor that starts at the view's first element, for loads. It must fit in the view.
    pub fn build<'a, T: TensorElement>(&self, view: View<'a, T>) -> Result<TensorMap<View<'a, T>>> {
        Ok(TensorMap { raw: self.encode(view)?, view })
    }

    /// The same, for stores too.
    pub fn build_mut<'a, T: TensorElement>(
        &self,
        view: ViewMut<'a, T>,
    ) -> Result<TensorMap<ViewMut<'a, T>>> {
        Ok(TensorMap { raw: self.encode(view.view())?, view })
    }

    fn encode<T: TensorElement>(&self, view: View<T>) -> Result<CUtensorMap> {
        let Self { shape, tile, steps, .. } = self;
        let dense =
            |index| shape[..index].iter().fold(1, |all: usize, &size| all.saturating_mul(size));
        let strides = self.strides.unwrap_or_else(|| std::array::from_fn(dense));
        let last = shape.iter().zip(strides).try_fold(0usize, |last, (size, stride)| {
            last.checked_add(size.checked_sub(1)?.checked_mul(stride)?)
        });
        if strides[0] != 1 || last.is_none_or(|last| last >= view.len()) {
            refuse!(
                "a tensor of shape {shape:?} and strides {strides:?} must not be empty, must have a \
                 first stride of 1, and must fit in the view's {} elements",
                view.len()
            );
        }
        if steps[0] != 1 {
            // The driver would accept it, but does not promise to apply it.
            refuse!("the first of the steps {steps:?} must be 1");
        }
        let byte_strides = strides.map(|stride| stride.saturating_mul(size_of::<T>()) as u64);
        let _current = view.resource.device.enter()?;
        // SAFETY: it only encodes numbers. Each array has an entry for each dimension, except that the
        // driver takes no stride for the first.
        Ok(unsafe {
            cuTensorMapEncodeTiled(
                T::DATA_TYPE,
                view.raw().as_mut_ptr(),
                &shape.map(|size| size as u64),
                byte_strides[1..].as_ptr(),
                tile,
                steps,
                CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
                CUtensorMapSwizzle(self.swizzle as _),
                CUtensorMapL2promotion(self.promotion as _),
                CUtensorMapFloatOOBfill(self.out_of_bounds_nan as _),
            )
        }?)
    }
}

impl<V> TensorMap<V> {
    /// The driver's descriptor. This tracks nothing.
    pub fn raw(&self) -> CUtensorMap {
        self.raw
    }
}

macro_rules! arguments {
    ($($type:ty: $access:ident),*) => {$(
        argument!([T: Pod] $type, |map, into| {
            into.add_value(bytes_of(&map.raw.opaque));
            into.add_use(map.view.view().used_for(Access::$access))
        });
    )*};
}

arguments! {
    &TensorMap<View<'_, T>>: Read, &TensorMap<ViewMut<'_, T>>: Read, &mut TensorMap<ViewMut<'_, T>>: Write
}
