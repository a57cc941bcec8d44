//! "Did you mean" suggestions for a misspelt name.

use indexmap::IndexSet;

/// Longer input is cut off, since comparing takes quadratic time.
const MAX_CHARS: usize = 100;

/// The message for a `name` that is not in `valid`, with the closest match and the choices.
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

/// Up to five of `names` that are similar to `typed`, best first. Case, underscores and arguments
/// in brackets are ignored.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    nearest_of(typed, &mut names.into_iter())
}

fn nearest_of<'a>(typed: &str, names: &mut dyn Iterator<Item = &'a str>) -> Vec<&'a str> {
    let stem = |name: &str| folded(name.split(['(', '[']).next().unwrap_or(name));
    let typed: String = stem(typed).chars().take(MAX_CHARS).collect();
    let score = |name: &str| {
        let name = stem(name);
        // Users often leave out the prefix that a library's names share, so compare suffixes too.
        let suffixes = name.char_indices().rev().take(typed.len() + 2).map(|(at, _)| &name[at..]);
        let similarity = |suffix| strsim::normalized_damerau_levenshtein(&typed, suffix);
        let substring_score = if typed.len() > 2 && name.contains(&typed) { 0.8 } else { 0.0 };
        suffixes
            .skip(typed.len().saturating_sub(3))
            .chain([&*name])
            .map(similarity)
            .fold(substring_score, f64::max)
    };
    let mut scored: Vec<_> = names.map(|name| (score(name), name)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let threshold = scored.first().map_or(0.0, |(best, _)| (best - 0.1).max(0.7));
    let close = scored.into_iter().take_while(|(score, _)| *score >= threshold);
    close.map(|(_, name)| name).collect::<IndexSet<_>>().into_iter().take(5).collect()
}

/// A name's letters and digits in lower case, so that `SOME_NAME` and `someName` are equal.
pub fn folded(name: &str) -> String {
    let mut folded = name.to_lowercase();
    folded.retain(char::is_alphanumeric);
    folded
}
