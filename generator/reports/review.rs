//! Lists what a maintainer must decide when a release is new: the declarations that may need an
//! annotation, which only their documentation can settle.

use std::collections::BTreeSet;

use super::diff::{Change, Diff, Kind, Property, Severity, Verb};
use crate::common::progress;
use crate::model::{Api, Item, Type};
use crate::project::annotations::Annotations;

type Test = fn(&Subject) -> bool;

const QUESTIONS: [(&str, Test); 5] = [
    ("[counters], if it only counts and sizes no array", may_count),
    ("[handles], if it stands for an object", may_be_handle),
    ("[flags], if its values combine", may_combine),
    ("[resizable], if the new size is harmless; else calls are guarded", is_resized),
    ("[codes], if the reworded comment outdates our words", is_reworded),
];

struct Subject<'a> {
    change: &'a Change,
    name: &'a str,
    api: &'a Api,
    notes: &'a Annotations,
}

/// A line for each question about one library. `api` is the new side of `diff`.
pub fn questions(diff: &Diff, api: &Api, notes: &Annotations) -> Vec<String> {
    let changes = diff.changes.iter().filter(|it| it.library == api.library);
    let subjects = Vec::from_iter(
        changes.filter(|change| change.verb != Verb::Removed).map(|change| Subject {
            change,
            name: &change.subject.name,
            api,
            notes,
        }),
    );
    let ask = |(question, test): (&str, Test)| {
        let names = BTreeSet::from_iter(subjects.iter().filter(|it| test(it)).map(|it| it.name));
        (!names.is_empty()).then(|| format!("{question}: {}", progress::list(names)))
    };
    QUESTIONS.into_iter().filter_map(ask).collect()
}

impl Subject<'_> {
    fn added(&self) -> Option<&Item> {
        self.api.items.get(self.name)?.first().filter(|_| self.change.verb == Verb::Added)
    }

    fn breaks_by(&self, property: Property) -> bool {
        self.change.severity == Severity::Abi && self.change.differs.contains(&property)
    }
}

fn may_count(it: &Subject) -> bool {
    if it.change.verb != Verb::Added {
        return it.breaks_by(Property::Value);
    }
    let name = it.name.to_ascii_lowercase();
    let is_last = |parent: &str| {
        let values = it.api.enum_values(parent);
        let of = |name: &str| values.get(name)?.first().copied();
        // The largest `int` only fixes an enum's size.
        let real = values.keys().filter_map(|name| of(name)).filter(|&it| it < i32::MAX.into());
        real.max() == of(it.name)
    };
    let sounds_so = match &it.change.subject.parent {
        Some(parent) if it.change.subject.kind == Kind::Enumerator => {
            ["max", "count", "num_", "size"].iter().any(|word| name.contains(word))
                && is_last(parent)
        }
        _ => it.change.subject.kind == Kind::Constant && name.ends_with("count"),
    };
    sounds_so && !it.notes.counters.contains_key(it.name)
}

fn may_be_handle(it: &Subject) -> bool {
    let is_plain = |ty: &Type| match ty {
        Type::Pointer(_, to) => **to == Type::Void,
        ty => matches!(ty, Type::Scalar(_)),
    };
    matches!(it.added(), Some(Item::Typedef(ty)) if is_plain(ty))
        && !it.notes.handles.contains_key(it.name)
}

/// 1 and 2 are as likely to be a plain sequence, so it takes a 4.
fn may_combine(it: &Subject) -> bool {
    let Some(Item::Enum(enumeration)) = it.added() else { return false };
    let values = enumeration.enumerators.iter().map(|it| it.value);
    let values = BTreeSet::from_iter(values.filter(|it| (1..i32::MAX.into()).contains(it)));
    values.len() >= 3
        && values.iter().all(|value| value.count_ones() == 1)
        && !it.notes.is_flags(it.name)
        && !it.notes.not_flags.contains_key(it.name)
}

fn is_resized(it: &Subject) -> bool {
    it.change.subject.kind == Kind::Record
        && it.breaks_by(Property::Size)
        && !it.change.reaches.is_empty()
}

fn is_reworded(it: &Subject) -> bool {
    it.change.differs.contains(&Property::Comment) && it.notes.codes.contains_key(it.name)
}
