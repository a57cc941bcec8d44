//! Finds the changes to functions. A new signature breaks old binaries only if the symbol is the
//! same.

use std::collections::HashMap;

use super::change::{Change, Severity};
use super::compare::Comparison;
use super::facts::{Datum, Facts, Kind, Property};
use super::pairing::{Named, Pairing, similarity};
use super::side::DiffSide;
use crate::model::{Function, Item};

fn declared<'a>(side: &DiffSide<'a>) -> impl Iterator<Item = Named<'a, &'a Function>> {
    side.items.iter().filter_map(|(&name, item)| match item {
        Item::Function(function) => Some((name, function)),
        _ => None,
    })
}

fn facts((name, function): Named<&Function>) -> Facts {
    Facts::new(Kind::Function, name, None)
        .with(Property::Signature, Datum::Signature(function.signature.clone()))
        .with(Property::Symbol, Datum::words(&function.symbol))
        .with(Property::PerThreadSymbol, function.per_thread_symbol.as_ref().map(Datum::words))
        .with(Property::Deprecated, function.deprecated.then_some(Datum::Yes))
}

impl<'a> Comparison<'a> {
    pub fn functions(&self) -> Vec<Change> {
        let mut pairing = Pairing::by_name(declared(&self.old), declared(&self.new), |_, _| true);
        pairing
            .join_renamed(|function| &function.symbol, |old, new| Some(similarity(old.0, new.0)));

        let callers: HashMap<_, _> =
            declared(&self.new).map(|(name, f)| (&f.symbol, name)).collect();
        let removed = pairing.removed.into_iter().map(|old| Change {
            note: callers.get(&old.1.symbol).map(|name| format!("{name} calls its symbol")),
            ..Change::removed(facts(old))
        });
        let added = pairing
            .added
            .into_iter()
            .map(|new| Change { group: new.1.notes.group.clone(), ..Change::added(facts(new)) });
        let differing = pairing.pairs.into_iter().filter(|(old, new)| old != new);
        (differing.filter_map(|(old, new)| self.function_change(old, new)))
            .chain(removed)
            .chain(added)
            .collect()
    }

    fn function_change(
        &self,
        old: Named<&'a Function>,
        new: Named<&'a Function>,
    ) -> Option<Change> {
        let keeps_a_symbol = old.1.symbols().any(|a| new.1.symbols().any(|b| a == b));
        Change::between(facts(old), facts(new), &|property| match property {
            Property::Signature => {
                let severity = self.signature_change(&old.1.signature, &new.1.signature)?;
                Some(if keeps_a_symbol { severity } else { severity.min(Severity::Source) })
            }
            Property::Deprecated => Some(Severity::Additive),
            _ => Some(Severity::Source),
        })
    }
}
