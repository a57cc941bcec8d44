//! Prepares nvcc's preprocessed text for clang, and traces its lines back to the user's files.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::kernels::model::Preprocessed;

/// The qualifiers that `marks.h` defines. nvcc's headers have expanded each to an attribute.
const QUALIFIERS: [&str; 6] = ["global", "device", "host", "constant", "managed", "shared"];

#[derive(Default)]
pub struct Expanded {
    /// The code, without line markers or macro definitions.
    pub code: String,
    /// Those definitions. They must come after the code, or they would be applied to it again.
    pub macros: String,
    /// The user's files, in the order in which they are first included.
    pub files: IndexSet<PathBuf>,
    /// The lines of `code` that come from those files, in order.
    lines: Vec<Line>,
}

struct Line {
    start: usize,
    text_len: usize,
    file: usize,
    /// Its line in that file, counted from 0.
    number: usize,
}

/// A position in a line of the user's, as the code on each side of it. Macros and spaces make the
/// line differ from the original, so a column would be wrong more often.
pub struct Position<'a> {
    pub file: &'a Path,
    pub line: usize,
    pub before: &'a str,
    pub after: &'a str,
}

impl Expanded {
    pub fn new(source: &Preprocessed) -> Self {
        let (mut expanded, mut file, mut number) = (Self::default(), None, 0);
        for line in source.text.lines() {
            if let Some((first, path)) = marker(line) {
                let is_users = Path::new(path).is_relative() && !path.starts_with('<');
                file = is_users.then(|| expanded.files.insert_full(source.folder.join(path)).0);
                number = first.saturating_sub(1);
                continue;
            }
            let start = expanded.code.len();
            if line.starts_with("#define ") || line.starts_with("#undef ") {
                expanded.macros.extend([line, "\n"]);
            } else if let Some(file) = file {
                let restore = |line: String, it| {
                    line.replace(&format!("__attribute__(({it}))"), &format!("__{it}__"))
                };
                let line = QUALIFIERS.iter().fold(line.to_owned(), restore);
                expanded.code.extend([&line, "\n"]);
                expanded.lines.push(Line { start, text_len: line.len(), file, number });
            } else {
                expanded.code.extend([line, "\n"]);
            }
            number += 1;
        }
        expanded
    }

    /// `None` if the offset in `code` is outside the user's files.
    pub fn position(&self, offset: usize) -> Option<Position<'_>> {
        let line = self.lines[..self.lines.partition_point(|line| line.start <= offset)].last()?;
        let text = &self.code[line.start..][..line.text_len];
        let (before, after) = text.split_at_checked(offset - line.start)?;
        Some(Position { file: &self.files[line.file], line: line.number, before, after })
    }
}

/// The line number and the file in `# 12 "k.cu" 1`.
fn marker(line: &str) -> Option<(usize, &str)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    Some((number.parse().ok()?, rest.rsplit_once('"')?.0))
}
