//! `[groups]` and `[safety]`: words of ours, each with patterns for the functions that they are about.

use std::collections::BTreeMap;

use serde::Deserialize;
use wildmatch::WildMatch;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Groups(BTreeMap<String, Vec<Pattern>>);

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct Pattern(pub WildMatch);

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self(WildMatch::new(&text))
    }
}

impl Groups {
    /// Each pattern, after its words.
    pub fn patterns(&self) -> impl Iterator<Item = (&str, &WildMatch)> {
        self.0.iter().flat_map(|(name, all)| all.iter().map(move |it| (name.as_str(), &it.0)))
    }

    /// The pattern that spells out the most of the name decides.
    pub fn of(&self, function: &str) -> Option<&str> {
        let spelled =
            |it: &WildMatch| it.pattern_chars().iter().filter(|c| !"*?".contains(**c)).count();
        let matching = self.patterns().filter(|(_, pattern)| pattern.matches(function));
        Some(matching.max_by_key(|(_, pattern)| spelled(pattern))?.0)
    }
}
