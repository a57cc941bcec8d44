//! Finds the minor releases that move to another patch release or to other wheels, and refuses a
//! move that would break a user of any module.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::bindings::pipeline::Pipeline;
use crate::bindings::trust::Committed;
use crate::cli::print;
use crate::common::progress;
use crate::model::snapshot::Origins;
use crate::model::{Api, Toolkit, first_lost};
use crate::project::annotations::AnnotationSet;
use crate::project::lock::Lock;
use crate::reports::diff;

pub struct Move<'a> {
    pub from: Toolkit,
    pub to: &'a Toolkit,
    /// As in "13.3 from 13.3.0 to 13.3.1".
    pub what: String,
    /// The next release of the major, whose module re-exports from this one.
    next: Option<&'a Toolkit>,
}

/// A minor release moves from the release that it has snapshots of, so editing the manifest is no way round.
pub fn find<'a>(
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
        // History has no module, and so no users.
        let had_module = |it: &&Toolkit| {
            listed == Some(&it.release) || !pipeline.project.manifest.history.contains(&it.release)
        };
        let patches =
            || before.iter().filter(|it| it.release.minor_release() == minor).filter(had_module);
        let from = match (patches().find(|toolkit| toolkit.release != to.release), listed) {
            (Some(from), _) => from.clone(),
            // A project that does not keep `generated/` still has users of the listed release.
            (None, Some(&listed)) if listed != to.release => pipeline
                .project
                .snapshots()?
                .toolkit(listed, &pipeline.selection.library_names())?,
            _ => continue,
        };
        let what = format!("{minor} from {} to {}", from.release, to.release);
        moves.push(Move::new(from, after, index, what));
    }
    Ok(moves)
}

/// The releases that stay, and whose libraries now come from other versions of their wheels.
pub fn of_wheels<'a>(
    before: &Committed,
    lock: &Lock,
    after: &'a [Toolkit],
    origins: &Origins,
) -> Result<Vec<Move<'a>>> {
    let pinned: Vec<String> = lock.sha256.keys().map(ToString::to_string).collect();
    let mut moves = Vec::new();
    for (index, to) in after.iter().enumerate() {
        let (mut from, mut taken) = (to.clone(), BTreeSet::new());
        for old in before.release(to.release).into_iter().flat_map(|old| &old.apis) {
            let Some(origin) = origins.get(&(to.release, old.library.clone())) else { continue };
            // A snapshot of format 1 does not name its wheels, but the lock has them among others.
            let recorded = before.store.origin(to.release, &old.library)?.map(|it| it.wheels);
            let earlier = recorded.as_ref().unwrap_or(&pinned);
            let new: Vec<_> = origin.wheels.iter().filter(|it| !earlier.contains(it)).collect();
            if !new.is_empty() {
                taken.extend(new);
                from.apis.retain(|api| api.library != old.library);
                from.apis.push(old.clone());
            }
        }
        if !taken.is_empty() {
            let what = format!("{} to {}", to.release, progress::list(taken));
            moves.push(Move::new(from, after, index, what));
        }
    }
    Ok(moves)
}

pub fn vet(moves: &[Move], annotations: &AnnotationSet, allow_breaking: bool) -> Result<()> {
    for step in moves.iter().filter(|step| !step.from.apis.is_empty()) {
        let own = diff::breaking_report(&step.from, step.to, annotations)?;
        let report = own.unwrap_or_default() + &step.forks(annotations).concat();
        if report.is_empty() {
            continue;
        }
        print(&report)?;
        let what = format!("moving {} breaks users of the crate", step.what);
        if !allow_breaking {
            let release = step.to.release;
            let decline = (step.from.release < release).then(|| {
                format!(
                    ". To stay where you are, and stop `codegen outdated` from offering it, add \
                     `\"{release}\" = \"the reason\"` under [declined] in the manifest"
                )
            });
            bail!(
                "{what}, as listed, so nothing was changed. Take it as a crate of its own with \
                 --out DIR, or give --allow-breaking{}",
                decline.unwrap_or_default()
            );
        }
        progress::warning(what);
    }
    Ok(())
}

impl<'a> Move<'a> {
    fn new(from: Toolkit, after: &'a [Toolkit], index: usize, what: String) -> Self {
        let to = &after[index];
        let next = after.get(index + 1).filter(|next| next.release.major == to.release.major);
        Self { from, to, what, next }
    }

    /// A sentence for each enum that two modules share now, and would not after the move.
    ///
    /// Adding a value is the one change to a type that its own users cannot notice. But if the
    /// next release lacks the value, its module gets a type of its own.
    fn forks(&self, annotations: &AnnotationSet) -> Vec<String> {
        let Some(next) = self.next else { return Vec::new() };
        let mut forks = Vec::new();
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
                    forks.push(format!(
                        "{}: {name} would no longer be one type in {module} and {later}: it gains \
                         {value}, which {} lacks or numbers otherwise\n",
                        api.library, next.release
                    ));
                }
            }
        }
        forks
    }
}
