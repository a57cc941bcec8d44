//! Finds the names that a macro pastes together, as in `paste! { [<cublas $letter gemm>] }`.
//!
//! Macros are not expanded. Each macro variable may stand for any word of the code, so a pattern
//! matches every name that the macro builds, and perhaps some more.

use std::collections::HashSet;

use super::tokens::Tokens;

pub struct PastePattern {
    parts: Vec<Piece>,
    pub line: usize,
}

enum Piece {
    /// Literal text, after [`normalize`].
    Fixed(String),
    Variable,
}

/// Drops case and underscores, because a macro may convert a word between camel case and snake
/// case.
pub fn normalize(word: &str) -> String {
    word.chars().filter(|&c| c != '_').map(|c| c.to_ascii_lowercase()).collect()
}

impl PastePattern {
    /// The pattern that starts at `at`: `[<...>]`, `${concat(...)}`, or a `concat!` with a
    /// variable.
    pub fn at(tokens: &Tokens, at: usize) -> Option<Self> {
        let first = match tokens.word(at) {
            "[" if tokens.word(at + 1) == "<" && tokens.before(tokens.end(at), 2) == ">" => at + 2,
            "concat" if tokens.before(at, 2) == "$" && tokens.word(at + 1) == "(" => at + 2,
            "concat" | "concat_idents" if tokens.starts_with(at + 1, &["!", "("]) => at + 3,
            _ => return None,
        };
        let part = |next| match (tokens.before(next, 1), tokens.fragment(next)?) {
            // This token is a `paste!` modifier such as `:upper`.
            (":", _) => None,
            ("$", _) | (_, "stringify") => Some(Piece::Variable),
            (_, text) => Some(Piece::Fixed(normalize(text.trim_end_matches('\0')))),
        };
        let parts = Vec::from_iter(tokens.siblings(first).filter_map(part));
        let is_text = tokens.starts_with(at, &["concat", "!"]);
        let is_symbol = || {
            let last = tokens.siblings(first).filter_map(|next| tokens.string(next)).last();
            last.is_some_and(|text| text.ends_with('\0'))
        };
        (parts.len() > 1 && (!is_text || is_symbol()))
            .then(|| Self { parts, line: tokens.line(at) })
    }

    /// `name` and `words` must have gone through [`normalize`].
    pub fn matches(&self, name: &str, words: &HashSet<String>) -> bool {
        // The lengths of the prefixes of `name` that the parts so far can produce.
        let mut lengths = vec![0];
        for part in &self.parts {
            let matches_part = |piece: &str| match part {
                Piece::Fixed(text) => piece == text,
                Piece::Variable => words.contains(piece),
            };
            let is_reached = |&end: &usize| {
                lengths.iter().any(|&start| name.get(start..end).is_some_and(matches_part))
            };
            lengths = (0..=name.len()).filter(is_reached).collect();
            if lengths.is_empty() {
                return false;
            }
        }
        lengths.contains(&name.len())
    }
}
