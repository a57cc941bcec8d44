//! The `[groups]` and `[safety]` tables. Each key is a documentation text, and its value lists name
//! patterns for the functions that get that text.

use std::collections::BTreeMap;

use serde::Deserialize;
use wildmatch::WildMatch;

#[derive(Default, Deserialize)]
pub struct TextByPattern(BTreeMap<String, Vec<NamePattern>>);

#[derive(Deserialize)]
#[serde(from = "String")]
pub struct NamePattern(pub WildMatch);

impl From<String> for NamePattern {
    fn from(text: String) -> Self {
        Self(WildMatch::new(&text))
    }
}

impl TextByPattern {
    /// Every pattern, paired with the text that it selects.
    pub fn patterns(&self) -> impl Iterator<Item = (&str, &WildMatch)> {
        self.0.iter().flat_map(|(text, patterns)| {
            patterns.iter().map(move |pattern| (text.as_str(), &pattern.0))
        })
    }

    /// The documentation text that a function gets. If several patterns match, the one with the most literal characters
    /// wins.
    pub fn of(&self, function: &str) -> Option<&str> {
        let literal_length = |pattern: &WildMatch| {
            pattern.pattern_chars().iter().filter(|c| !"*?".contains(**c)).count()
        };
        let matching = self.patterns().filter(|(_, pattern)| pattern.matches(function));
        Some(matching.max_by_key(|(_, pattern)| literal_length(pattern))?.0)
    }
}
