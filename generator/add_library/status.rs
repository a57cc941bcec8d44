//! Finds a library's status type: the enum that its functions return to report success or failure.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::follow_ups::FollowUps;
use super::names::mentions;
use crate::model::{Enum, Item, Scope};

pub struct StatusEnum {
    pub ty: String,
    pub positive_warnings: bool,
}

/// Picks, among the enums that look like a status, the one that the most functions return.
pub fn find(scope: Scope, follow_ups: &mut FollowUps) -> Option<StatusEnum> {
    let mut returned: BTreeMap<&str, (usize, &Enum, bool)> = BTreeMap::new();
    for (_, item) in scope.api.on(scope.target) {
        let Item::Function(function) = item else { continue };
        let ty = scope.of(&function.signature.returns).resolve();
        if let (Some(name), Some(Item::Enum(values))) = (ty.name(), ty.item())
            && is_status(name, values)
        {
            let is_own = ty.scope.api.library == scope.api.library;
            returned.entry(name).or_insert((0, values, is_own)).0 += 1;
        }
    }
    if returned.is_empty() {
        follow_ups.insert(
            "found no status type, because no function returns an enum in which 0 means success. \
             To get `.result()`, set `status.type` in the annotations"
                .to_owned(),
        );
    }
    // A status type from another library is already annotated there.
    let mut own = Vec::from_iter(returned.into_iter().filter(|(_, (.., is_own))| *is_own));
    own.sort_by_key(|(_, (count, ..))| Reverse(*count));
    let [(name, (_, values, _)), others @ ..] = &own[..] else { return None };
    follow_ups.extend(others.iter().map(|(other, (count, ..))| {
        format!(
            "{count} functions return {other}, which gets no `.result()`: a library has one \
             status type, and {name} was chosen. To change that, set `status.type` in the \
             annotations"
        )
    }));
    Some(StatusEnum { ty: (*name).to_owned(), positive_warnings: has_positive_warnings(values) })
}

fn is_status(name: &str, values: &Enum) -> bool {
    let mut zeros = values.enumerators.iter().filter(|code| code.value == 0);
    zeros.any(|zero| {
        mentions(&zero.name, &["success", "_ok", "no_err", "noerr"])
            || mentions(name, &["status", "result", "error"])
    })
}

/// Whether the enum has negative codes, and every positive code has "warn" in its name. `INT_MAX`
/// is ignored, since headers add it only to force the enum's size.
fn has_positive_warnings(Enum { enumerators, .. }: &Enum) -> bool {
    let above = enumerators.iter().filter(|code| (1..i32::MAX.into()).contains(&code.value));
    let mut above = above.peekable();
    enumerators.iter().any(|code| code.value < 0)
        && above.peek().is_some()
        && above.all(|code| mentions(&code.name, &["warn"]))
}
