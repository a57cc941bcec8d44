//! Warns about functions that have no entry under `[summaries]`, with lines to paste and fill in.

use std::collections::BTreeSet;

use super::{AnnotationSet, Annotations};
use crate::model::Toolkit;

/// Returns one warning for each library. If most of a library's functions lack a summary, nobody is
/// maintaining its summaries, so it gets no warning.
pub fn missing_summaries(annotations: &AnnotationSet, toolkits: &[Toolkit]) -> Vec<String> {
    let warning = |(library, annotations): (&String, &Annotations)| {
        let apis = toolkits.iter().filter_map(|toolkit| toolkit.api(library));
        let functions = BTreeSet::from_iter(apis.flat_map(|api| api.function_names()));
        let is_written =
            |name: &String| annotations.summaries.get(name).is_some_and(|text| !text.is_empty());
        let missing = functions.iter().filter(|name| !is_written(name));
        let lines = Vec::from_iter(missing.map(|name| format!("\n{name} = \"\"")));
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
