//! The body of a raw function, written once for each small number of parameters, since checking a
//! thousand copies of it is a large part of this crate's build.

// Which are used depends on the libraries and the features.
#![allow(dead_code)]

use crate::Symbol;

/// A return type that has room for the loader's codes.
pub(crate) trait Status {
    fn unreached(code: u32) -> Self;
}

macro_rules! forwarders {
    ($($name:ident($($argument:ident: $ty:ident),*))*) => {$(
        /// The types must be those of the C function behind `symbol`.
        #[inline]
        pub(crate) unsafe fn $name<R: Status, $($ty),*>(symbol: &'static Symbol, $($argument: $ty),*) -> R {
            match symbol.get::<unsafe extern "C" fn($($ty),*) -> R>() {
                Ok(call) => unsafe { call($($argument),*) },
                Err(code) => R::unreached(code),
            }
        }
    )*};
}

forwarders! {
    with0()
    with1(a: A)
    with2(a: A, b: B)
    with3(a: A, b: B, c: C)
    with4(a: A, b: B, c: C, d: D)
    with5(a: A, b: B, c: C, d: D, e: E)
    with6(a: A, b: B, c: C, d: D, e: E, f: F)
}
