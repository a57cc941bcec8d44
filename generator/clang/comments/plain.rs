//! Finds comments in a user's kernel source, where ordinary comments count as documentation too.

use std::ops::Range;

use super::scan::{line_start, newlines};
use super::{SourceText, is_grouping};

impl SourceText {
    pub fn comment_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.comments.iter().map(|comment| comment.range.clone())
    }

    /// The comments right above the declaration that spans `extent`, or else those after it.
    pub fn any_comment(&self, extent: Range<usize>) -> Option<String> {
        // A macro's extent starts at its name.
        let line = line_start(&self.bytes, extent.start.min(self.bytes.len()));
        let is_macro = self.bytes[line..].trim_ascii_start().starts_with(b"#");
        let mut below = if is_macro { line } else { extent.start };
        let above =
            &self.comments[..self.comments.partition_point(|comment| comment.range.end <= below)];
        let leading = above.iter().rev().take_while(|comment| {
            let end = std::mem::replace(&mut below, comment.range.start);
            let is_near = newlines(&self.bytes[comment.range.end..end]).is_some_and(|n| n < 2);
            is_near && !comment.is_trailing && !is_grouping(self.raw(comment))
        });
        let chosen = match leading.count() {
            0 => self.trailing(extent.end),
            count => &above[above.len() - count..],
        };
        let texts = Vec::from_iter(chosen.iter().map(|comment| self.text(comment.range.clone())));
        (!texts.is_empty()).then(|| texts.join("\n"))
    }
}
