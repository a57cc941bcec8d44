//! Lists the declarations of a new release that may need an annotation. Only NVIDIA's documentation
//! shows whether they do, so a maintainer has to decide.

use std::collections::BTreeSet;

use super::diff::{Change, Diff, Kind, Property, Severity, Verb};
use crate::common::progress;
use crate::model::{Api, Item, Type};
use crate::project::annotations::Annotations;

type Predicate = fn(&Candidate) -> bool;

const QUESTIONS: [(&str, Predicate); 5] = [
    ("[counters], if it only counts other values and is not an array's length", may_be_counter),
    ("[handles], if it identifies an object", may_be_handle),
    ("[flags], if its values can be combined with `|`", may_be_flags),
    (
        "[resizable], if the new size is harmless; otherwise calls to other releases are refused",
        is_resized,
    ),
    ("[codes], if the reworded comment makes our explanation out of date", is_reworded),
];

struct Candidate<'a> {
    change: &'a Change,
    name: &'a str,
    api: &'a Api,
    annotations: &'a Annotations,
}

/// For one library, a line for each annotation table that may need new entries, with the
/// candidates. `api` is the new side of `diff`.
pub fn questions(diff: &Diff, api: &Api, annotations: &Annotations) -> Vec<String> {
    let changes = diff.changes.iter().filter(|change| change.library == api.library);
    let candidates = Vec::from_iter(
        changes.filter(|change| change.verb != Verb::Removed).map(|change| Candidate {
            change,
            name: &change.subject.name,
            api,
            annotations,
        }),
    );
    let ask = |(question, test): (&str, Predicate)| {
        let names = BTreeSet::from_iter(
            candidates.iter().filter(|candidate| test(candidate)).map(|candidate| candidate.name),
        );
        (!names.is_empty()).then(|| format!("{question}: {}", progress::list(names)))
    };
    QUESTIONS.into_iter().filter_map(ask).collect()
}

impl Candidate<'_> {
    fn added(&self) -> Option<&Item> {
        self.api.items.get(self.name)?.first().filter(|_| self.change.verb == Verb::Added)
    }

    fn breaks_by(&self, property: Property) -> bool {
        self.change.severity == Severity::Abi && self.change.differs.contains(&property)
    }
}

fn may_be_counter(candidate: &Candidate) -> bool {
    if candidate.change.verb != Verb::Added {
        return candidate.breaks_by(Property::Value);
    }
    let name = candidate.name.to_ascii_lowercase();
    let is_last = |parent: &str| {
        let values = candidate.api.enum_values(parent);
        let of = |name: &str| values.get(name)?.first().copied();
        // An enumerator with the largest `int` value exists only to force the enum's size.
        let real =
            values.keys().filter_map(|name| of(name)).filter(|&value| value < i32::MAX.into());
        real.max() == of(candidate.name)
    };
    let is_named_like_counter = match &candidate.change.subject.parent {
        Some(parent) if candidate.change.subject.kind == Kind::Enumerator => {
            ["max", "count", "num_", "size"].iter().any(|word| name.contains(word))
                && is_last(parent)
        }
        _ => candidate.change.subject.kind == Kind::Constant && name.ends_with("count"),
    };
    is_named_like_counter && !candidate.annotations.counters.contains_key(candidate.name)
}

fn may_be_handle(candidate: &Candidate) -> bool {
    let is_plain = |ty: &Type| match ty {
        Type::Pointer(_, to) => **to == Type::Void,
        ty => matches!(ty, Type::Scalar(_)),
    };
    matches!(candidate.added(), Some(Item::Typedef(ty)) if is_plain(ty))
        && !candidate.annotations.handles.contains_key(candidate.name)
}

/// Flags need at least three powers of two, because 1 and 2 could be a plain sequence.
fn may_be_flags(candidate: &Candidate) -> bool {
    let Some(Item::Enum(enumeration)) = candidate.added() else { return false };
    let values = enumeration.enumerators.iter().map(|enumerator| enumerator.value);
    let values = BTreeSet::from_iter(values.filter(|value| (1..i32::MAX.into()).contains(value)));
    values.len() >= 3
        && values.iter().all(|value| value.count_ones() == 1)
        && !candidate.annotations.is_flags(candidate.name)
        && !candidate.annotations.not_flags.contains_key(candidate.name)
}

fn is_resized(candidate: &Candidate) -> bool {
    candidate.change.subject.kind == Kind::Record
        && candidate.breaks_by(Property::Size)
        && !candidate.change.reaches.is_empty()
}

fn is_reworded(candidate: &Candidate) -> bool {
    candidate.change.differs.contains(&Property::Comment)
        && candidate.annotations.codes.contains_key(candidate.name)
}
