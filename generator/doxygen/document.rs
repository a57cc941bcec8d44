//! A parsed comment, as a list of blocks. The Markdown and plain-text writers both take this form.

/// A paragraph, list item, code block or table. Nested lists are represented by `depth`.
pub struct Block<'a> {
    pub section: Section,
    /// How many list items the block is nested in.
    pub depth: usize,
    pub kind: BlockKind<'a>,
    /// The text as a single line, with its inline markup unparsed.
    pub text: String,
}

/// The sections, in the order in which the Markdown shows them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Summary,
    #[default]
    Body,
    Parameters,
    Returns,
    See,
}

#[derive(PartialEq)]
pub enum BlockKind<'a> {
    Paragraph,
    /// A paragraph that opens with a label, such as "Note".
    Aside(&'static str),
    /// The text of one `\return` command.
    ReturnText,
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
    /// The label to show before the text. "Deprecated" is omitted if the text already has that
    /// word.
    pub fn label(&self) -> Option<&'static str> {
        match self.kind {
            BlockKind::Aside(super::command::DEPRECATED) if self.text.contains("eprecated") => None,
            BlockKind::Aside(label) => Some(label),
            _ => None,
        }
    }
}
