//! Finds in preprocessed C the macros and the names that belong to the library.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use ctk_codegen::fetch::Located;
use ctk_codegen::project::manifest::Headers;
use wildmatch::WildMatch;

pub struct Text {
    /// Those that the library's headers define.
    pub macros: BTreeMap<String, Macro>,
    /// For each name, its rank by first mention, and whether that is in a header of the library.
    mentions: HashMap<String, (usize, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Macro {
    Plain,
    Empty,
    FunctionLike,
    UndefinedAgain,
}

impl Text {
    pub fn read(preprocessed: &str, located: &Located, headers: &Headers) -> Self {
        let is_ours = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let matches = |pattern: &String| WildMatch::new(pattern).matches(&name);
            located.include_dirs.iter().any(|folder| path.starts_with(folder))
                && (headers.owns.is_empty() || headers.owns.iter().any(matches))
        };
        let (mut text, mut ours) =
            (Self { macros: BTreeMap::new(), mentions: HashMap::new() }, false);
        for line in preprocessed.lines() {
            if let Some(marker) = line.strip_prefix("# ") {
                ours = marker.split('"').nth(1).is_some_and(|path| is_ours(Path::new(path)));
            } else if let Some(definition) = line.strip_prefix("#define ") {
                let name = words(definition).next().unwrap();
                let kind = match &definition[name.len()..] {
                    rest if rest.starts_with('(') => Macro::FunctionLike,
                    rest if rest.trim().is_empty() => Macro::Empty,
                    _ => Macro::Plain,
                };
                text.macros.extend(ours.then(|| (name.to_owned(), kind)));
            } else if let Some(name) = line.strip_prefix("#undef ") {
                text.macros
                    .get_mut(name.trim())
                    .into_iter()
                    .for_each(|it| *it = Macro::UndefinedAgain);
            } else {
                for word in words(line) {
                    let rank = text.mentions.len();
                    text.mentions.entry(word.to_owned()).or_insert((rank, ours));
                }
            }
        }
        text
    }

    pub fn owns(&self, name: &str) -> bool {
        self.mentions.get(name).is_some_and(|(_, ours)| *ours)
    }

    pub fn rank(&self, name: &str) -> Option<usize> {
        Some(self.mentions.get(name)?.0)
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
