// The start of every program of claims. rustc evaluates the claims while it checks the program.
#![allow(warnings)]
#![deny(deprecated, unfulfilled_lint_expectations)]

use core::ffi::*;
use core::marker::PhantomData;
use core::mem::{MaybeUninit, offset_of, transmute};

use ctk_bindings::Error;

fn main() {}

const fn is(holds: bool) {
    assert!(holds, "the crate disagrees with the C compiler");
}

/// The type, in a form that admits no coercion.
const fn of<T>() -> PhantomData<*mut T> {
    PhantomData
}

const fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    let mut at = 0;
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len() && at == b.len()
}

/// Whether the value has these bytes, in the bits that `mask` sets. The rest is padding.
const fn has_bits<T>(value: &T, bytes: &[u8], mask: &[u8]) -> bool {
    let mut at = 0;
    while at < size_of::<T>() {
        let ours = (value as *const T).cast::<u8>();
        if mask[at] != 0 && (unsafe { *ours.add(at) } ^ bytes[at]) & mask[at] != 0 {
            return false;
        }
        at += 1;
    }
    true
}

/// Whether the bits from `start` on are `width` ones, and every other bit of the value is zero.
const fn has_only<T>(value: &MaybeUninit<T>, start: usize, width: usize) -> bool {
    let mut at = 0;
    while at < 8 * size_of::<T>() {
        let byte = unsafe { *value.as_ptr().cast::<u8>().add(at / 8) };
        if (byte >> (at % 8) & 1 == 1) != (start <= at && at < start + width) {
            return false;
        }
        at += 1;
    }
    true
}
