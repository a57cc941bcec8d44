//! Warns of the functions that still lack a sentence of ours, with lines to paste and fill in.

use std::collections::BTreeSet;

use super::{AnnotationSet, Annotations};
use crate::model::{Item, Toolkit};

/// A library in which most functions have none is not being described, and is left in peace.
pub fn missing_summaries(annotations: &AnnotationSet, toolkits: &[Toolkit]) -> Vec<String> {
    let warning = |(library, notes): (&String, &Annotations)| {
        let items = toolkits.iter().filter_map(|it| it.api(library)).flat_map(|api| &api.items);
        let functions: BTreeSet<&String> = items
            .filter(|(_, item)| item.values().any(|it| matches!(it, Item::Function(_))))
            .map(|(name, _)| name)
            .collect();
        let is_written = |name: &String| notes.summaries.get(name).is_some_and(|it| !it.is_empty());
        let lacking = functions.iter().filter(|name| !is_written(name));
        let lines = Vec::from_iter(lacking.map(|name| format!("\n{name} = \"\"")));
        (!lines.is_empty() && lines.len() * 2 <= functions.len()).then(|| {
            format!(
                "these functions have no summary yet. Paste them under [summaries] in \
                 annotations/{library}.toml, and say in a sentence what each does:{}",
                lines.concat()
            )
        })
    };
    annotations.iter().filter_map(warning).collect()
}
