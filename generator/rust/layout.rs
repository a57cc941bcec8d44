//! Finds the `repr` and the padding that give a Rust struct a C record's layout.

use std::collections::HashSet;

use crate::model::{Extent, Field, Item, Record, RecordKind, Scope};

pub struct Layout<'a> {
    pub repr: Repr,
    pub slots: Vec<Slot<'a>>,
}

/// The modifier that is added to `repr(C)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repr {
    Natural,
    Align(u64),
    Packed(u64),
}

pub enum Slot<'a> {
    Field(&'a Field),
    /// Explicit padding, where Rust's own layout would leave a smaller gap than C's.
    Padding {
        offset: u64,
        size: u64,
    },
    /// A byte array at `offset` that stores consecutive bit-fields.
    Bits {
        offset: u64,
        size: u64,
        fields: Vec<&'a Field>,
    },
}

impl<'a> Layout<'a> {
    /// `None` if Rust cannot express the layout, as when a struct is both packed and over-aligned.
    pub fn of(record: &'a Record, scope: Scope) -> Option<Self> {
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
                let Extent { size, align } = scope.of(&first.ty).extent()?;
                (size, align, Slot::Field(first))
            };
            natural = natural.max(align);
            let align = align.min(record.align).max(1);
            let start = if is_union { 0 } else { end.checked_next_multiple_of(align)? };
            if first.offset < start || first.offset % align != 0 {
                return None;
            }
            if first.offset > start {
                slots.push(Slot::Padding { offset: end, size: first.offset - end });
            }
            slots.push(slot);
            end = end.max(first.offset.checked_add(size)?);
        }

        let rounded = end.checked_next_multiple_of(record.align)?;
        if rounded < record.size || (is_union && slots.is_empty()) {
            let offset = if is_union { 0 } else { end };
            slots.push(Slot::Padding { offset, size: record.size - offset });
        }
        let repr = match record.align.cmp(&natural) {
            std::cmp::Ordering::Equal => Repr::Natural,
            std::cmp::Ordering::Greater => Repr::Align(record.align),
            std::cmp::Ordering::Less => Repr::Packed(record.align),
        };
        let packs_aligned = matches!(repr, Repr::Packed(_)) && contains_over_aligned(record, scope);
        (rounded <= record.size && !packs_aligned).then_some(Self { repr, slots })
    }
}

/// Rust rejects a packed type that contains a `repr(align)` type at any depth.
fn contains_over_aligned(record: &Record, scope: Scope) -> bool {
    let (mut seen, mut queue) = (HashSet::new(), vec![(record, scope)]);
    while let Some((outer, scope)) = queue.pop() {
        for (element, _) in outer.fields.iter().filter_map(|field| scope.of(&field.ty).element()) {
            if let Some(Item::Record(inner)) = element.item()
                && seen.insert(element.name())
            {
                let plain = inner.fields.iter().filter(|field| field.bits.is_none());
                let extents = plain.filter_map(|field| element.beside(&field.ty).extent());
                if inner.align > extents.map(|extent| extent.align).max().unwrap_or(1) {
                    return true;
                }
                queue.push((inner, element.scope));
            }
        }
    }
    false
}
