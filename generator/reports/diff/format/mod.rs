//! Prints a diff as text for a terminal, as Markdown, as release notes or as JSON.

mod json;
mod notes;
mod outline;
mod rows;
mod wording;

use anyhow::Result;

use super::Diff;
use outline::Outline;
pub use outline::summary;
pub use rows::{Row, rows};
use wording::Markup;
pub use wording::platforms;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// For a pull request
    Markdown,
    /// For a program; see docs/diff.md
    Json,
    /// For a release: Markdown that fits on a screen
    Notes,
    /// For the file of --accept: each breaking change that it does not list yet
    Accept,
}

impl Diff {
    /// Text comes with colour codes, for `anstream` to keep or strip.
    pub fn render(&self, format: Format) -> Result<String> {
        let (template, markup) = match format {
            Format::Json => return json::render(self),
            Format::Notes => return notes::render(self),
            Format::Accept => return Ok(super::accept::write(self)),
            Format::Text => ("diff.txt", Markup::Plain),
            Format::Markdown => ("diff.md", Markup::Markdown),
        };
        crate::reports::text::render(template, &Outline::new(self, markup))
    }

    /// Prints a part of a diff as text, under the `summary` of the whole.
    pub(super) fn render_excerpt(&self, summary: String) -> Result<String> {
        let mut outline = Outline::new(self, Markup::Plain);
        outline.summary = summary;
        crate::reports::text::render("diff.txt", &outline)
    }
}
