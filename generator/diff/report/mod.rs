//! A [`Diff`] in; text for a terminal, Markdown or JSON out.

mod json;
mod outline;
mod rows;
mod wording;

use anyhow::Result;

use super::Diff;
use outline::Outline;
use wording::Markup;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// For a pull request
    Markdown,
    /// For a program; see docs/diff.md
    Json,
}

impl Diff {
    /// Text comes with colour codes, for `anstream` to keep or strip.
    pub fn render(&self, format: Format) -> Result<String> {
        let (template, markup) = match format {
            Format::Json => return json::render(self),
            Format::Text => (include_str!("../../../templates/reports/diff.txt.j2"), Markup::Plain),
            Format::Markdown => {
                (include_str!("../../../templates/reports/diff.md.j2"), Markup::Markdown)
            }
        };
        crate::report::render(template, &Outline::new(self, markup))
    }
}
