//! Writes the doc comment of a `checked` wrapper, which links to the raw function and adds what the
//! wrapper returns and what its caller must ensure.

use super::plan::CheckedPlanner;
use crate::bindings::lower::{CallKind, CheckedParam, docs};
use crate::doxygen;
use crate::project::manifest::DocSource;

impl CheckedPlanner<'_> {
    pub fn docs(&self, name: &str, params: &[CheckedParam], call: &CallKind) -> String {
        let outputs = params.iter().filter(|param| param.kind.is_output());
        let outputs: Vec<&str> = outputs.map(|param| param.name.as_str()).collect();
        let returns = match (call, &outputs[..]) {
            (CallKind::Ready { pending }, _) => {
                format!(" Returns `false` for `{}`.", pending.name)
            }
            (CallKind::Transfer { .. }, _) => " A negative count is an error.".to_owned(),
            (_, []) => String::new(),
            (_, [one]) => format!(" Returns `{one}`."),
            (_, several) => format!(" Returns `({})`.", several.join(", ")),
        };
        let dates = docs::FirstReleases { input: self.view.input, library: &self.module.library };
        let added = dates.function(name, &self.function.symbol);
        let raw = self.module.rust_names.of(name);
        let link = format!("Checked [`raw::{raw}`].{returns} {added}").trim_end().to_owned();
        let note = self.entry.note.as_deref().map(doxygen::escape);
        let own = docs::summary(self.view.annotations, name, self.function);
        let safety = (!self.entry.safe).then(|| self.safety(name, params));
        let summary = self.quoted_summary(name).or(own.as_deref());
        let paragraphs = [summary, Some(&link), note.as_deref(), safety.as_deref()];
        paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    /// The first paragraph of the function's comment in the header. `None` if the paragraph has
    /// links, which would not resolve from the `checked` submodule.
    fn quoted_summary(&self, name: &str) -> Option<&str> {
        let first = self.module.definitions.get(name)?.docs.split("\n\n").next()?;
        let is_plain = first.starts_with(char::is_alphabetic) && !first.contains('[');
        (self.view.input.doc_source == DocSource::Header && is_plain).then_some(first)
    }
}
