//! Finds the enum in which a library's functions tell how they fared.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::follow_ups::FollowUps;
use super::names::mentions;
use crate::model::{Enum, Item, Scope};

pub struct StatusEnum {
    pub ty: String,
    pub positive_warnings: bool,
}

/// Of the enums that look like a status, the one that most functions return.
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
            "cannot tell its status type, since no function returns an enum in which 0 is success. Without \
             `status.type` in the annotations there is no `.result()`"
                .to_owned(),
        );
    }
    // Another library's status type has its table there.
    let mut own = Vec::from_iter(returned.into_iter().filter(|(_, (.., is_own))| *is_own));
    own.sort_by_key(|(_, (count, ..))| Reverse(*count));
    let [(name, (_, values, _)), others @ ..] = &own[..] else { return None };
    follow_ups.extend(others.iter().map(|(other, (count, ..))| {
        format!("{other}, which {count} functions return, has no `.result()`: only {name} is the status type")
    }));
    Some(StatusEnum { ty: (*name).to_owned(), positive_warnings: has_positive_warnings(values) })
}

fn is_status(name: &str, values: &Enum) -> bool {
    let mut zeros = values.enumerators.iter().filter(|it| it.value == 0);
    zeros.any(|zero| {
        mentions(&zero.name, &["success", "_ok", "no_err", "noerr"])
            || mentions(name, &["status", "result", "error"])
    })
}

/// Whether the errors are below zero, and all above it is called a warning. The largest `int`
/// only forces the enum's size.
fn has_positive_warnings(Enum { enumerators, .. }: &Enum) -> bool {
    let above = enumerators.iter().filter(|it| (1..i32::MAX.into()).contains(&it.value));
    let mut above = above.peekable();
    enumerators.iter().any(|it| it.value < 0)
        && above.peek().is_some()
        && above.all(|it| mentions(&it.name, &["warn"]))
}
