//! Finds the changes to enums, records and typedefs themselves, and detects renamed types.

use std::collections::HashSet;
use std::mem::discriminant;

use super::change::{Change, Severity, Verb};
use super::compare::Comparison;
use super::facts::{Datum, Facts, Kind, Property};
use super::pairing::{Named, Pairing, SIMILAR_NAMES, similarity};
use super::side::DiffSide;
use crate::model::{Enum, Item};

pub fn pair<'a>(old: &DiffSide<'a>, new: &DiffSide<'a>) -> Pairing<'a, &'a Item> {
    let types =
        |side: &DiffSide<'a>| side.items.clone().into_iter().filter(|(_, item)| item.is_type());
    let same_form = |a: &Item, b: &Item| discriminant(a) == discriminant(b);
    let mut pairing = Pairing::by_name(types(old), types(new), same_form);
    pairing.join_renamed(discriminant, |a, b| {
        let aliased = new.is_alias(a.0, b.0) || old.is_alias(b.0, a.0);
        let both_names_stay_apart = new.items.contains_key(a.0) || old.items.contains_key(b.0);
        let evidence =
            if aliased { Some(3.0) } else { evidence(a, b).filter(|_| !both_names_stay_apart) };
        Some(evidence? + similarity(a.0, b.0))
    });

    // An unnamed nested type is called `<Parent>_<field>`, so it is renamed along with its parent.
    let mut index = 0;
    while let Some(&((a, before), (b, after))) = pairing.pairs.get(index) {
        if let (true, Item::Record(before), Item::Record(after)) = (a != b, before, after) {
            for field in
                before.fields.iter().filter(|f| after.fields.iter().any(|g| f.name == g.name))
            {
                let inner = |side: &DiffSide<'a>, parent| {
                    side.items
                        .get_key_value(format!("{parent}_{}", field.name).as_str())
                        .map(|(n, _)| *n)
                };
                if let Some((a, b)) = inner(old, a).zip(inner(new, b)) {
                    pairing.join(a, b);
                }
            }
        }
        index += 1;
    }

    // A typedef that provides a renamed type's old or new name as an alias is part of the rename,
    // and is not reported separately.
    for (a, b) in pairing.renames() {
        if new.is_alias(a, b) {
            pairing.added.remove(a);
        }
        if old.is_alias(b, a) {
            pairing.removed.remove(b);
        }
    }
    pairing.join_same_names(|_, _| true);
    pairing
}

/// Scores how strongly the contents of two types of the same kind, such as two enums, suggest that
/// one was renamed to the other.
fn evidence((a, old): Named<&Item>, (b, new): Named<&Item>) -> Option<f64> {
    if old.tag().is_some() && old.tag() == new.tag() {
        return Some(2.0);
    }
    let alike = || similarity(a, b) >= SIMILAR_NAMES;
    let related = match (old, new) {
        (Item::Enum(old), Item::Enum(new)) => {
            let names: HashSet<_> = old.enumerators.iter().map(|e| &e.name).collect();
            let shared = new.enumerators.iter().filter(|e| names.contains(&e.name)).count();
            if shared > 0 && 2 * shared >= names.len().max(new.enumerators.len()) {
                return Some(1.0);
            }
            old.same_numbers(new) && alike()
        }
        (Item::Record(old), Item::Record(new)) => {
            let same_names =
                old.fields.iter().map(|f| &f.name).eq(new.fields.iter().map(|f| &f.name));
            same_names && ((old.fields.len() > 1 && old.size == new.size) || alike())
        }
        (Item::Typedef(old), Item::Typedef(new)) => {
            old.same_as(new) && (old.name().is_some() || alike())
        }
        _ => false,
    };
    related.then_some(0.0)
}

