//! What can be passed to a kernel.

use bytemuck::{NoUninit, Pod, bytes_of};

use super::collector::Collector;
use crate::order::Access;
use crate::{AsPointers, Buffer, DevicePtr, Pinned, View, ViewMut};

/// The arguments of a launch: a tuple of them, in the kernel's order.
///
/// | the kernel takes | pass |
/// | --- | --- |
/// | a number, `bool`, `f16` or `bf16` | the same |
/// | a struct, enum or vector | a [`Value`] |
/// | `const T *` | an [`Input`], such as `&buffer` |
/// | `T *` | an [`Output`], such as `&mut buffer` |
/// | a `CUtensorMap` | a borrowed [`TensorMap`](crate::TensorMap) |
///
/// A tuple holds up to 16, and tuples may nest, up to 256 arguments in all. A list that is made at
/// run time is an [`ArgumentList`](crate::ArgumentList), or a `Vec<Box<dyn Arguments>>`.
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

pub(crate) use sealed::Listed;

mod sealed {
    pub trait Listed {
        fn collect<'a>(&'a self, into: &mut super::Collector<'a>);
    }

    pub trait Read<T> {}
    pub trait Write<T> {}
}

macro_rules! argument {
    ([$($generics:tt)*] $type:ty, |$this:ident, $into:ident| $collect:expr) => {
        impl<$($generics)*> Arguments for $type {}

        impl<$($generics)*> $crate::kernel::arguments::Listed for $type {
            #[inline(always)]
            fn collect<'a>(&'a self, $into: &mut $crate::kernel::Collector<'a>) {
                let $this = self;
                $collect
            }
        }
    };
}

pub(super) use argument;

macro_rules! numbers {
    ($($type:ty),*) => {$(argument!([] $type, |number, into| into.add_value(bytes_of(number)));)*};
}

numbers!(bool, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f32, f64);
#[cfg(feature = "half")]
numbers!(half::f16, half::bf16);
argument!([T: NoUninit] Value<T>, |value, into| into.add_value(bytes_of(&value.0)));
argument!([T: 'static] DevicePtr<T>, |pointer, into| into.add_value(bytes_of(pointer)));

impl<T: 'static> Input<T> for DevicePtr<T> {}
impl<T: 'static> Output<T> for DevicePtr<T> {}
impl<T> sealed::Read<T> for DevicePtr<T> {}
impl<T> sealed::Write<T> for DevicePtr<T> {}

macro_rules! memory {
    ($trait:ident, $access:ident: $($type:ty),*) => {$(
        impl<T: Pod> $trait<T> for $type {}
        impl<T> sealed::$access<T> for $type {}

        impl<T: Pod> AsPointers for $type {
            type Pointers = DevicePtr<T>;

            fn pointers(&self) -> DevicePtr<T> {
                *self.parts().1
            }
        }

        argument!([T: Pod] $type, |memory, into| {
            into.add_value(bytes_of(memory.parts().1));
            into.add_use(memory.view().used_for(Access::$access))
        });
    )*};
}

memory!(Input, Read: &Buffer<T>, &Pinned<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>);
memory!(Output, Write: &mut Buffer<T>, &mut Pinned<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);

macro_rules! tuples {
    ($($item:ident)*) => {
        argument!([$($item: Arguments),*] ($($item,)*), |tuple, _into| {
            #[allow(non_snake_case)]
            let ($($item,)*) = tuple;
            $($item.collect(_into);)*
        });

        impl<$($item: AsPointers),*> AsPointers for ($($item,)*) {
            type Pointers = ($($item::Pointers,)*);

            #[allow(non_snake_case, clippy::unused_unit)]
            fn pointers(&self) -> Self::Pointers {
                let ($($item,)*) = self;
                ($($item.pointers(),)*)
            }
        }

        tuples!(@shorter $($item)*);
    };
    (@shorter $($first:ident $($rest:ident)*)?) => { $(tuples!($($rest)*);)? };
}

tuples!(A B C D E F G H I J K L M N O P);
// It is owned, since a shared list could hold a `&mut Buffer` that others still read through.
argument!([] Vec<Box<dyn Arguments + '_>>, |list, into| {
    list.iter().for_each(|argument| (**argument).collect(into))
});
