//! Prints a diff as text for a terminal, as Markdown, as release notes or as JSON.

mod json;
mod notes;
mod outline;
mod rows;
mod wording;

use anyhow::Result;

use super::Diff;
use outline::ReportSections;
pub use outline::summary;
pub use rows::{Row, rows};
use wording::Markup;
pub use wording::platforms;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Text for a terminal
    Text,
    /// Markdown for a pull request
    Markdown,
    /// JSON for a program; see docs/reference/commands.md
    Json,
    /// Release notes, as Markdown that fits on one screen
    Notes,
    /// Lines for the --accept file, one for each breaking change that is not accepted yet
    Accept,
}

impl Diff {
    /// The text format includes colour codes, which `anstream` keeps or strips.
    pub fn render(&self, format: Format) -> Result<String> {
        let (template, markup) = match format {
            Format::Json => return json::render(self),
            Format::Notes => return notes::render(self),
            Format::Accept => return Ok(super::accept::write(self)),
            Format::Text => ("diff.txt", Markup::Plain),
            Format::Markdown => ("diff.md", Markup::Markdown),
        };
        crate::reports::text::render(template, &ReportSections::new(self, markup))
    }

    /// Prints a part of a diff as text, under the `summary` of the whole diff.
    pub(super) fn render_excerpt(&self, summary: String) -> Result<String> {
        let mut outline = ReportSections::new(self, Markup::Plain);
        outline.summary = summary;
        crate::reports::text::render("diff.txt", &outline)
    }
}
