//! Judges a struct's new size or alignment by every way in which it is passed.

use std::collections::BTreeSet;

use super::change::{Change, Severity};
use super::compare::{Absorbers, Comparison};
use super::facts::{Datum, Property};
use crate::common::progress;
use crate::compat::Passing;
use crate::model::{Api, Item, Scope, Type};

/// The functions of a library that imports a struct pass it too.
fn absorbers<'a>(old: Scope<'a>, new: Scope<'a>) -> Absorbers<'a> {
    let library = &old.api.library;
    let imports = |api: &Api| api.on(old.target).any(|it| matches!(it.1, Item::Import { .. }));
    let may_pass = |api: &&Api| api.library == *library || imports(api);
    let mut all = Absorbers::new();
    for ours in old.apis.iter().filter(may_pass) {
        let Some(theirs) = new.apis.iter().find(|api| api.library == ours.library) else {
            continue;
        };
        let passing = Passing::between(Scope { api: ours, ..old }, Scope { api: theirs, ..new });
        for reshaped in passing.resized().filter(|it| it.names.library == library) {
            let held = all.entry(reshaped.names.left).or_insert(Some(BTreeSet::new()));
            let absorbed_by = reshaped.absorbed_by.filter(|_| reshaped.is_passed);
            *held = held.take().zip(absorbed_by).map(|(held, more)| &held | &more);
        }
    }
    all
}

impl<'a> Comparison<'a> {
    fn absorbed_by(&self, name: &str) -> Option<&BTreeSet<&'a str>> {
        let all = self.absorbers.get_or_init(|| absorbers(self.old.scope, self.new.scope));
        all.get(name)?.as_ref().filter(|holders| !holders.is_empty())
    }

    /// What it breaks that the type `name` has another size or alignment.
    pub fn extent_change(&self, name: &str) -> Severity {
        if self.absorbed_by(name).is_some() { Severity::Source } else { Severity::Abi }
    }

    /// Says why a change to the record, or to a field of it, does less harm than it seems to.
    pub fn excuse(&self, (old, new): (&str, &str), change: &mut Change) {
        let differs = |property| change.differs.contains(&property);
        let is_reshaped = differs(Property::Size) || differs(Property::Align);
        if is_reshaped && let Some(holders) = self.absorbed_by(old) {
            let note = format!("passed only inside {}, whose size held", progress::list(holders));
            change.note = Some(progress::list(change.note.iter().chain([&note])));
        } else if (differs(Property::Size) && !differs(Property::Align))
            || self.lengthens_last_field(new, change)
        {
            change.harmless = self.annotations.why_resizable([old, new]).map(str::to_owned);
        } else if change.severity == Severity::Abi && change.subject.parent.is_none() {
            // A typedef that has moved on to a larger struct.
            let ends = aliased(self.old.scope, old).zip(aliased(self.new.scope, new));
            let reason = ends.and_then(|(old, new)| self.annotations.why_resizable([old, new]));
            change.harmless = reason.map(str::to_owned);
        }
    }

    fn lengthens_last_field(&self, record: &str, change: &Change) -> bool {
        let last = self.new.scope.record(record).and_then(|record| record.fields.last());
        let types = (change.before(Property::Type), change.after(Property::Type));
        let (Some(Datum::Type(Type::Array(a, _))), Some(Datum::Type(Type::Array(b, _)))) = types
        else {
            return false;
        };
        change.differs == [Property::Type]
            && a.same_as(b)
            && last.is_some_and(|last| last.name == change.subject.name)
    }
}

fn aliased<'a>(scope: Scope<'a>, typedef: &str) -> Option<&'a str> {
    let Item::Typedef(ty) = scope.item(typedef)? else { return None };
    scope.of(ty).resolve().name()
}
