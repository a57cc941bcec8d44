//! Finds what a user may have meant by a name that does not exist.

use indexmap::IndexSet;

/// Only this much of what was typed is compared.
const MAX_CHARS: usize = 100;

/// Says that `name` is not one of `valid`, and which of them may have been meant.
pub fn unknown<'a>(what: &str, name: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let valid = Vec::from_iter(valid);
    let choices = valid.join(", ");
    match nearest(name, valid).first() {
        Some(best) => {
            format!("unknown {what} `{name}`; did you mean `{best}`? The choices are {choices}")
        }
        None => format!("unknown {what} `{name}`; the choices are {choices}"),
    }
}

/// Up to five of `names` that `typed` may have meant, best first. Case, `_` and arguments in
/// brackets do not count.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let stem = |name: &str| folded(name.split(['(', '[']).next().unwrap_or(name));
    let typed: String = stem(typed).chars().take(MAX_CHARS).collect();
    let score = |name: &str| {
        let name = stem(name);
        // People leave out the prefix that a library's names share.
        let ends = name.char_indices().rev().take(typed.len() + 2).map(|(at, _)| &name[at..]);
        let likeness = |end| strsim::normalized_damerau_levenshtein(&typed, end);
        let part = if typed.len() > 2 && name.contains(&typed) { 0.8 } else { 0.0 };
        ends.skip(typed.len().saturating_sub(3)).chain([&*name]).map(likeness).fold(part, f64::max)
    };
    let mut scored: Vec<_> = names.into_iter().map(|name| (score(name), name)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = scored.first().map_or(0.0, |(best, _)| (best - 0.1).max(0.7));
    let close = scored.into_iter().take_while(|(score, _)| *score >= least);
    close.map(|(_, name)| name).collect::<IndexSet<_>>().into_iter().take(5).collect()
}

/// A name's letters and digits in lower case, so that `SOME_NAME` and `someName` are equal.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
