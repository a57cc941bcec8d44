//! Finds the versions that are required by the enumerators and constants that the code uses.
//!
//! A library receives a number and not a name. A value therefore requires the oldest release since
//! which that number has had the same meaning.

use indexmap::IndexMap;

use super::evidence::{Cause, Evidence, Requirement};
use crate::compat::MinVersion;
use crate::model::{Api, Enumerator, Item, Value, is_reserved};
use crate::reports::usage::{CName, Mention};

pub fn requirements<'a>(evidence: &Evidence<'a>, library: &'a str) -> Vec<Requirement<'a>> {
    let annotations = &evidence.annotations[library];
    let mut by_name: IndexMap<&str, Vec<(&Api, CName, Mention)>> = IndexMap::new();
    for (_, api) in evidence.history.of(library) {
        for (used, mention) in evidence.usage.of(api) {
            let is_value = used.is_enumerator || matches!(used.item, Item::Constant(_));
            // Status codes and counters are only compared against, and are never passed to a
            // library.
            let is_status = annotations.status_type() == Some(used.name);
            if is_value && !is_status && !annotations.counters.contains_key(used.text) {
                by_name.entry(used.text).or_default().push((api, used, mention));
            }
        }
    }
    let highest = |mut releases: Vec<(&Api, CName, Mention)>| {
        // Use the value from the release modules that the code uses, or else from the newest
        // release.
        let newest = releases.last()?.0.release;
        let is_in_module = releases.iter().any(|(api, ..)| evidence.is_module(api));
        releases.retain(|(api, ..)| match is_in_module {
            true => evidence.is_module(api),
            false => api.release == newest,
        });
        let requirements = releases.into_iter().map(|(api, used, mention)| {
            let kind = if used.is_enumerator { Cause::Enumerator } else { Cause::Constant };
            let (version, had_other_value) = since(evidence, api, used.name, used.text);
            let requirement = Requirement::new(library, kind, version, mention);
            if had_other_value {
                requirement.because("Earlier releases give this name another value.")
            } else {
                requirement
            }
        });
        requirements.max_by_key(|requirement| requirement.version)
    };
    by_name.into_values().filter_map(highest).collect()
}

/// Returns the release since which `name` has had the value that it has in `api`, and whether it
/// had another value before. `item` is the enumerator's enum, or `name` again for a constant.
pub fn since(evidence: &Evidence, api: &Api, item: &str, name: &str) -> (MinVersion, bool) {
    let value = value_in(api, item, name);
    // A new name for an old number requires nothing new, as long as the old name remains.
    let counters = &evidence.annotations[&api.library].counters;
    let aliases = Vec::from_iter(enumerators(api, item).filter(|other| {
        Some(Value::Int(other.value)) == value
            && !counters.contains_key(&other.name)
            && !is_reserved(&other.name)
    }));
    let (mut oldest, mut had_other_value) = (api.release, false);
    for (_, older) in evidence.before(api) {
        let had = value_in(older, item, name);
        let has_alias = || aliases.iter().any(|alias| value_in(older, item, &alias.name) == value);
        if had != value && (had.is_some() || !has_alias()) {
            had_other_value = had.is_some();
            break;
        }
        oldest = older.release;
    }
    (evidence.first_seen_in(&api.library, oldest.minor_release()), had_other_value)
}

fn enumerators<'a>(api: &'a Api, item: &str) -> impl Iterator<Item = &'a Enumerator> + use<'a> {
    let variants = api.items.get(item).into_iter().flat_map(|variants| variants.values());
    variants.flat_map(|item| match item {
        Item::Enum(enumeration) => &enumeration.enumerators[..],
        _ => &[],
    })
}

/// The value of `name` in `api`. In that release the enumerator may be a macro, or belong to an
/// enum other than `item`.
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
