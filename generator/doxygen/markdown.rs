//! Writes a comment as Markdown for rustdoc.
//!
//! Paragraphs are never wrapped, because each line of a doc comment is an attribute that rustc has
//! to process.

use super::document::{Block, BlockKind, Section};
use super::inline::{InlineContext, InlineWriter, LinkResolver};

/// If the first paragraph is longer than this, only its first sentence becomes the summary.
const LONGEST_SUMMARY: usize = 160;

pub fn write(blocks: Vec<Block>, link: LinkResolver) -> String {
    let blocks = arranged(blocks);
    let size = blocks.iter().map(|block| block.text.len() * 2 + 16).sum();
    let mut page =
        MarkdownWriter { out: String::with_capacity(size), link, items: Vec::new(), tight: false };
    let mut section = Section::Body;
    for block in &blocks {
        let start = page.out.len();
        if block.section > section {
            page.items.clear();
            page.open_block(0);
            page.out.push_str(match block.section {
                Section::Summary | Section::Body => "",
                Section::Parameters => "# Parameters",
                Section::Returns => "# Returns",
                Section::See => "# See also",
            });
            page.tight = false;
        }
        if page.block(block) {
            section = section.max(block.section);
        } else {
            page.out.truncate(start);
        }
    }
    page.out
}

/// Sorts the blocks into sections, and merges repeated `\return` and `\sa` commands into lists.
fn arranged(mut blocks: Vec<Block>) -> Vec<Block> {
    blocks.retain(|block| match block.kind {
        BlockKind::Paragraph | BlockKind::ReturnText | BlockKind::Heading => !block.text.is_empty(),
        _ => true,
    });
    blocks.sort_by_key(|block| block.section);
    let several_returns =
        blocks.iter().filter(|block| block.kind == BlockKind::ReturnText).count() > 1;
    for block in &mut blocks {
        if block.section >= Section::Returns {
            block.text.truncate(block.text.trim_end_matches([' ', ',']).len());
        }
        if several_returns && block.kind == BlockKind::ReturnText {
            block.kind = BlockKind::Item(None);
        }
    }
    blocks.dedup_by(|next, last| {
        let is_see =
            |block: &Block| block.section == Section::See && block.kind == BlockKind::Paragraph;
        let joins = is_see(last) && is_see(next);
        if joins {
            last.text.extend([if last.text.ends_with('.') { " " } else { ", " }, &next.text]);
        }
        joins
    });
    if let [only @ Block { kind: BlockKind::Item(None), section: Section::Body, .. }] =
        &mut blocks[..]
    {
        only.kind = BlockKind::Paragraph;
    }
    // If notes come before the first paragraph, move that paragraph up to be the summary.
    let is_aside = |block: &&Block| matches!(block.kind, BlockKind::Aside(_));
    let asides = blocks.iter().take_while(is_aside).count();
    let is_lead =
        |block: &Block| block.kind == BlockKind::Paragraph && block.section <= Section::Body;
    if blocks.get(asides).is_some_and(is_lead) {
        blocks[..=asides].rotate_right(1);
        if let Some(end) = first_sentence(&blocks[0].text) {
            let text = blocks[0].text.split_off(end);
            blocks.insert(
                1,
                Block { section: Section::Body, depth: 0, kind: BlockKind::Paragraph, text },
            );
        }
    }
    blocks
}

/// Where to cut a paragraph that is too long for a summary.
fn first_sentence(text: &str) -> Option<usize> {
    if text.len() <= LONGEST_SUMMARY {
        return None;
    }
    let mut stops = text.match_indices(". ").map(|(at, _)| text.split_at(at + 1));
    let (sentence, _) = stops.find(|(before, after)| {
        after[1..].starts_with(|c: char| c.is_ascii_uppercase() || c == '\\' || c == ':')
            && !["e.g.", "i.e.", "vs."].iter().any(|short| before.ends_with(short))
    })?;
    let unclosed = |mark| sentence.matches(mark).count() % 2 == 1;
    (!unclosed('"') && !unclosed('`') && !sentence.contains('<')).then_some(sentence.len())
}

struct MarkdownWriter<'a> {
    out: String,
    link: LinkResolver<'a>,
    /// The open list items, outermost first.
    items: Vec<ListItem>,
    /// Whether the last block was a list item, so that the next item needs no blank line before it.
    tight: bool,
}

#[derive(Clone, Copy)]
struct ListItem {
    /// The column at which the item's text starts.
    indent: usize,
    numbered: bool,
}

