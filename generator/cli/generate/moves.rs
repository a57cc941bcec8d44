//! Finds the minor releases that move to another patch release, and refuses a move that would break
//! a user of any module.

use anyhow::{Result, bail};

use crate::cli::print;
use crate::common::progress;
use crate::model::{Api, Toolkit, first_lost};
use crate::pipeline::Pipeline;
use crate::project::annotations::AnnotationSet;
use crate::reports::diff;

pub struct Move<'a> {
    pub from: Toolkit,
    pub to: &'a Toolkit,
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
        let patches = || before.iter().filter(|toolkit| toolkit.release.minor_release() == minor);
        let from = match (patches().find(|toolkit| toolkit.release != to.release), listed) {
            (Some(from), _) => from.clone(),
            // A project that does not keep `generated/` still has users of the listed release.
            (None, Some(&listed)) if listed != to.release => pipeline
                .project
                .snapshots()?
                .toolkit(listed, &pipeline.selection.library_names())?,
            _ => continue,
        };
        let next = after.get(index + 1).filter(|next| next.release.major == minor.major);
        moves.push(Move { from, to, next });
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
        let (from, to) = (step.from.release, step.to.release);
        let what =
            format!("moving {} from {from} to {to} breaks users of the crate", to.minor_release());
        if !allow_breaking {
            bail!(
                "{what}, as listed, so nothing was changed. Take {to} as a crate of its own with \
                 --out DIR, or give --allow-breaking"
            );
        }
        progress::warning(what);
    }
    Ok(())
}

impl Move<'_> {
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
