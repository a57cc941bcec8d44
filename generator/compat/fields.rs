//! Decides which fields of a record in one release correspond to which fields in another.
//!
//! A field is paired with the field of the same name. If there is none, it is paired with every
//! field that may have taken over its memory, because a missed pair could let a wrong call through:
//!
//! - a field of the same type at the same offset;
//! - a new field that overlaps it, unless either is reserved or the new one is in a union, where
//!   overlapping is normal;
//! - a new field at the same offset with a compatible type, unless either field already has a
//!   counterpart of exactly its own type.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::{Likeness, Storage, TypePair, Walk};
use crate::model::{Member, RecordKind, Scope, is_reserved};

/// The fields of two structs or unions. As in C, they include the fields of anonymous members.
pub struct FieldPairs<'a> {
    pub left: Vec<Member<'a>>,
    pub right: Vec<Member<'a>>,
    scopes: [Scope<'a>; 2],
    /// Indices into `left` and `right`.
    pairs: Vec<(usize, usize)>,
}

impl<'a> FieldPairs<'a> {
    /// Each side is a scope and the name of a record in it.
    pub fn new(left: (Scope<'a>, &'a str), right: (Scope<'a>, &'a str)) -> Self {
        let mut fields = Self {
            left: left.0.members(left.1),
            right: right.0.members(right.1),
            scopes: [left.0, right.0],
            pairs: Vec::new(),
        };
        let by_name: FxHashMap<_, _> = (fields.right.iter().enumerate())
            .map(|(index, member)| (member.field.name.as_str(), index))
            .collect();
        let mut removed = Vec::new();
        for (index, member) in fields.left.iter().enumerate() {
            match by_name.get(member.field.name.as_str()) {
                Some(&other) => fields.pairs.push((index, other)),
                None => removed.push(index),
            }
        }
        if !removed.is_empty() {
            let kind = right.0.record(right.1).map(|record| record.kind);
            fields.pair_removed(&removed, kind);
        }
        fields
    }

    /// The fields of the records in a [`Likeness::Records`].
    pub fn of(TypePair { left, right, .. }: TypePair<'a>) -> Self {
        let [left, right] = [left, right].map(|ty| (ty.scope, ty.name().unwrap_or_default()));
        Self::new(left, right)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Member<'a>, &Member<'a>)> {
        self.pairs.iter().map(|&(left, right)| (&self.left[left], &self.right[right]))
    }

    pub fn types(&self, left: &Member<'a>, right: &Member<'a>) -> TypePair<'a> {
        let [left_scope, right_scope] = self.scopes;
        TypePair::new(
            left_scope.of(&left.field.ty),
            right_scope.of(&right.field.ty),
            Storage::Field,
        )
    }

    /// Whether every field on both sides has a counterpart.
    pub fn is_complete(&self) -> bool {
        let (left, right): (FxHashSet<_>, FxHashSet<_>) = self.pairs.iter().copied().unzip();
        (left.len(), right.len()) == (self.left.len(), self.right.len())
    }

    pub fn overlap(&self, left: &Member<'a>, right: &Member<'a>) -> bool {
        let (left, right) = (bits(self.scopes[0], left), bits(self.scopes[1], right));
        left.start < right.end && right.start < left.end
    }

    /// Pairs the left fields whose names the right record lacks.
    fn pair_removed(&mut self, removed: &[usize], right_kind: Option<RecordKind>) {
        let kept: FxHashSet<_> = self.pairs.iter().map(|&(_, right)| right).collect();
        let count = self.right.len();
        let candidates =
            removed.iter().flat_map(|&left| (0..count).map(move |right| (left, right)));
        let has_same_type = |(left, right): (usize, usize)| {
            let (left, right) = (&self.left[left], &self.right[right]);
            same_position(left, right) && left.field.ty.same_as(&right.field.ty)
        };
        let (exact_left, exact_right): (FxHashSet<_>, FxHashSet<_>) = candidates
            .clone()
            .filter(|&pair| has_same_type(pair) && !kept.contains(&pair.1))
            .unzip();

        let is_replaced = |(left_index, right_index): (usize, usize)| {
            let (left, right) = (&self.left[left_index], &self.right[right_index]);
            let reserved = [left, right].map(|member| is_reserved(&member.field.name));
            let is_in_union =
                right.within.last().copied().or(right_kind) == Some(RecordKind::Union);
            let may_be_renamed = || {
                same_position(left, right)
                    && reserved[0] == reserved[1]
                    && !exact_left.contains(&left_index)
                    && !exact_right.contains(&right_index)
                    && Walk::default().all([self.types(left, right)], |likeness, _| {
                        !matches!(likeness, Likeness::Different)
                    })
            };
            (reserved == [false; 2] && !is_in_union && self.overlap(left, right))
                || may_be_renamed()
        };
        let pairs: Vec<_> = candidates
            .filter(|&pair| has_same_type(pair) || (!kept.contains(&pair.1) && is_replaced(pair)))
            .collect();
        self.pairs.extend(pairs);
    }
}

pub fn same_position(left: &Member, right: &Member) -> bool {
    (left.offset, left.field.bits) == (right.offset, right.field.bits)
}

/// The bits of its record that a field occupies.
fn bits<'a>(scope: Scope<'a>, member: &Member<'a>) -> Range<u128> {
    let size = || scope.of(&member.field.ty).extent().map_or(0, |extent| extent.size);
    let (shift, width) = match member.field.bits {
        Some(bits) => (bits.shift.into(), bits.width.into()),
        None => (0, u128::from(size()) * 8),
    };
    let start = u128::from(member.offset) * 8 + shift;
    start..start + width
}
