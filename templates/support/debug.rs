//! `Debug` for the open enums, shared so that each of them costs the compiler only a table.

use std::fmt::{Formatter, Result};

/// Writes the value's name, or `Type(47)` if it has none.
pub(crate) fn debug_enum(
    f: &mut Formatter<'_>,
    type_name: &str,
    value: i64,
    names: &[(i64, &str)],
) -> Result {
    match name_of(value, names) {
        Some(name) => f.pad(name),
        None => write!(f, "{type_name}({value})"),
    }
}

/// Writes the value's name, or else its parts: `A | B | 0x40`.
pub(crate) fn debug_flags(
    f: &mut Formatter<'_>,
    type_name: &str,
    value: i64,
    names: &[(i64, &str)],
) -> Result {
    // A negative value is a marker such as "invalid", not a set of bits.
    if value <= 0 || name_of(value, names).is_some() {
        return debug_enum(f, type_name, value, names);
    }
    let mut rest = value;
    for &(bits, name) in names {
        if bits > 0 && rest & bits == bits {
            rest &= !bits;
            f.write_str(name)?;
            if rest == 0 {
                return Ok(());
            }
            f.write_str(" | ")?;
        }
    }
    if rest == value { write!(f, "{type_name}({rest:#x})") } else { write!(f, "{rest:#x}") }
}

fn name_of<'a>(value: i64, names: &[(i64, &'a str)]) -> Option<&'a str> {
    for &(known, name) in names {
        if known == value {
            return Some(name);
        }
    }
    None
}