fn facts((name, item): Named<&Item>) -> Facts {
    let of = |kind, form| {
        Facts::new(kind, name, None)
            .with(Property::Form, Datum::words(form))
            .with(Property::Tag, item.tag().map(Datum::words))
    };
    match item {
        Item::Enum(Enum { size, enumerators, .. }) => {
            let sign = if enumerators.iter().any(|e| e.value < 0) { 'i' } else { 'u' };
            of(Kind::Enum, "enum")
                .with(Property::Size, Datum::number(*size))
                .with(Property::Type, Datum::Words(format!("{sign}{}", size.saturating_mul(8))))
        }
        Item::Record(record) => of(Kind::Record, record.kind.keyword())
            .with(Property::Size, Datum::number(record.size))
            .with(Property::Align, Datum::number(record.align)),
        Item::Opaque { .. } => of(Kind::Record, "opaque"),
        Item::Handle { .. } => of(Kind::Typedef, "handle"),
        Item::Import { library } => of(Kind::Typedef, "import")
            .with(Property::Type, Datum::Words(format!("{library}::{name}"))),
        _ => of(Kind::Typedef, "typedef").with(Property::Type, item.types().pop().map(Datum::from)),
    }
}

impl<'a> Comparison<'a> {
    pub fn types(&self, pairing: Pairing<'a, &'a Item>) -> Vec<Change> {
        let mut changes = Vec::new();
        for (old, new) in pairing.pairs {
            let name = self.usual_name(old.0, new.0);
            let mut own = self.whole_type_change(old, new);
            if let Some(change) = own.as_mut().filter(|change| change.verb == Verb::Changed) {
                change
                    .old
                    .iter_mut()
                    .chain([&mut change.subject])
                    .for_each(|f| f.name = name.clone());
            }
            let parents = if old.0 == new.0 { (&*name, &*name) } else { (old.0, new.0) };
            for mut change in own.into_iter().chain(self.fields((old.0, new.0), parents)) {
                self.annotate_harmless((old.0, new.0), &mut change);
                if change.severity == Severity::Abi {
                    change.reaches = self.old.functions_reaching(old.0);
                }
                changes.push(change);
            }
        }
        // An unnamed nested type is added or removed along with its field or its parent, which is
        // already reported.
        let removed = pairing.removed.into_iter().filter(|(name, _)| !self.old.is_inner(name));
        let added = pairing.added.into_iter().filter(|(name, _)| !self.new.is_inner(name));
        changes.extend(removed.map(facts).map(Change::removed));
        changes.extend(added.map(facts).map(Change::added));
        changes
    }

    /// If the headers define `thing_v1` and make `thing` a typedef of it, reports use `thing`, as
    /// programs do.
    fn usual_name(&self, old: &str, new: &str) -> String {
        let plain = new.rsplit_once("_v").and_then(|(stem, version)| {
            let rest = version.trim_start_matches(|c: char| c.is_ascii_digit());
            (rest.len() < version.len()).then(|| format!("{stem}{rest}"))
        });
        let is_alias = |name: &String| self.old.is_alias(name, old) && self.new.is_alias(name, new);
        plain
            .filter(|_| self.new.scope.record(new).is_some())
            .filter(is_alias)
            .unwrap_or(new.to_owned())
    }

    fn whole_type_change(&self, old: Named<&'a Item>, new: Named<&'a Item>) -> Option<Change> {
        if old == new {
            return None;
        }
        let same_form = discriminant(old.1) == discriminant(new.1);
        let severity_of = |property| match (property, old.1, new.1) {
            (Property::Form, ..) if same_form => Some(Severity::Source),
            (Property::Form, ..) => Some(self.form_change(old.0)),
            _ if !same_form => Some(Severity::Additive),
            (Property::Size | Property::Align, ..) => Some(self.extent_change(old.0)),
            (Property::Type, Item::Typedef(a), Item::Typedef(b)) => self.type_change(a, b),
            (Property::Tag, ..) if old.1.tag().is_none() => Some(Severity::Additive),
            _ => Some(Severity::Source),
        };
        let mut change = Change::between(facts(old), facts(new), &severity_of)?;
        if change.verb == Verb::Renamed && self.new.is_alias(old.0, new.0) {
            let worst = change.differs.iter().filter_map(|property| severity_of(*property)).max();
            change.severity = worst.unwrap_or(Severity::Additive);
            change.note = Some("the old name remains as a typedef".into());
        }
        Some(change)
    }
}
