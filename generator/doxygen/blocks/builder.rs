//! Collects a comment's blocks, and tracks the section and the lists that are open.

use crate::doxygen::clean::push_words;
use crate::doxygen::document::{Block, BlockKind, Section};

/// Deeper lists are flattened, so that indentation cannot make the output quadratic in size.
pub const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub struct BlockBuilder<'a> {
    pub blocks: Vec<Block<'a>>,
    pub section: Section,
    /// The column of the command that opened the section.
    pub section_indent: usize,
    pub lists: Vec<OpenList>,
    /// Whether further text is appended to the last block.
    pub open: bool,
    pub after_blank: bool,
    /// The indentation of the current line.
    pub indent: usize,
}

#[derive(Clone, Copy)]
pub enum OpenList {
    /// A list with `-` or `1.` markers in this column. It ends when the indentation decreases.
    Marked(usize),
    /// An HTML list, with the next item's number if it is ordered. It ends at its closing tag.
    Tagged(Option<u32>),
}

impl<'a> BlockBuilder<'a> {
    pub fn item(&mut self, number: Option<u32>) {
        // Markers whose columns differ by one are taken to be siblings with sloppy indentation.
        let indent = self.indent;
        while matches!(self.lists.last(), Some(&OpenList::Marked(column)) if column + 1 >= indent) {
            self.lists.pop();
        }
        self.lists.truncate(MAX_DEPTH);
        self.start(BlockKind::Item(number));
        self.lists.push(OpenList::Marked(indent));
    }

    pub fn enter(&mut self, section: Section, kind: BlockKind<'a>) {
        self.lists.clear();
        (self.section, self.section_indent) = (section, self.indent);
        self.start(kind);
    }

    pub fn start(&mut self, kind: BlockKind<'a>) {
        let in_parameter =
            self.section == Section::Parameters && !matches!(kind, BlockKind::Parameter { .. });
        let depth = self.lists.len() + usize::from(in_parameter);
        self.blocks.push(Block { section: self.section, depth, kind, text: String::new() });
        self.open = true;
    }

    /// Adds a block that takes no further text.
    pub fn push_complete(&mut self, kind: BlockKind<'a>) {
        self.start(kind);
        self.open = false;
    }

    pub fn text(&mut self, text: &str) {
        if !self.open && !text.trim_ascii().is_empty() {
            self.start(BlockKind::Paragraph);
        }
        if let (true, Some(last)) = (self.open, self.blocks.last_mut()) {
            last.text.reserve(text.len() + 1);
            push_words(&mut last.text, text);
        }
    }
}
