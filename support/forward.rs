//! The macros that generate each raw function's symbol and body.

use crate::{Error, Symbol};

/// A return type that can represent the status codes that the loader adds, such as
/// `SYMBOL_NOT_FOUND`.
pub(crate) trait Status: Copy {
    fn from_loader_code(code: u32) -> Self;
    fn succeeded(self) -> bool;
    fn failure(self, function: &'static Symbol) -> Error;
}

/// Declares the static that caches a function's address. The arguments are the function's name, its
/// exported name if that differs, the first release known to export it, and any `Rule`s for other
/// library versions.
macro_rules! symbol {
    ($name:ident, $since:literal) => {
        pub static $name: Symbol = new_symbol(stringify!($name), "", $since);
    };
    ($name:ident = $symbol:literal, $since:literal) => {
        pub static $name: Symbol = new_symbol(stringify!($name), $symbol, $since);
    };
    ($name:ident $(= $symbol:literal)?, $since:literal $(, $rule:ident($from:tt, $before:tt $(, $other:expr)*))+) => {
        pub static $name: Symbol = new_symbol(stringify!($name), concat!($($symbol)?), $since)
            .with_rules(&[$(crate::support::Rule::$rule(&$from, &$before $(, $other)*)),+]);
    };
}

/// Hides the symbols from rustdoc, which would give each an empty HTML page and a search result.
#[cfg(doc)]
macro_rules! symbol {
    ($name:ident $($rest:tt)*) => {
        #[doc(hidden)]
        pub static $name: Symbol = new_symbol("", "", "");
    };
}

/// The C function's type, inferred from the Rust function that forwards to it.
macro_rules! inferred {
    ($argument:ident) => { _ };
    (fn($($argument:ident),*)) => { unsafe extern "C" fn($(inferred!($argument)),*) -> _ };
}

/// Calls the C function, or returns the status that says why it cannot be called.
macro_rules! forward {
    ($name:ident()) => {
        unsafe { crate::forward::with0(&raw const symbols::$name) }
    };
    ($name:ident($a:ident)) => {
        unsafe { crate::forward::with1(&raw const symbols::$name, $a) }
    };
    ($name:ident($a:ident, $b:ident)) => {
        unsafe { crate::forward::with2(&raw const symbols::$name, $a, $b) }
    };
    ($name:ident($a:ident, $b:ident, $c:ident)) => {
        unsafe { crate::forward::with3(&raw const symbols::$name, $a, $b, $c) }
    };
    ($name:ident($a:ident, $b:ident, $c:ident, $d:ident)) => {
        unsafe { crate::forward::with4(&raw const symbols::$name, $a, $b, $c, $d) }
    };
    ($name:ident($a:ident, $b:ident, $c:ident, $d:ident, $e:ident)) => {
        unsafe { crate::forward::with5(&raw const symbols::$name, $a, $b, $c, $d, $e) }
    };
    ($name:ident($a:ident, $b:ident, $c:ident, $d:ident, $e:ident, $f:ident)) => {
        unsafe { crate::forward::with6(&raw const symbols::$name, $a, $b, $c, $d, $e, $f) }
    };
    ($name:ident($($argument:ident),*)) => {
        match symbols::$name.get::<inferred!(fn($($argument),*))>() {
            Ok(call) => unsafe { call($($argument),*) },
            Err(code) => crate::forward::Status::from_loader_code(code),
        }
    };
}

/// Calls a C function that returns no status.
macro_rules! try_forward {
    ($name:ident($($argument:ident),*)) => {
        match symbols::$name.get::<inferred!(fn($($argument),*))>() {
            Ok(call) => Ok(unsafe { call($($argument),*) }),
            Err(code) => Err(symbols::$name.failure(code)),
        }
    };
}

macro_rules! address {
    ($name:ident) => {
        symbols::$name.get().map_err(|code| symbols::$name.failure(code))
    };
}

/// Defines one shared body for each small number of parameters. Type-checking a separate body for
/// each of a thousand functions would be a large part of this crate's compile time.
macro_rules! forwarders {
    ($($name:ident($($argument:ident: $ty:ident),*))*) => {$(
        /// `symbol` must point to a static, and the types must be those of its C function. It is a
        /// pointer because borrow-checking a reference in every caller slows compilation.
        #[inline]
        pub(crate) unsafe fn $name<R: Status, $($ty),*>(symbol: *const Symbol, $($argument: $ty),*) -> R {
            match unsafe { &*symbol }.get::<unsafe extern "C" fn($($ty),*) -> R>() {
                Ok(call) => unsafe { call($($argument),*) },
                Err(code) => R::from_loader_code(code),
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
