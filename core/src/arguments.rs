//! What can be passed to a kernel.

use std::sync::Arc;

use bytemuck::{NoUninit, Pod, bytes_of};

use crate::resource::Resource;
use crate::uses::Access;
use crate::{Buffer, DevicePtr, Pinned, View, ViewMut};

/// The arguments of a launch: a tuple of them, in the kernel's order.
///
/// | the kernel takes | pass |
/// | --- | --- |
/// | a number, `bool`, `f16` or `bf16` | the same |
/// | a struct, enum or vector | a [`Value`] |
/// | `const T *` | an [`Input`], such as `&buffer` |
/// | `T *` | an [`Output`], such as `&mut buffer` |
///
/// A tuple holds up to 16, and tuples may nest, up to 256 arguments in all. A list that is made at
/// run time is a `Vec<Box<dyn Arguments>>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    note = "pass a buffer as `&buffer` or `&mut buffer`, and a struct as `Value(it)`"
)]
pub trait Arguments: sealed::Listed {}

/// Memory that a kernel only reads: `&Buffer<T>`, `&Pinned<T>`, a view, or a [`DevicePtr`].
#[diagnostic::on_unimplemented(
    message = "the kernel takes a `const {T} *`, and `{Self}` is not one",
    note = "pass `&buffer`, a view or a `DevicePtr`, of that element type"
)]
pub trait Input<T>: Arguments + sealed::Read<T> {}

/// Memory that a kernel may write: `&mut Buffer<T>`, `&mut Pinned<T>`, a [`ViewMut`], or a
/// [`DevicePtr`].
#[diagnostic::on_unimplemented(
    message = "the kernel may write through this `{T} *`, and `{Self}` does not allow that",
    note = "pass `&mut buffer`, a `ViewMut` or a `DevicePtr`, of that element type"
)]
pub trait Output<T>: Arguments + sealed::Write<T> {}

/// An argument that is passed as its bytes: a `#[repr(C)]` struct that derives `bytemuck::Pod`, and so
/// has fields for its padding.
#[derive(Clone, Copy, Debug)]
pub struct Value<T>(pub T);

pub(crate) use sealed::Argument;

mod sealed {
    use super::{Access, Arc, Resource};

    #[allow(missing_debug_implementations)]
    pub struct Argument<'a> {
        pub(crate) bytes: &'a [u8],
        pub(crate) memory: Option<(&'a Arc<Resource>, Access)>,
    }

    pub trait Listed {
        fn each<'a>(&'a self, visit: &mut dyn FnMut(Argument<'a>));
    }

    pub trait Read<T> {}
    pub trait Write<T> {}
}

macro_rules! argument {
    ([$($generics:tt)*] $type:ty, |$it:ident, $visit:ident| $each:expr) => {
        impl<$($generics)*> Arguments for $type {}

        impl<$($generics)*> sealed::Listed for $type {
            #[inline]
            fn each<'a>(&'a self, $visit: &mut dyn FnMut(Argument<'a>)) {
                let $it = self;
                $each
            }
        }
    };
}

#[inline]
fn value(value: &impl NoUninit) -> Argument<'_> {
    Argument { bytes: bytes_of(value), memory: None }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(argument!([] $type, |it, visit| visit(value(it)));)*};
}

numbers!(bool, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f32, f64);
#[cfg(feature = "half")]
numbers!(half::f16, half::bf16);
argument!([T: NoUninit] Value<T>, |it, visit| visit(value(&it.0)));
argument!([T: 'static] DevicePtr<T>, |it, visit| visit(value(it)));

impl<T: 'static> Input<T> for DevicePtr<T> {}
impl<T: 'static> Output<T> for DevicePtr<T> {}
impl<T> sealed::Read<T> for DevicePtr<T> {}
impl<T> sealed::Write<T> for DevicePtr<T> {}

macro_rules! memory {
    ($trait:ident, $access:ident: $($type:ty),*) => {$(
        impl<T: Pod> $trait<T> for $type {}
        impl<T> sealed::$access<T> for $type {}

        argument!([T: Pod] $type, |it, visit| {
            let (resource, start, _) = it.parts();
            visit(Argument { bytes: bytes_of(start), memory: Some((resource, Access::$access)) })
        });
    )*};
}

memory!(Input, Read: &Buffer<T>, &Pinned<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>);
memory!(Output, Write: &mut Buffer<T>, &mut Pinned<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);

macro_rules! tuples {
    () => {
        argument!([] (), |_it, _visit| ());
    };
    ($first:ident $($rest:ident)*) => {
        argument!([$first: Arguments, $($rest: Arguments),*] ($first, $($rest),*), |it, visit| {
            #[allow(non_snake_case)]
            let ($first, $($rest),*) = it;
            $first.each(visit);
            $($rest.each(visit);)*
        });
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P);
// It is owned, since a shared list could hold a `&mut Buffer` that others still read through.
argument!([] Vec<Box<dyn Arguments + '_>>, |it, visit| it.iter().for_each(|it| it.each(visit)));
