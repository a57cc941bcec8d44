//! The committed models and the new ones in; the lines that move to another patch release out,
//! refused if that would break a user of any module.

use anyhow::{Result, bail};

use crate::annotations::AnnotationSet;
use crate::commands::print;
use crate::model::{Api, Enum, Enumerator, Item, Target, Toolkit};
use crate::source::Source;
use crate::{diff, progress};

pub struct Move<'a> {
    pub from: Toolkit,
    pub to: &'a Toolkit,
    /// The next release of the major, whose module re-exports from this one.
    next: Option<&'a Toolkit>,
}

/// A line moves from the release that it has snapshots of, so editing the manifest is no way round.
pub fn find<'a>(
    source: &Source,
    before: &[Toolkit],
    after: &'a [Toolkit],
) -> Result<Vec<Move<'a>>> {
    let mut moves = Vec::new();
    for (index, to) in after.iter().enumerate() {
        let line = to.release.line();
        let listed = source.project.manifest.releases.iter().find(|release| release.line() == line);
        let on_line = || before.iter().filter(|toolkit| toolkit.release.line() == line);
        let from = match (on_line().find(|toolkit| toolkit.release != to.release), listed) {
            (Some(from), _) => from.clone(),
            // A project that does not keep `generated/` still has users of the listed release.
            (None, Some(&listed)) if listed != to.release => {
                source.project.snapshots()?.toolkit(listed, &source.selection.library_names())?
            }
            _ => continue,
        };
        let next = after.get(index + 1).filter(|next| next.release.major == line.major);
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
        let what = format!("moving {} from {from} to {to} breaks users of the crate", to.line());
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
    /// A line for each enum that two modules share now, and would not after the move.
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
            let is_counter = |name: &str| {
                annotations.get(&api.library).is_some_and(|a| a.counters.contains_key(name))
            };
            for name in api.items.keys() {
                let lost = |earlier: &'_ Api| -> Option<String> {
                    let on = |target| {
                        first_lost(
                            enum_of(earlier, name, target)?,
                            enum_of(later, name, target)?,
                            &is_counter,
                        )
                    };
                    earlier.targets.into_iter().find_map(on).map(|value| value.name.clone())
                };
                if let Some(value) =
                    lost(api).filter(|_| old.items.contains_key(name) && lost(old).is_none())
                {
                    let (module, later) =
                        (self.to.release.line().module(), next.release.line().module());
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

fn enum_of<'a>(api: &'a Api, name: &str, target: Target) -> Option<&'a Enum> {
    match api.get(name, target)? {
        Item::Enum(item) => Some(item),
        _ => None,
    }
}

fn first_lost<'a>(
    earlier: &'a Enum,
    later: &Enum,
    is_counter: &dyn Fn(&str) -> bool,
) -> Option<&'a Enumerator> {
    let is_kept = |value: &Enumerator| {
        later.enumerators.iter().any(|kept| kept.name == value.name && kept.value == value.value)
    };
    earlier.enumerators.iter().find(|value| !is_counter(&value.name) && !is_kept(value))
}
