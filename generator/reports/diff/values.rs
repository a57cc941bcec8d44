//! Finds the changes to constants and enumerators, which share one namespace in C.

use super::change::{Change, Severity};
use super::compare::Comparison;
use super::facts::{Datum, Facts, Kind, Property};
use super::pairing::{Named, Pairing, SIMILAR_NAMES, similarity};
use super::side::DiffSide;
use crate::model::{Constant, Enumerator, Item, Value};

#[derive(Clone, Copy, PartialEq)]
enum Declared<'a> {
    Constant(&'a Constant),
    Enumerator(&'a str, &'a Enumerator),
}

impl Declared<'_> {
    fn value(self) -> Datum {
        match self {
            Self::Constant(constant) => Datum::Literal(constant.value.clone()),
            Self::Enumerator(_, enumerator) => Datum::Literal(Value::Int(enumerator.value)),
        }
    }
}

fn declared<'a>(side: &DiffSide<'a>) -> Vec<Named<'a, Declared<'a>>> {
    let mut all = Vec::new();
    for (&name, item) in &side.items {
        match item {
            Item::Constant(constant) => all.push((name, Declared::Constant(constant))),
            Item::Enum(item) => all.extend(
                item.enumerators.iter().map(|e| (e.name.as_str(), Declared::Enumerator(name, e))),
            ),
            _ => {}
        }
    }
    all
}

fn facts((name, declared): Named<Declared>) -> Facts {
    let facts = match declared {
        Declared::Constant(constant) => Facts::new(Kind::Constant, name, None)
            .with(Property::Form, Datum::words("constant"))
            .with(Property::Type, constant.ty.as_ref().map(Datum::from)),
        Declared::Enumerator(parent, Enumerator { fingerprint, .. }) => {
            Facts::new(Kind::Enumerator, name, Some(parent))
                .with(Property::Form, Datum::words("enumerator"))
                .with(Property::Enum, Datum::words(parent))
                .with(Property::Comment, fingerprint.map(|f| Datum::Words(format!("{f:08x}"))))
        }
    };
    facts.with(Property::Value, declared.value())
}

impl<'a> Comparison<'a> {
    pub fn values(&self) -> Vec<Change> {
        let mut pairing = Pairing::by_name(declared(&self.old), declared(&self.new), |_, _| true);
        pairing.join_renamed(
            |declared| declared.value().to_string(),
            |old, new| self.value_renamed(old, new),
        );
        let differing = pairing.pairs.into_iter().filter(|(old, new)| old != new);
        (differing.filter_map(|(old, new)| self.value_change(old, new)))
            .chain(pairing.removed.into_iter().map(facts).map(Change::removed))
            .chain(pairing.added.into_iter().map(facts).map(Change::added))
            .collect()
    }

    fn is_counter(&self, name: &str) -> bool {
        self.annotations.counters.contains_key(name)
    }

    /// Within one enum, an equal value is enough to suggest a rename. Unrelated constants often
    /// have equal values, so their names must be similar too.
    fn value_renamed(&self, old: Named<Declared>, new: Named<Declared>) -> Option<f64> {
        let score = similarity(old.0, new.0);
        match (old.1, new.1) {
            (Declared::Enumerator(a, _), Declared::Enumerator(b, _)) => {
                // A new last enumerator takes the number that a counter such as `..._MAX` had,
                // which is not a rename.
                let related =
                    score >= SIMILAR_NAMES || self.is_counter(old.0) == self.is_counter(new.0);
                (self.is_same_type(a, b) && related).then_some(1.0 + score)
            }
            _ => (score >= SIMILAR_NAMES).then_some(score),
        }
    }

    fn value_change(&self, old: Named<Declared<'a>>, new: Named<Declared<'a>>) -> Option<Change> {
        let mut change =
            Change::between(facts(old), facts(new), &|property| match (property, old.1, new.1) {
                (Property::Value, ..) if self.is_counter(new.0) => Some(Severity::Additive),
                (Property::Value, ..) => Some(Severity::Abi),
                (Property::Form, ..) => Some(Severity::Source),
                (Property::Type, Declared::Constant(a), Declared::Constant(b)) => {
                    match a.ty.as_ref().zip(b.ty.as_ref()) {
                        // An old binary contains only the value, so the constant's type cannot
                        // break it.
                        Some((a, b)) => Some(self.type_change(a, b)?.min(Severity::Source)),
                        None => Some(Severity::Source),
                    }
                }
                (Property::Enum, Declared::Enumerator(a, _), Declared::Enumerator(b, _)) => {
                    (!self.is_same_type(a, b)).then_some(Severity::Source)
                }
                (Property::Comment, Declared::Enumerator(..), Declared::Enumerator(..)) => {
                    Some(Severity::Additive)
                }
                _ => None,
            })?;
        if change.differs.contains(&Property::Value) {
            change.harmless = self.annotations.counters.get(new.0).cloned();
        }
        Some(change)
    }
}
