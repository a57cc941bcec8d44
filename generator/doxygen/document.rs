//! The blocks of a comment: what `blocks` gives and the writers take.

/// Nested lists are flat here: each block says how deep it lies.
#[derive(Debug)]
pub struct Block<'a> {
    pub section: Section,
    /// How many list items enclose it.
    pub depth: usize,
    pub kind: Kind<'a>,
    /// On one line, with its inline markup still in it.
    pub text: String,
}

/// In the order of the Markdown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Summary,
    Body,
    Parameters,
    Returns,
    See,
}

#[derive(Debug, PartialEq)]
pub enum Kind<'a> {
    Paragraph,
    /// A paragraph that opens with a label, such as "Note".
    Aside(&'static str),
    /// What follows one `\return`.
    Outcome,
    Heading,
    /// A list item, with its number if it has one.
    Item(Option<u32>),
    Parameter {
        name: &'a str,
        direction: Option<&'a str>,
    },
    Code {
        language: &'static str,
        lines: &'a str,
    },
    /// Rows of cells, the first of which is the header.
    Table(Vec<Vec<String>>),
}

impl Block<'_> {
    /// The label to show before the text, unless the text says as much.
    pub fn label(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Aside(super::command::DEPRECATED) if self.text.contains("eprecated") => None,
            Kind::Aside(label) => Some(label),
            _ => None,
        }
    }
}
