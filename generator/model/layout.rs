//! A C record in, the `repr` and the fields that give a Rust one the same layout out.

use super::{Field, Item, Os, Record, RecordKind, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Layout<'a> {
    pub repr: Repr,
    pub slots: Vec<Slot<'a>>,
}

/// What goes beside `repr(C)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repr {
    Natural,
    Align(u64),
    Packed(u64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Slot<'a> {
    Field(&'a Field),
    /// Bytes that Rust would not leave by itself.
    Padding(u64),
    /// The bytes from `offset` that hold a run of bit-fields.
    Bits {
        offset: u64,
        size: u64,
        fields: Vec<&'a Field>,
    },
}

pub type Lookup<'l, 'a> = &'l dyn Fn(&str) -> Option<&'a Item>;

impl<'a> Layout<'a> {
    /// `None` if Rust has no way to say it, as when a struct is both packed and over-aligned.
    pub fn of(record: &'a Record, os: Os, lookup: Lookup) -> Option<Self> {
        let mut slots = Vec::with_capacity(record.fields.len());
        let (mut end, mut natural) = (0u64, 1);
        let is_union = record.kind == RecordKind::Union;
        let both_bits = |a: &Field, b: &Field| a.bits.is_some() && b.bits.is_some();
        for run in record.fields.chunk_by(both_bits) {
            let first = &run[0];
            let (size, align, slot) = if first.bits.is_some() {
                if is_union {
                    return None;
                }
                let last_bit = |field: &Field| {
                    field.bits.map(|bits| {
                        field.offset * 8 + u64::from(bits.shift) + u64::from(bits.width)
                    })
                };
                let size =
                    run.iter().filter_map(last_bit).max()?.div_ceil(8).checked_sub(first.offset)?;
                (size, 1, Slot::Bits { offset: first.offset, size, fields: run.iter().collect() })
            } else {
                let (size, align) = measure(&first.ty, os, lookup)?;
                (size, align, Slot::Field(first))
            };
            natural = natural.max(align);
            let align = align.min(record.align).max(1);
            let start = if is_union { 0 } else { end.checked_next_multiple_of(align)? };
            if first.offset < start || first.offset % align != 0 {
                return None;
            }
            if first.offset > start {
                slots.push(Slot::Padding(first.offset - end));
            }
            slots.push(slot);
            end = end.max(first.offset.checked_add(size)?);
        }

        let rounded = end.checked_next_multiple_of(record.align)?;
        if rounded < record.size || (is_union && slots.is_empty()) {
            slots.push(Slot::Padding(if is_union { record.size } else { record.size - end }));
        }
        let repr = match record.align.cmp(&natural) {
            std::cmp::Ordering::Equal => Repr::Natural,
            std::cmp::Ordering::Greater => Repr::Align(record.align),
            std::cmp::Ordering::Less => Repr::Packed(record.align),
        };
        let packs_aligned =
            matches!(repr, Repr::Packed(_)) && holds_over_aligned(record, os, lookup);
        (rounded <= record.size && !packs_aligned).then_some(Self { repr, slots })
    }
}

/// A chain of typedefs longer than this is taken for a loop.
const MAX_STEPS: usize = 1024;

/// Follows typedefs and array elements to the type at the bottom, and counts the elements.
fn element<'t>(mut ty: &'t Type, lookup: Lookup<'_, 't>) -> Option<(u64, &'t Type)> {
    let mut count = 1u64;
    for _ in 0..MAX_STEPS {
        ty = match ty {
            Type::Array(inner, length) => {
                count = count.checked_mul(*length)?;
                inner
            }
            Type::Named(name) => match lookup(name)? {
                Item::Typedef(inner) => inner,
                _ => return Some((count, ty)),
            },
            _ => return Some((count, ty)),
        };
    }
    None
}

/// The size and alignment of a type.
fn measure(ty: &Type, os: Os, lookup: Lookup) -> Option<(u64, u64)> {
    let (count, element) = element(ty, &|name| lookup(name))?;
    let (size, align) = match element {
        Type::Scalar(scalar) => (scalar.size(os), scalar.size(os)),
        Type::Named(name) => match lookup(name)? {
            Item::Record(record) => (record.size, record.align),
            Item::Enum(enumeration) => (enumeration.size, enumeration.size),
            Item::Handle { .. } => (8, 8),
            _ => return None,
        },
        _ => (8, 8),
    };
    Some((size.checked_mul(count)?, align))
}

/// Rust refuses a packed type that holds a `repr(align)` one at any depth.
fn holds_over_aligned(record: &Record, os: Os, lookup: Lookup) -> bool {
    let mut seen = std::collections::HashSet::new();
    let mut queue = vec![record];
    while let Some(outer) = queue.pop() {
        for field in &outer.fields {
            if let Some((_, Type::Named(name))) = element(&field.ty, &|name| lookup(name))
                && let Some(Item::Record(inner)) = lookup(name)
                && seen.insert(name.as_str())
            {
                let plain = inner.fields.iter().filter(|field| field.bits.is_none());
                let natural =
                    plain.filter_map(|field| Some(measure(&field.ty, os, lookup)?.1)).max();
                if inner.align > natural.unwrap_or(1) {
                    return true;
                }
                queue.push(inner);
            }
        }
    }
    false
}
