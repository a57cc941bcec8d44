//! Writes the summary that `codegen` prints after generating.

use std::path::Path;
use std::slice;

use anyhow::Result;

use crate::bindings::moves::Move;
use crate::bindings::pipeline::Pipeline;
use crate::cli::outcome::{count, shown};
use crate::model::{Api, Item, Release, TargetSet, Toolkit};
use crate::output::Written;
use crate::project::annotations::AnnotationSet;
use crate::project::manifest::Manifest;
use crate::reports::bump::Bump;
use crate::reports::diff::{Diff, Severity, Verb};
use crate::reports::review;

const WIDTH: usize = 100;

/// For each `reported` release, the counts of its declarations and of its changes since the
/// previous release.
pub fn releases(
    toolkits: &[Toolkit],
    reported: &[Release],
    moves: &[Move],
    annotations: &AnnotationSet,
) -> String {
    let mut text = String::new();
    for step in moves {
        text += &format!("Moved {}\n", step.description);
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

/// Lists the declarations of each `added` release that may need a new annotation. The built-in
/// annotations already cover the built-in releases, so for those releases only libraries that the
/// project added are listed.
pub fn questions(pipeline: &Pipeline, toolkits: &[Toolkit], added: &[Release]) -> Result<String> {
    let (annotations, newest) =
        (&pipeline.annotations, Manifest::embedded()?.releases.last().copied());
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

/// How many functions each library has in one release, and how many declarations were skipped.
pub fn libraries(name: &str, toolkit: &Toolkit, skipped_in: &str) -> String {
    let mut text = format!("Functions bound in {name}, and declarations skipped:");
    let mut column = WIDTH;
    for api in &toolkit.apis {
        let functions = count_items([api], |item| matches!(item, Item::Function(_)));
        let cell = format!("  {} {functions} ({})", api.library, count_items([api], is_skipped));
        if column + cell.len() > WIDTH {
            text.push('\n');
            column = 0;
        }
        column += cell.len();
        text += &cell;
    }
    format!("{text}\nFor what was skipped and why, read {skipped_in}\n")
}

/// Counts the items for which `is_kind` is true on any target.
fn count_items<'a>(apis: impl IntoIterator<Item = &'a Api>, is_kind: fn(&Item) -> bool) -> usize {
    let items = apis.into_iter().flat_map(|api| api.items.values());
    items.filter(|variants| variants.values().any(is_kind)).count()
}

fn is_skipped(item: &Item) -> bool {
    matches!(item, Item::Skipped { .. })
}

fn changes(diff: &Diff) -> String {
    let count_items = |verb| diff.changes.iter().filter(|change| change.verb == verb).count();
    let breaking =
        diff.changes.iter().filter(|change| change.severity > Severity::Additive).count();
    format!(
        "  since {}: {} added, {} changed, {} renamed, {} removed; {breaking} breaking\n",
        diff.from,
        count_items(Verb::Added),
        count_items(Verb::Changed),
        count_items(Verb::Renamed),
        count_items(Verb::Removed),
    )
}

pub fn contents(name: &str, toolkit: &Toolkit) -> String {
    let count_items = |is_kind| count_items(&toolkit.apis, is_kind);
    format!(
        "{name}: {} on {}; {}, {} and {} bound, {} skipped\n",
        count(toolkit.apis.len(), "library", "libraries"),
        count(toolkit.targets().into_iter().count(), "target", "targets"),
        count(count_items(|item| matches!(item, Item::Function(_))), "function", "functions"),
        count(
            count_items(|item| item.is_type() && !matches!(item, Item::Import { .. })),
            "type",
            "types"
        ),
        count(count_items(|item| matches!(item, Item::Constant(_))), "constant", "constants"),
        count_items(is_skipped),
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
