//! Dates the enumerators and constants that the code uses.
//!
//! A library receives a number and not a name. So a value is as old as the oldest release from which
//! on that number has meant the same.

use indexmap::IndexMap;

use super::context::{Context, Kind, Need};
use crate::compat::MinVersion;
use crate::model::{Api, Enumerator, Item, Value, is_reserved};
use crate::reports::usage::{Mention, Spelling};

pub fn needs<'a>(context: &Context<'a>, library: &'a str) -> Vec<Need<'a>> {
    let annotations = &context.annotations[library];
    let mut by_name: IndexMap<&str, Vec<(&Api, Spelling, Mention)>> = IndexMap::new();
    for (_, api) in context.history.of(library) {
        for (used, mention) in context.usage.of(api) {
            let is_value = used.is_enumerator || matches!(used.item, Item::Constant(_));
            // The code only compares with a status code or a counter.
            let is_status = annotations.status_type() == Some(used.name);
            if is_value && !is_status && !annotations.counters.contains_key(used.text) {
                by_name.entry(used.text).or_default().push((api, used, mention));
            }
        }
    }
    let highest = |mut releases: Vec<(&Api, Spelling, Mention)>| {
        // The value is that of the code's modules, or else the newest.
        let newest = releases.last()?.0.release;
        let is_in_module = releases.iter().any(|(api, ..)| context.is_module(api));
        releases.retain(|(api, ..)| match is_in_module {
            true => context.is_module(api),
            false => api.release == newest,
        });
        let needs = releases.into_iter().map(|(api, used, mention)| {
            let kind = if used.is_enumerator { Kind::Enumerator } else { Kind::Constant };
            let (floor, was_other) = since(context, api, used.name, used.text);
            let need = Need::new(library, kind, floor, mention);
            if was_other { need.because("It had another value before.") } else { need }
        });
        needs.max_by_key(|need| need.floor)
    };
    by_name.into_values().filter_map(highest).collect()
}

/// Since when `name` has had the value that it has in `api`, and whether it had another before.
/// `item` is its enum, or the name itself for a constant.
pub fn since(context: &Context, api: &Api, item: &str, name: &str) -> (MinVersion, bool) {
    let value = value_in(api, item, name);
    // A new name for an old number requires nothing new, as long as the old name remains.
    let counters = &context.annotations[&api.library].counters;
    let aliases = Vec::from_iter(enumerators(api, item).filter(|other| {
        Some(Value::Int(other.value)) == value
            && !counters.contains_key(&other.name)
            && !is_reserved(&other.name)
    }));
    let (mut oldest, mut was_other) = (api.release, false);
    for (_, older) in context.before(api) {
        let had = value_in(older, item, name);
        let has_alias = || aliases.iter().any(|alias| value_in(older, item, &alias.name) == value);
        if had != value && (had.is_some() || !has_alias()) {
            was_other = had.is_some();
            break;
        }
        oldest = older.release;
    }
    (context.dated(&api.library, oldest.minor_release()), was_other)
}

fn enumerators<'a>(api: &'a Api, item: &str) -> impl Iterator<Item = &'a Enumerator> + use<'a> {
    let variants = api.items.get(item).into_iter().flat_map(|variants| variants.values());
    variants.flat_map(|item| match item {
        Item::Enum(enumeration) => &enumeration.enumerators[..],
        _ => &[],
    })
}

/// An enumerator may have been a macro, or part of an enum with another name.
fn value_in(api: &Api, item: &str, name: &str) -> Option<Value> {
    if let Some(Item::Constant(constant)) =
        api.items.get(name).and_then(|variants| variants.first())
    {
        return Some(constant.value.clone());
    }
    let enums = [item].into_iter().chain(api.items.keys().map(String::as_str));
    let found = enums.flat_map(|item| enumerators(api, item)).find(|other| other.name == name);
    found.map(|enumerator| Value::Int(enumerator.value))
}
