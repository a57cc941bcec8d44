//! Changes to a record's fields, as C code sees them: anonymous members do not hide theirs.

use std::ops::Range;

use super::change::{Change, Datum, Facts, Kind, Property, Severity};
use super::compare::Comparison;
use super::pairing::{Named, Pairing, similarity};
use super::side::Side;
use super::types::form;
use crate::model::{Member, RecordKind, is_reserved};

fn facts((name, member): Named<&Member>, parent: &str) -> Facts {
    let bits =
        member.field.bits.map(|b| format!("{}..{}", b.shift, b.shift as u16 + b.width as u16));
    let within: Vec<_> = member.within.iter().copied().map(form).collect();
    Facts::new(Kind::Field, name, Some(parent))
        .with(Property::Type, Datum::from(&member.field.ty))
        .with(Property::Offset, Datum::number(member.offset))
        .with(Property::Bits, bits.map(Datum::Words))
        .with(Property::Within, (!within.is_empty()).then(|| Datum::Words(within.join("."))))
}

/// The bits of the record that the field takes.
fn extent<'a>(side: &Side<'a>, member: &Member<'a>) -> Range<u128> {
    let (shift, width) = match member.field.bits {
        Some(bits) => (bits.shift.into(), bits.width.into()),
        None => {
            (0, side.scope.of(&member.field.ty).extent().map_or(0, |it| u128::from(it.size) * 8))
        }
    };
    let start = u128::from(member.offset) * 8 + shift;
    start..start + width
}

fn by_name<'m, 'a>(members: &'m [Member<'a>]) -> impl Iterator<Item = Named<'m, &'m Member<'a>>> {
    members.iter().map(|member| (member.field.name.as_str(), member))
}

impl<'a> Comparison<'a> {
    /// `items` are the records' names in the model, and `parents` the names to report.
    pub fn fields(&self, items: (&'a str, &'a str), parents: (&str, &str)) -> Vec<Change> {
        let Some((_, record)) = self.old.scope.record(items.0).zip(self.new.scope.record(items.1))
        else {
            return Vec::new();
        };
        let (old, new) = (self.old.scope.members(items.0), self.new.scope.members(items.1));
        let mut pairing = Pairing::by_name(by_name(&old), by_name(&new), |_, _| true);
        pairing.join_renamed(
            |member| (member.offset, is_reserved(&member.field.name)),
            |old, new| self.is_compatible(old.1, new.1).then(|| similarity(old.0, new.0)),
        );

        let mut changes = Vec::new();
        for &(old, new) in &pairing.pairs {
            if (old.1.field, old.1.offset, &old.1.within)
                == (new.1.field, new.1.offset, &new.1.within)
            {
                continue;
            }
            let limit = if is_reserved(old.0) { Severity::Source } else { Severity::Abi };
            let judge = |property| match property {
                Property::Type => {
                    Some(self.type_change(&old.1.field.ty, &new.1.field.ty)?.min(limit))
                }
                Property::Within => Some(Severity::Source),
                _ => Some(limit),
            };
            changes.extend(Change::between(facts(old, parents.0), facts(new, parents.1), judge));
        }
        let in_union =
            |member: &Member| *member.within.last().unwrap_or(&record.kind) == RecordKind::Union;
        for (&name, &member) in &pairing.removed {
            let mut change = Change::removed(facts((name, member), parents.0));
            let mut replacements = pairing.added.iter().filter(|(name, replacement)| {
                !is_reserved(name) && !in_union(replacement) && self.overlap(member, replacement)
            });
            if let Some((replacement, _)) = replacements
                .find(|(_, replacement)| !is_reserved(name) && !self.holds(replacement, member))
            {
                change.severity = Severity::Abi;
                change.note = Some(format!("{replacement} takes its place"));
            }
            changes.push(change);
        }
        for (&name, &member) in &pairing.added {
            let mut change = Change::added(facts((name, member), parents.1));
            let mut under = old.iter().filter(|old| self.overlap(old, member)).peekable();
            // Another member in a union that was there breaks nothing. Any other new field is
            // missing from a struct expression that names them all.
            let joins_union = member.within.contains(&RecordKind::Union)
                && under.peek().is_some()
                && under.clone().all(|old| old.within.contains(&RecordKind::Union));
            if record.kind == RecordKind::Struct && !joins_union {
                change.severity = Severity::Source;
                let carved =
                    under.peek().is_some() && under.all(|old| is_reserved(&old.field.name));
                change.note = (carved && !is_reserved(name)).then(|| "from reserved space".into());
            }
            changes.push(change);
        }
        changes.iter_mut().for_each(|change| change.container = Some(record.kind));
        changes
    }

    fn overlap(&self, old: &Member<'a>, new: &Member<'a>) -> bool {
        let (old, new) = (extent(&self.old, old), extent(&self.new, new));
        old.start < new.end && new.start < old.end
    }

    fn is_compatible(&self, old: &Member<'a>, new: &Member<'a>) -> bool {
        old.field.bits == new.field.bits
            && self.type_change(&old.field.ty, &new.field.ty) < Some(Severity::Abi)
    }

    /// Whether `new` is a struct or union that has `old` inside, at the same place.
    fn holds(&self, new: &Member<'a>, old: &Member<'a>) -> bool {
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
