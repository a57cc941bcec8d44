//! `Debug` for enums and structs, shared so that each type costs the compiler only one call.
//!
//! `names` is the type's name followed by the names of its members, separated by white space.

use std::fmt::{Debug, DebugStruct, Formatter, Result};
use std::str::SplitAsciiWhitespace as Names;

/// Writes the value's name, or `Type(47)` if it has none.
pub(crate) fn debug_enum<T: Into<i128> + Copy, const N: usize>(
    f: &mut Formatter<'_>,
    value: T,
    names: &str,
    values: [T; N],
) -> Result {
    let (type_name, names) = split(names);
    match names.zip(values).find(|&(_, known)| known.into() == value.into()) {
        Some((name, _)) => f.pad(name),
        None => write!(f, "{type_name}({})", value.into()),
    }
}

/// Writes the value's name, or else the flags that it combines: `A | B | 0x40`.
pub(crate) fn debug_flags<T: Into<i128> + Copy, const N: usize>(
    f: &mut Formatter<'_>,
    value: T,
    names: &str,
    values: [T; N],
) -> Result {
    let (all, masks) = (value.into(), values.map(T::into));
    // A negative value is a marker such as "invalid", not a set of bits.
    if all <= 0 || masks.contains(&all) {
        return debug_enum(f, value, names, values);
    }
    let (type_name, names) = split(names);
    let mut rest = all;
    for (name, bits) in names.zip(masks) {
        if bits > 0 && rest & bits == bits {
            rest &= !bits;
            f.write_str(name)?;
            if rest == 0 {
                return Ok(());
            }
            f.write_str(" | ")?;
        }
    }
    if rest == all { write!(f, "{type_name}({rest:#x})") } else { write!(f, "{rest:#x}") }
}

/// Writes what `#[derive(Debug)]` would.
pub(crate) fn debug_struct(f: &mut Formatter<'_>, names: &str, fields: impl Fields) -> Result {
    let (type_name, mut names) = split(names);
    let mut out = f.debug_struct(type_name);
    fields.write(&mut names, &mut out);
    out.finish()
}

#[inline]
fn split(names: &str) -> (&str, Names<'_>) {
    let mut names = names.split_ascii_whitespace();
    (names.next().unwrap_or_default(), names)
}

/// The values of a struct's fields, in order.
pub(crate) trait Fields {
    fn write(&self, names: &mut Names<'_>, out: &mut DebugStruct<'_, '_>);
}

/// Joins two lists of fields, for a struct with more than eight.
pub(crate) struct Chain<A, B>(pub A, pub B);

impl<A: Fields, B: Fields> Fields for Chain<A, B> {
    fn write(&self, names: &mut Names<'_>, out: &mut DebugStruct<'_, '_>) {
        self.0.write(names, out);
        self.1.write(names, out);
    }
}

macro_rules! tuples {
    ($(($($index:tt $ty:ident)+))+) => {$(
        impl<$($ty: Debug),+> Fields for ($($ty,)+) {
            fn write(&self, names: &mut Names<'_>, out: &mut DebugStruct<'_, '_>) {
                write_each(&[$(&self.$index),+], names, out);
            }
        }
    )+};
}

tuples! {
    (0 A)
    (0 A 1 B)
    (0 A 1 B 2 C)
    (0 A 1 B 2 C 3 D)
    (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
}

#[inline]
fn write_each(values: &[&dyn Debug], names: &mut Names<'_>, out: &mut DebugStruct<'_, '_>) {
    for (value, name) in values.iter().zip(names) {
        out.field(name, value);
    }
}
