//! Decides the severity of a struct's new size or alignment from all the ways in which it is
//! passed.

use std::collections::BTreeSet;

use super::change::{Change, Severity};
use super::compare::{Absorbers, Comparison};
use super::facts::{Datum, Property};
use crate::common::progress;
use crate::compat::StructUses;
use crate::model::{Api, Item, Scope, Type};

/// Also searches the libraries that import the struct, because their functions may pass it too.
fn absorbers<'a>(old: Scope<'a>, new: Scope<'a>) -> Absorbers<'a> {
    let library = &old.api.library;
    let imports =
        |api: &Api| api.on(old.target).any(|(_, item)| matches!(item, Item::Import { .. }));
    let may_pass = |api: &&Api| api.library == *library || imports(api);
    let mut all = Absorbers::new();
    for old_api in old.apis.iter().filter(may_pass) {
        let Some(new_api) = new.apis.iter().find(|api| api.library == old_api.library) else {
            continue;
        };
        let uses =
            StructUses::between(Scope { api: old_api, ..old }, Scope { api: new_api, ..new });
        for resized in uses.resized().filter(|resized| resized.names.library == library) {
            let existing = all.entry(resized.names.left).or_insert(Some(BTreeSet::new()));
            let absorbed_by = resized.absorbed_by.filter(|_| resized.is_passed);
            *existing = existing.take().zip(absorbed_by).map(|(existing, more)| &existing | &more);
        }
    }
    all
}

impl<'a> Comparison<'a> {
    fn absorbed_by(&self, name: &str) -> Option<&BTreeSet<&'a str>> {
        let all = self.absorbers.get_or_init(|| absorbers(self.old.scope, self.new.scope));
        all.get(name)?.as_ref().filter(|containers| !containers.is_empty())
    }

    /// The severity of a change to the size or alignment of the type `name`.
    pub fn extent_change(&self, name: &str) -> Severity {
        if self.absorbed_by(name).is_some() { Severity::Source } else { Severity::Abi }
    }

    /// Adds the reason, if there is one, why a change to a record or its field is less harmful than
    /// it looks.
    pub fn annotate_harmless(&self, (old, new): (&str, &str), change: &mut Change) {
        let differs = |property| change.differs.contains(&property);
        let is_resized = differs(Property::Size) || differs(Property::Align);
        if is_resized && let Some(containers) = self.absorbed_by(old) {
            let note =
                format!("passed only inside {}, whose size held", progress::list(containers));
            change.note = Some(progress::list(change.note.iter().chain([&note])));
        } else if (differs(Property::Size) && !differs(Property::Align))
            || self.lengthens_last_field(new, change)
        {
            change.harmless = self.annotations.why_resizable([old, new]).map(str::to_owned);
        } else if change.severity == Severity::Abi && change.subject.parent.is_none() {
            // The changed declaration may be a typedef that now refers to a larger struct.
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
