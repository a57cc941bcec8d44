//! Keeps the part of a diff that `--kind` and `--enum` ask for.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::side::{DiffSide, distinct_targets};
use super::{Diff, Facts, Kind};
use crate::common::suggest::nearest;
use crate::model::{Item, Toolkit};
use crate::reports::text::printable;

impl Diff {
    /// Keeps the changes of these kinds. A macro that became an enumerator matches both kinds.
    pub fn keep_kinds(&mut self, kinds: &[Kind]) {
        self.changes.retain(|change| {
            change.sides().any(|facts| kinds.contains(&facts.kind))
                || (change.is_status && kinds.contains(&Kind::Status))
        });
    }

    /// Keeps only these enums and their values. An enum may be given by any C name that it has in
    /// either release.
    pub fn keep_enums(&mut self, typed: &[String], toolkits: [&Toolkit; 2]) -> Result<()> {
        let known_names: BTreeSet<_> = toolkits.into_iter().flat_map(enum_names).collect();
        let mut wanted = BTreeSet::new();
        for typed in typed {
            let exact = known_names.iter().any(|(known, _)| known == typed);
            let accepts =
                |name: &str| name == typed || (!exact && name.eq_ignore_ascii_case(typed));
            let mut found = known_names.iter().filter(|(known, _)| accepts(known)).peekable();
            if found.peek().is_none() {
                let advice = match &nearest(typed, known_names.iter().map(|(name, _)| *name))[..] {
                    [] => "check the spelling, and that --lib includes its library".into(),
                    names => format!("did you mean {}?", names.join(", ")),
                };
                bail!("neither side has an enum `{}`; {advice}", printable(typed));
            }
            wanted.extend(found.map(|(_, name)| *name));
        }
        let is_wanted =
            |facts: &Facts| matches!(facts.owner(), (Kind::Enum, name) if wanted.contains(name));
        self.changes.retain(|change| change.sides().any(is_wanted));
        Ok(())
    }
}

/// Each name, tag and typedef of an enum, with the enum's name in the model.
fn enum_names(toolkit: &Toolkit) -> Vec<(&str, &str)> {
    let mut known_names = Vec::new();
    let sides = toolkit.apis.iter().flat_map(|api| {
        distinct_targets(&[api], api.targets)
            .into_iter()
            .map(|(on, _)| DiffSide::new(toolkit.scope(api, on)))
    });
    for side in sides {
        for (&known, item) in &side.items {
            let name = match item {
                Item::Typedef(ty) => side.scope.of(ty).resolve().name().unwrap_or(known),
                _ => known,
            };
            if let Some(Item::Enum(item)) = side.get(name) {
                known_names.extend(
                    item.tag.as_deref().into_iter().chain([known]).map(|known| (known, name)),
                );
            }
        }
    }
    known_names
}
