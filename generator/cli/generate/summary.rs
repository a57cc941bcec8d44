//! The few lines that end a run, and say what it made.

use std::path::Path;
use std::slice;

use anyhow::Result;

use super::moves::Move;
use crate::bindings::pipeline::Pipeline;
use crate::model::{Api, Item, Release, TargetSet, Toolkit};
use crate::output::Written;
use crate::project::annotations::AnnotationSet;
use crate::project::manifest::Manifest;
use crate::reports::bump::Bump;
use crate::reports::diff::{Diff, Severity, Verb};
use crate::reports::review;

const WIDTH: usize = 100;

/// For each `reported` release, what it holds and how that differs from the release before it.
pub fn releases(
    toolkits: &[Toolkit],
    reported: &[Release],
    moves: &[Move],
    annotations: &AnnotationSet,
) -> String {
    let mut text = String::new();
    for step in moves {
        text += &format!("Moved {}\n", step.what);
    }
    for (index, toolkit) in
        toolkits.iter().enumerate().filter(|(_, toolkit)| reported.contains(&toolkit.release))
    {
        text += &contents(&toolkit.release.to_string(), toolkit);
        let moved =
            moves.iter().find(|step| step.to.release == toolkit.release).map(|step| &step.from);
        if let Some(old) = moved.filter(|old| !old.apis.is_empty()).or(toolkits[..index].last()) {
            text += &changes(&Diff::new(old, toolkit, TargetSet::ALL, annotations));
        }
    }
    if let Some(newest) = toolkits.iter().rfind(|toolkit| reported.contains(&toolkit.release)) {
        let place = format!("the `skipped` lines of generated/api/{}/", newest.release);
        text += &libraries(&newest.release.to_string(), newest, &place);
    }
    text
}

/// What is open to decide in each `added` release, unless the built-in annotations have met it.
pub fn questions(pipeline: &Pipeline, toolkits: &[Toolkit], added: &[Release]) -> Result<String> {
    let (annotations, newest) = (&pipeline.annotations, Manifest::embedded()?.releases.pop());
    let mut text = String::new();
    for (old, new) in toolkits.iter().zip(toolkits.iter().skip(1)) {
        let is_open = |api: &&Api| {
            added.contains(&new.release)
                && (Some(new.release) > newest || annotations[&api.library].own.is_none())
        };
        for api @ Api { library, release, .. } in new.apis.iter().filter(is_open) {
            let diff = Diff::of(old, new, slice::from_ref(library), TargetSet::ALL, annotations);
            let questions = review::questions(&diff, api, &annotations[library]);
            if !questions.is_empty() {
                text += &format!("To decide for {release}, in annotations/{library}.toml:\n");
                text.extend(questions.iter().map(|question| format!("  {question}\n")));
            }
        }
    }
    Ok(text)
}

/// The counts of each library. They are given for one release, so that many fit in a few lines.
pub fn libraries(name: &str, toolkit: &Toolkit, skipped_in: &str) -> String {
    let mut text = format!("Functions bound in {name}, and declarations skipped:");
    let mut column = WIDTH;
    for api in &toolkit.apis {
        let functions = tally([api], |item| matches!(item, Item::Function(_)));
        let cell = format!("  {} {functions} ({})", api.library, tally([api], is_skipped));
        if column + cell.len() > WIDTH {
            text.push('\n');
            column = 0;
        }
        column += cell.len();
        text += &cell;
    }
    format!("{text}\nFor what was skipped and why, read {skipped_in}\n")
}

/// How many names are of that kind on any target.
fn tally<'a>(apis: impl IntoIterator<Item = &'a Api>, is_kind: fn(&Item) -> bool) -> usize {
    let items = apis.into_iter().flat_map(|api| api.items.values());
    items.filter(|variants| variants.values().any(is_kind)).count()
}

fn is_skipped(item: &Item) -> bool {
    matches!(item, Item::Skipped { .. })
}

fn changes(diff: &Diff) -> String {
    let tally = |verb| diff.changes.iter().filter(|change| change.verb == verb).count();
    let breaking =
        diff.changes.iter().filter(|change| change.severity > Severity::Additive).count();
    format!(
        "  since {}: {} added, {} changed, {} renamed, {} removed; {breaking} breaking\n",
        diff.from,
        tally(Verb::Added),
        tally(Verb::Changed),
        tally(Verb::Renamed),
        tally(Verb::Removed),
    )
}

pub fn contents(name: &str, toolkit: &Toolkit) -> String {
    let tally = |is_kind| tally(&toolkit.apis, is_kind);
    format!(
        "{name}: {} on {}; {}, {} and {} bound, {} skipped\n",
        count(toolkit.apis.len(), "library", "libraries"),
        count(toolkit.targets().into_iter().count(), "target", "targets"),
        count(tally(|item| matches!(item, Item::Function(_))), "function", "functions"),
        count(
            tally(|item| item.is_type() && !matches!(item, Item::Import { .. })),
            "type",
            "types"
        ),
        count(tally(|item| matches!(item, Item::Constant(_))), "constant", "constants"),
        tally(is_skipped),
    )
}

pub fn written(folder: &Path, written: &Written, bump: Option<Bump>) -> String {
    let (folder, &Written { changed, unchanged, removed, .. }) = (shown(folder), written);
    if changed + removed == 0 {
        return format!("{folder} is up to date\n");
    }
    let changed = count(changed, "file", "files");
    let bump = bump.map(|bump| bump.to_string()).unwrap_or_default();
    format!("Wrote {folder}: {changed} written, {removed} removed, {unchanged} unchanged\n{bump}")
}

pub fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The path from the current folder, if it is below that.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let below = path.strip_prefix(here).ok().filter(|below| !below.as_os_str().is_empty());
    below.unwrap_or(path).display().to_string()
}