impl MarkdownWriter<'_> {
    /// Writes a block, and returns whether it had any content. If not, the caller removes what was
    /// written.
    fn block(&mut self, block: &Block) -> bool {
        let depth =
            if block.kind == BlockKind::Heading { 0 } else { block.depth.min(self.items.len()) };
        let indent = self.items[..depth].last().map_or(0, |item| item.indent);
        let mut item = None;
        let shown = match &block.kind {
            BlockKind::Code { language, lines } => self.code(indent, language, lines),
            BlockKind::Table(rows) => self.table(indent, rows),
            BlockKind::Heading => {
                self.open_block(0);
                self.out.push_str("# ");
                // In a heading, rustdoc drops a trailing `#` and reads braces as attributes.
                let title = block.text.trim_end_matches([' ', ':']).replace(['#', '{', '}'], "");
                self.inline(InlineContext::Cell, |writer| writer.markup(&title))
            }
            BlockKind::Item(_) | BlockKind::Parameter { .. } => {
                let number = if let BlockKind::Item(number) = block.kind { number } else { None };
                let opened = item.insert(self.open_item(depth, indent, number));
                self.inline(InlineContext::Block(opened.indent), |writer| text(writer, block))
            }
            BlockKind::Paragraph | BlockKind::ReturnText | BlockKind::Aside(_) => {
                self.open_block(indent);
                self.inline(InlineContext::Block(indent), |writer| text(writer, block))
            }
        };
        if shown {
            self.items.truncate(depth);
            self.items.extend(item);
            self.tight = item.is_some();
        }
        shown
    }

    fn inline(&mut self, context: InlineContext, write: impl FnOnce(&mut InlineWriter)) -> bool {
        let start = self.out.len();
        let mut writer = InlineWriter::new(&mut self.out, context, self.link);
        write(&mut writer);
        writer.finish();
        self.out.len() > start
    }

    fn open_block(&mut self, indent: usize) {
        if !self.out.is_empty() {
            self.out.push('\n');
            self.new_line(indent);
        }
    }

    fn new_line(&mut self, indent: usize) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(' ', indent));
    }

    fn open_item(&mut self, depth: usize, indent: usize, number: Option<u32>) -> ListItem {
        // In CommonMark, a numbered list can interrupt a paragraph only if it starts at 1.
        let continues = self.items.get(depth).is_some_and(|sibling| sibling.numbered);
        if self.tight && (continues || number.is_none_or(|number| number == 1)) {
            self.new_line(indent);
        } else {
            self.open_block(indent);
        }
        let start = self.out.len();
        match number {
            Some(number) => self.out.push_str(&format!("{number}. ")),
            None => self.out.push_str("- "),
        }
        ListItem { indent: indent + self.out.len() - start, numbered: number.is_some() }
    }

    fn code(&mut self, indent: usize, language: &str, code: &str) -> bool {
        let code = code.replace("\\/\\*", "/*").replace("\\*\\/", "*/");
        let lines = code.trim_ascii_end().lines().map(str::trim_ascii_end);
        let lines = lines.skip_while(|line| line.is_empty());
        let margins = lines.clone().filter(|line| !line.is_empty());
        let Some(margin) = margins.map(|line| line.len() - line.trim_ascii_start().len()).min()
        else {
            return false;
        };
        let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        self.open_block(indent);
        self.out.extend([&fence, language]);
        for line in lines.map(|line| line.get(margin..).unwrap_or("")).chain([fence.as_str()]) {
            self.new_line(if line.is_empty() { 0 } else { indent });
            self.out.push_str(line);
        }
        true
    }

    fn table(&mut self, indent: usize, rows: &[Vec<String>]) -> bool {
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        for (index, row) in rows.iter().filter(|row| !row.is_empty()).enumerate() {
            if index == 0 {
                self.open_block(indent);
            } else {
                self.new_line(indent);
            }
            for column in 0..columns {
                self.out.push_str("| ");
                self.inline(InlineContext::Cell, |writer| {
                    writer.markup(row.get(column).map_or("", |c| c))
                });
                self.out.push(' ');
            }
            self.out.push('|');
            if index == 0 {
                self.new_line(indent);
                self.out.extend(std::iter::repeat_n("| --- ", columns).chain(["|"]));
            }
        }
        columns > 0
    }
}

fn text(writer: &mut InlineWriter, block: &Block) {
    let has_text = !block.text.trim_ascii().is_empty();
    if let BlockKind::Parameter { name, direction } = block.kind {
        writer.code(name);
        if let Some(direction) = direction {
            let parts: Vec<_> =
                direction.split([',', '/', ' ']).filter(|p| !p.is_empty()).collect();
            writer.text(&format!(" ({})", parts.join(", ")));
        }
        writer.text(if has_text && !name.is_empty() { ": " } else { "" });
    } else if let Some(label) = block.label() {
        writer.styled("**", label);
        writer.text(if has_text { ": " } else { "." });
    }
    writer.markup(&block.text);
}
