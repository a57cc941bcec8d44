//! Finds the changes to a record's fields. As in C, the fields of an anonymous member count as
//! fields of the record.

use std::collections::HashSet;

use super::change::{Change, Severity};
use super::compare::Comparison;
use super::facts::{Datum, Facts, Kind, Property};
use super::pairing::{Named, Pairing, similarity};
use crate::compat::FieldPairs;
use crate::model::{Bits, Member, RecordKind, is_reserved};

fn facts((name, member): Named<&Member>, parent: &str) -> Facts {
    let bits = member.field.bits.map(Bits::range_text);
    let within: Vec<_> = member.within.iter().copied().map(RecordKind::keyword).collect();
    Facts::new(Kind::Field, name, Some(parent))
        .with(Property::Type, Datum::from(&member.field.ty))
        .with(Property::Offset, Datum::number(member.offset))
        .with(Property::Bits, bits.map(Datum::Words))
        .with(Property::Within, (!within.is_empty()).then(|| Datum::Words(within.join("."))))
}

fn by_name<'m, 'a>(members: &'m [Member<'a>]) -> impl Iterator<Item = Named<'m, &'m Member<'a>>> {
    members.iter().map(|member| (member.field.name.as_str(), member))
}

impl<'a> Comparison<'a> {
    /// `items` are the records' names in the model, and `parents` are the names to report.
    pub fn fields(&self, items: (&'a str, &'a str), parents: (&str, &str)) -> Vec<Change> {
        let Some((_, record)) = self.old.scope.record(items.0).zip(self.new.scope.record(items.1))
        else {
            return Vec::new();
        };
        let fields = FieldPairs::new((self.old.scope, items.0), (self.new.scope, items.1));
        let successors: HashSet<_> = (fields.iter())
            .map(|(old, new)| (old.field.name.as_str(), new.field.name.as_str()))
            .filter(|(old, new)| old != new)
            .collect();
        // Several new fields may overlap an old field, but at most one is reported as its new name.
        let mut pairing =
            Pairing::by_name(by_name(&fields.left), by_name(&fields.right), |_, _| true);
        pairing.join_renamed(
            |member| (member.offset, is_reserved(&member.field.name)),
            |old, new| {
                let is_renamed =
                    successors.contains(&(old.0, new.0)) && self.is_compatible(old.1, new.1);
                is_renamed.then(|| similarity(old.0, new.0))
            },
        );

        let mut changes = Vec::new();
        for &(old, new) in &pairing.pairs {
            if (old.1.field, old.1.offset, &old.1.within)
                == (new.1.field, new.1.offset, &new.1.within)
            {
                continue;
            }
            let limit = if is_reserved(old.0) { Severity::Source } else { Severity::Abi };
            let severity_of = |property| match property {
                Property::Type => {
                    Some(self.type_change(&old.1.field.ty, &new.1.field.ty)?.min(limit))
                }
                Property::Within => Some(Severity::Source),
                _ => Some(limit),
            };
            changes.extend(Change::between(
                facts(old, parents.0),
                facts(new, parents.1),
                &severity_of,
            ));
        }
        for (&name, &member) in &pairing.removed {
            let mut change = Change::removed(facts((name, member), parents.0));
            let replacement = pairing.added.iter().find(|&(&new_name, new)| {
                successors.contains(&(name, new_name))
                    && !is_reserved(name)
                    && !is_reserved(new_name)
                    && !self.wraps(new, member)
            });
            if let Some((replacement, _)) = replacement {
                change.severity = Severity::Abi;
                change.note = Some(format!("{replacement} takes its place"));
            }
            changes.push(change);
        }
        for (&name, &member) in &pairing.added {
            let mut change = Change::added(facts((name, member), parents.1));
            let mut overlapped =
                fields.left.iter().filter(|old| fields.overlap(old, member)).peekable();
            // A new member of an existing union breaks nothing. Any other new field breaks a Rust
            // struct expression, which must name every field.
            let joins_union = member.within.contains(&RecordKind::Union)
                && overlapped.peek().is_some()
                && overlapped.clone().all(|old| old.within.contains(&RecordKind::Union));
            if record.kind == RecordKind::Struct && !joins_union {
                change.severity = Severity::Source;
                let was_reserved = overlapped.peek().is_some()
                    && overlapped.all(|old| is_reserved(&old.field.name));
                change.note =
                    (was_reserved && !is_reserved(name)).then(|| "from reserved space".into());
            }
            changes.push(change);
        }
        changes.iter_mut().for_each(|change| change.container = Some(record.kind));
        changes
    }

    fn is_compatible(&self, old: &Member<'a>, new: &Member<'a>) -> bool {
        old.field.bits == new.field.bits
            && self.type_change(&old.field.ty, &new.field.ty) < Some(Severity::Abi)
    }

    /// Whether `new` is a struct or union that contains `old` at the same offset as before.
    fn wraps(&self, new: &Member<'a>, old: &Member<'a>) -> bool {
        let inner = self
            .new
            .scope
            .of(&new.field.ty)
            .resolve()
            .name()
            .map(|name| self.new.scope.members(name));
        inner.into_iter().flatten().any(|inner| {
            inner.offset.checked_add(new.offset) == Some(old.offset)
                && self.is_compatible(old, &inner)
        })
    }
}
