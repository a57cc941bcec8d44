//! Finds the release modules whose headers change to another patch release or to other wheels, and
//! what such a move breaks for the generated crate's users.

use std::collections::BTreeSet;

use anyhow::Result;

use super::pipeline::Pipeline;
use super::trust::StoredSnapshots;
use crate::common::progress;
use crate::model::snapshot::Origins;
use crate::model::{Api, Toolkit, first_lost};
use crate::project::annotations::AnnotationSet;
use crate::reports::diff;

pub struct Move<'a> {
    pub from: Toolkit,
    pub to: &'a Toolkit,
    /// Describes the move for messages, as in "13.3 from 13.3.0 to 13.3.1".
    pub description: String,
    /// The next release with the same major version, whose module re-exports from the module of
    /// `to`.
    next: Option<&'a Toolkit>,
}

/// The old patch release is taken from the snapshots, so that a move made by editing the manifest
/// is found too.
pub fn to_other_patches<'a>(
    pipeline: &Pipeline,
    before: &[Toolkit],
    after: &'a [Toolkit],
) -> Result<Vec<Move<'a>>> {
    let mut moves = Vec::new();
    for (index, to) in after.iter().enumerate() {
        let minor = to.release.minor_release();
        let listed = pipeline
            .project
            .manifest
            .releases
            .iter()
            .find(|release| release.minor_release() == minor);
        // A release in the manifest's `history` has no bindings, and so no users to break.
        let had_module = |it: &&Toolkit| {
            listed == Some(&it.release) || !pipeline.project.manifest.history.contains(&it.release)
        };
        let patches =
            || before.iter().filter(|it| it.release.minor_release() == minor).filter(had_module);
        let from = match (patches().find(|toolkit| toolkit.release != to.release), listed) {
            (Some(from), _) => from.clone(),
            // A project that does not keep `generated/` still has users of the release that its
            // manifest lists.
            (None, Some(&listed)) if listed != to.release => pipeline
                .project
                .snapshots()?
                .toolkit(listed, &pipeline.selection.library_names())?,
            _ => continue,
        };
        let description = format!("{minor} from {} to {}", from.release, to.release);
        moves.push(Move::new(from, after, index, description));
    }
    Ok(moves)
}

/// The releases that keep their number, but take some library from another version of its wheels.
pub fn to_other_wheels<'a>(
    stored: &StoredSnapshots,
    after: &'a [Toolkit],
    origins: &Origins,
) -> Vec<Move<'a>> {
    let mut moves = Vec::new();
    for (index, to) in after.iter().enumerate() {
        let (mut from, mut new_wheels) = (to.clone(), BTreeSet::new());
        for old in stored.release(to.release).into_iter().flat_map(|old| &old.apis) {
            let key = (to.release, old.library.clone());
            let wheels = origins.get(&key).into_iter().flat_map(|origin| &origin.wheels);
            let new = Vec::from_iter(wheels.filter(|it| !stored.origins[&key].wheels.contains(it)));
            if !new.is_empty() {
                new_wheels.extend(new);
                from.apis.retain(|api| api.library != old.library);
                from.apis.push(old.clone());
            }
        }
        if !new_wheels.is_empty() {
            let description = format!("{} to {}", to.release, progress::list(new_wheels));
            moves.push(Move::new(from, after, index, description));
        }
    }
    moves
}

impl<'a> Move<'a> {
    fn new(from: Toolkit, after: &'a [Toolkit], index: usize, description: String) -> Self {
        let to = &after[index];
        let next = after.get(index + 1).filter(|next| next.release.major == to.release.major);
        Self { from, to, description, next }
    }

    /// A report of what the move breaks. `None` if it breaks nothing.
    pub fn breakage(&self, annotations: &AnnotationSet) -> Result<Option<String>> {
        if self.from.apis.is_empty() {
            return Ok(None);
        }
        let changes = diff::breaking_report(&self.from, self.to, annotations)?;
        let report = changes.unwrap_or_default() + &self.split_enums(annotations).concat();
        Ok(Some(report).filter(|report| !report.is_empty()))
    }

    /// A sentence for each enum that is one Rust type in two release modules now, and would be two
    /// types after the move.
    ///
    /// A new enumerator breaks no user of the moved release. But if the next release does not
    /// declare that enumerator, its module can no longer re-export the moved release's enum.
    fn split_enums(&self, annotations: &AnnotationSet) -> Vec<String> {
        let Some(next) = self.next else { return Vec::new() };
        let mut split_enums = Vec::new();
        for api in &self.to.apis {
            let (Some(old), Some(later)) = (self.from.api(&api.library), next.api(&api.library))
            else {
                continue;
            };
            let counters = annotations.get(&api.library).map(|it| &it.counters);
            for name in api.items.keys().filter(|name| old.items.contains_key(*name)) {
                let kept = later.enum_values(name);
                let lost = |earlier: &Api| {
                    let mut values = earlier.enum_values(name);
                    values.retain(|value, _| counters.is_none_or(|it| !it.contains_key(*value)));
                    let values = values.iter().map(|(name, numbers)| (*name, numbers));
                    first_lost(values, |name| kept.get(name)).map(str::to_owned)
                };
                if let Some(value) = lost(api).filter(|_| !kept.is_empty() && lost(old).is_none()) {
                    let (module, later) = (
                        self.to.release.minor_release().module(),
                        next.release.minor_release().module(),
                    );
                    split_enums.push(format!(
                        "{}: {name} would no longer be one type in {module} and {later}: it gains \
                         {value}, which {} lacks or gives another number\n",
                        api.library, next.release
                    ));
                }
            }
        }
        split_enums
    }
}
